{#-
    `dq_builds` has a row for each time that a model, seed, snapshot or test ran.

    inputs      a hash of its definition and of its parents' versions at that time
    version     identifies the rows that it was left with; a ledger's also takes in its last batch
    given_vars  the variables that came from `--vars`, which belong to that run and not to the project

    A node is up to date when its last row has the inputs that it would have now. A run that is
    killed adds no row, so whatever it left undone shows as behind.
-#}

{#- Beside dq_deliveries. None in a project that lacks it. -#}
{% macro builds_table(nodes) %}
    {%- set beside = nodes.values() | selectattr('name', '==', 'dq_deliveries') | first -%}
    {%- do return(api.Relation.create(beside.database, beside.schema, 'dq_builds', type='table') if beside else none) -%}
{% endmacro %}


{#- In one query: each node's last row, and each ledger's last batch. -#}
{% macro read_builds(nodes) %}
    {%- set table, queries = assay.builds_table(nodes), [] -%}
    {%- set names = ['status', 'inputs', 'version', 'given_vars'] -%}
    {%- if table and load_relation(table) -%}
        {%- do queries.append('select node, max(run) as run, max_by(' ~ names | join(', run), max_by(') ~ ', run) from '
            ~ table ~ ' where format_version = 1 group by node') -%}
    {%- endif -%}
    {#- dbt's cache still has a ledger whose first run was rolled back. -#}
    {%- for id, node in nodes.items()
        if node.config.materialized == 'assay_verdicts' and adapter.get_columns_in_relation(assay.side_table(node, 'ledger')) -%}
        {%- do queries.append('select ' ~ assay.literal(id) ~ ', last_run' ~ ", ''" * names | length
            ~ ' from ' ~ assay.side_table(node, 'ledger') ~ " where kind = 'dataset'") -%}
    {%- endfor -%}
    {%- set builds = {'nodes': nodes, 'last': {}, 'batches': {}} -%}
    {%- set sql = 'select * from (\n' ~ queries | join('\nunion all\n') ~ '\n) as builds (node, run, ' ~ names | join(', ') ~ ')' -%}
    {%- for row in (assay.fetch(sql) if queries else []) -%}
        {%- do builds.last.update({row.node: row}) if row.status else builds.batches.update({row.node: row.run | int}) -%}
    {%- endfor -%}
    {%- do return(builds) -%}
{% endmacro %}


{% macro node_inputs(builds, node, given_vars) %}
    {%- set parts = [assay.node_definition(node, fromjson(given_vars))] -%}
    {%- for id in assay.parents_of(node) if id in builds.nodes -%}
        {%- if builds.nodes[id].config.materialized == 'ephemeral' -%}
            {%- do parts.append(assay.node_inputs(builds, builds.nodes[id], given_vars)) -%}
        {%- else -%}
            {%- do parts.extend([builds.last.get(id, {}).get('version'), builds.batches.get(id)]) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- do return(local_md5(parts | join(' '))) -%}
{% endmacro %}


{#- The package's on-run-end hook. Commands that build and test nothing have no `results`. -#}
{% macro record_results(results) %}
    {%- if not (execute and results and model.package_name == 'assay' and target.type in ['duckdb', 'athena']
        and var('assay_record_builds', true)) -%}
        {%- do return('') -%}
    {%- endif -%}
    {%- set nodes = assay.runnable_nodes() -%}
    {%- set table = assay.builds_table(nodes) -%}
    {%- set ran = results | selectattr('node.unique_id', 'in', nodes) | rejectattr('status', '==', 'skipped') | list -%}
    {#- With no safe folder for a table the datasets have failed and said why, which an error here would hide. -#}
    {%- set has_folder = target.type == 'duckdb' or (target.s3_data_dir and not assay.is_among_results(target.s3_data_dir)) -%}
    {%- if not (table and ran and has_folder) -%}
        {%- do return('') -%}
    {%- endif -%}

    {%- set builds, given_vars = assay.read_builds(nodes), tojson((invocation_args_dict.get('vars') or {}) | list) -%}
    {#- Later than every row so far, even if this machine's clock is slow. -#}
    {%- set run = (builds.last.values() | map(attribute='run') | map('int') | list + [assay.run_number()]) | max + 1 -%}
    {%- do builds.update(rows={}, run=run, given_vars=given_vars) -%}
    {#- dbt lists them as they finish, so parents come first. -#}
    {%- for result in ran -%}
        {%- do assay.note_build(builds, nodes[result.node.unique_id], result.status | string) -%}
    {%- endfor -%}
    {%- do assay.append_builds(table, builds.rows.values() | list, run, given_vars) -%}
    {%- do return('') -%}
{% endmacro %}


{#- A node that `assay run` has spared is as current as its parents. -#}
{% macro note_build(builds, node, status) %}
    {%- set is_partial = invocation_args_dict.get('empty') or invocation_args_dict.get('sample') -%}
    {%- set inputs = 'partial' if is_partial else assay.node_inputs(builds, node, builds.given_vars) -%}
    {#- A source, or a seed too large for a checksum, can give other rows at each build. -#}
    {%- set has_outside_input = node.config.materialized != 'assay_verdicts'
        and (assay.parents_of(node) | select('in', graph.sources) | first or node.checksum.name == 'path') -%}
    {%- set is_repeatable = status == 'success' and builds.given_vars == '[]' and not has_outside_input -%}
    {%- set version = inputs if is_repeatable else local_md5(inputs ~ builds.run) -%}
    {%- do builds.last.update({node.unique_id: {'version': version}}) -%}
    {%- do builds.rows.update({node.unique_id: '(' ~ assay.literals([node.unique_id, status, inputs, version]) | join(', ') ~ ')'}) -%}
    {%- for id in assay.spared_nodes() if status == 'success' and node.unique_id in builds.nodes[id].depends_on.get('nodes', []) -%}
        {%- do assay.note_build(builds, builds.nodes[id], 'answered' if id.startswith('test.') else 'success') -%}
    {%- endfor -%}
{% endmacro %}


{#- One statement, unless it would be too long for Athena. -#}
{% macro append_builds(table, rows, run, given_vars) %}
    {%- set is_new = not load_relation(table) -%}
    {%- if is_new and (table.database, table.schema) not in database_schemas -%}
        {%- do adapter.create_schema(table) -%}
    {%- endif -%}
    {%- for some in rows | batch(500) -%}
        {%- set sql -%}
select
    1 as format_version,
    cast({{ run }} as bigint) as run,
    {%- for name in ['node', 'status', 'inputs', 'version'] %}
    cast({{ name }} as varchar) as {{ name }},
    {%- endfor %}
    cast({{ assay.literal(given_vars) }} as varchar) as given_vars
from (values
    {{ some | join(',\n    ') }}
) as ran (node, status, inputs, version)
        {%- endset -%}
        {%- do assay.create_table('record the results', table, sql) if is_new and loop.first else adapter.execute('insert into ' ~ table ~ '\n' ~ sql) -%}
    {%- endfor -%}
{% endmacro %}
