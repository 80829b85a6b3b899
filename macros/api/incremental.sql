{#-
    A table of plain SQL over one silver table, in which only the rows of changed deliveries are worked out again.
    The one-row table `<model>__built` says what it was built from. It is written last, so a run that dies is repeated.
-#}
{% materialization assay_incremental, default %}
    {%- set table, dataset = this.incorporate(type='table'), assay.parent_dataset() -%}
    {%- set sql, note = compiled_code.strip().rstrip(';'), assay.scratch_name(this, 'built') -%}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {%- do adapter.execute('select 1', auto_begin=true) if assay.dialect().has_transactions -%}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}

    {%- set parents = assay.other_parents(dataset) -%}
    {%- set doubt = assay.why_not_by_delivery(sql, dataset.silver, parents) -%}
    {%- set state = none if doubt else assay.incremental_state(dataset, table, note, sql, parents) -%}
    {%- if state and state.is_same and not should_full_refresh() -%}
        {%- set message = 'recomputed ' ~ assay.counted(state.changed | length, 'delivery', 'deliveries') -%}
        {%- if state.changed -%}
            {%- do assay.replace_deliveries(dataset, table, sql, state.changed) -%}
            {%- do assay.run('note what was built', 'update {} set last_run = {}, identity = {}'.format(note, state.last_run, assay.identity_of(table))) -%}
        {%- endif -%}
    {%- else -%}
        {%- set message = 'built whole' -%}
        {%- if '_delivery_id' not in adapter.get_column_schema_from_query('select * from (\n' ~ sql ~ '\n) as model limit 0') | map(attribute='name') | map('lower') -%}
            {%- do assay.refuse(model.original_file_path, 'the model ' ~ model.name,
                'an assay_incremental model selects `_delivery_id`, so that each row belongs to one delivery. Add it, or make the model a table.') -%}
        {%- endif -%}
        {%- do assay.build_table(table, sql) -%}
        {%- do assay.note_changes(dataset) -%}
        {%- set doubt = doubt or assay.fetch('select 1 as found from (' ~ assay.over_deliveries(dataset, sql, []) ~ ') as tried limit 1', 'try it on no rows')
            and 'it gives rows that come from no delivery' -%}
        {%- if doubt -%}
            {%- do log(model.name ~ ' is built whole in every run, because ' ~ doubt ~ '.', info=true) -%}
        {%- else -%}
            {%- do assay.create_table('note what was built', note, "select 1 as format_version, '{}' as definition, {} as last_run, {} as identity".format(
                state.definition, state.last_run, assay.identity_of(table))) -%}
        {%- endif -%}
    {%- endif -%}

    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {%- do persist_docs(table, model) -%}
    {%- do adapter.commit() -%}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {%- do store_raw_result('main', message=message, code='OK', rows_affected=none) -%}
    {%- do return({'relations': [table]}) -%}
{% endmaterialization %}


{% macro parent_dataset() %}
    {%- for name, nodes in assay.dataset_nodes() | dictsort if nodes.silver.unique_id in model.depends_on.nodes -%}
        {%- do return(assay.dataset(name)) -%}
    {%- endfor -%}
    {%- do assay.refuse(model.original_file_path, 'the model ' ~ model.name,
        "an assay_incremental model reads a dataset's silver table itself, as in ref('silver_orders'). Make this one a table.") -%}
{% endmacro %}


{#- By relation, the columns of each parent other than silver. An ephemeral one has none. -#}
{% macro other_parents(dataset) %}
    {%- set parents = {} -%}
    {%- for id in model.depends_on.nodes | sort -%}
        {%- set node = graph.nodes.get(id) or graph.sources[id] -%}
        {%- set relation = api.Relation.create(node.database, node.schema, node.get('alias') or node.identifier) -%}
        {%- do parents.update({relation | string: adapter.get_columns_in_relation(relation) if node.relation_name else []}) if relation != dataset.silver -%}
    {%- endfor -%}
    {%- do return(parents) -%}
{% endmacro %}


{#- Whether the table `is_same` as it was left, with the same SQL and other parents; and if so, the deliveries that have `changed`. -#}
{% macro incremental_state(dataset, table, note, sql, parents) %}
    {%- set is_built, dialect = load_relation(table) and load_relation(table).is_table and load_relation(note), assay.dialect() -%}
    {%- set query -%}
select
    {%- for relation, columns in parents.items() %}
    (select {{ dialect.checksum.format(assay.hash_of(assay.identifiers(columns | map(attribute='name') | map('lower')))) }} from {{ relation }}) as parent_{{ loop.index }},
    {%- endfor %}
    {%- if is_built %}
    (select max(definition) from {{ note }} where identity is not distinct from {{ assay.identity_of(table) }}) as definition,
    (
        select {{ dialect.join.format('array_agg(cast(delivery as varchar))', "' '") }}
        from {{ dataset.ledger }}
        where kind = 'change' and changed_in > (select max(last_run) from {{ note }})
    ) as changed,
    {%- endif %}
    last_run,
    last_replay
from {{ dataset.ledger }}
where kind = 'dataset'
    {%- endset -%}
    {%- set found = assay.fetch(query, 'see what has changed')[0] -%}
    {%- set parts = [sql, found.last_replay | int] -%}
    {%- for columns in parents.values() -%}
        {%- do parts.extend([found['parent_' ~ loop.index]] + columns | map(attribute='name') | list + columns | map(attribute='dtype') | list) -%}
    {%- endfor -%}
    {%- set definition = local_md5(parts | join(' ')) -%}
    {%- do return({
        'definition': definition, 'last_run': found.last_run | int, 'changed': (found.changed or '').split() | map('int') | sort,
        'is_same': found.definition == definition and (dialect.has_transactions or assay.mergeable_columns(table, table)),
    }) -%}
{% endmacro %}


{#- SQL for a value that changes if anything else makes the table anew. -#}
{% macro identity_of(table) %}
    {%- do return('cast(' ~ assay.literal(adapter.get_glue_table_location(table)) ~ ' as varchar)' if target.type == 'athena'
        else '(select cast(sum(hash(*columns(*))) as varchar) from ' ~ table ~ ')') -%}
{% endmacro %}


{#- The model's SQL, with only these deliveries in silver. -#}
{% macro over_deliveries(dataset, sql, sequences) -%}
with {{ dataset.silver.identifier }} as (

{{ assay.silver_rows(dataset, sequences) }}

)

select * from (
{{ sql.replace(dataset.silver | string, dataset.silver.identifier) }}
) as model
{%- endmacro %}


{% macro replace_deliveries(dataset, table, sql, sequences) %}
    {%- set fresh = assay.over_deliveries(dataset, sql, sequences) -%}
    {%- if assay.dialect().has_transactions -%}
        {%- do assay.run('remove the old rows', 'delete from ' ~ table ~ ' where ' ~ assay.among_ids('_delivery_id', dataset.name, sequences)) -%}
        {%- do return(assay.run('add the new rows', 'insert into ' ~ table ~ '\n' ~ fresh)) -%}
    {%- endif -%}
    {%- set names = assay.mergeable_columns(table, table) -%}
    {%- set changes -%}
select false as is_removal, {{ names | join(', ') }} from ({{ fresh }}) as fresh
union all
select true{% for name in names %}, {{ 'delivery_id' if name == '"_delivery_id"' else 'null' }}{% endfor %}
from {{ dataset.ledger }}
where kind = 'delivery' and {{ assay.among('delivery', sequences) }}
    {%- endset -%}
    {%- do assay.merge_changes('replace the rows', table, changes, names, 'kept._delivery_id = if(changes.is_removal, changes._delivery_id, null)') -%}
{% endmacro %}
