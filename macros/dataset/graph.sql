{#- Finding datasets in dbt's graph. Everything else takes the dicts made here. -#}

{#- Remembers work for the rest of this invocation: every rule's test needs its whole dataset. -#}
{% macro memo() %}
    {%- do return(graph.setdefault('assay_' ~ invocation_id, {})) -%}
{% endmacro %}


{#- The graph's nodes, sorted by the dataset that they belong to. -#}
{% macro dataset_nodes() %}
    {%- set memo = assay.memo() -%}
    {%- if 'nodes' in memo -%}
        {%- do return(memo.nodes) -%}
    {%- endif -%}

    {%- set models = {} -%}
    {%- for node in graph.nodes.values() if node.resource_type == 'model' -%}
        {%- do models.update({node.name: node}) -%}
    {%- endfor -%}

    {%- set datasets, by_silver = {}, {} -%}
    {%- for node in models.values() if node.config.materialized == 'assay_verdicts' -%}
        {%- set name = node.name.removeprefix('verdicts_') -%}
        {%- set found = {'verdicts': node, 'rules': [], 'lookups': {}} -%}
        {%- for role in ['silver', 'rejected'] -%}
            {%- if role ~ '_' ~ name not in models -%}
                {%- do assay.refuse(node.original_file_path, 'the dataset ' ~ name,
                    'there is no model ' ~ role ~ '_' ~ name ~ '. Add ' ~ role ~ '_' ~ name
                    ~ '.sql beside this file, holding {{ assay.' ~ role ~ '() }}.') -%}
            {%- endif -%}
            {%- do found.update({role: models[role ~ '_' ~ name]}) -%}
        {%- endfor -%}
        {%- for id in node.depends_on.nodes -%}
            {%- set parent = graph.nodes.get(id) or graph.sources[id] -%}
            {%- if parent.resource_type == 'source' and parent.name == 'bronze_' ~ name -%}
                {%- do found.update(bronze=parent) -%}
            {%- else -%}
                {%- do found.lookups.update({parent.name: parent}) -%}
            {%- endif -%}
        {%- endfor -%}
        {%- do datasets.update({name: found}) -%}
        {%- do by_silver.update({found.silver.unique_id: found}) -%}
    {%- endfor -%}

    {%- set rule_types = assay.rule_types() -%}
    {%- for node in graph.nodes.values() if node.get('test_metadata') -%}
        {%- set test = node.test_metadata -%}
        {%- if test.name in rule_types and 'macro.assay.test_' ~ test.name in node.depends_on.macros -%}
            {%- if test.namespace != 'assay' -%}
                {%- do assay.refuse(node.original_file_path, 'the test ' ~ node.name,
                    'write `assay.' ~ test.name ~ '`, not `' ~ test.name ~ '`.') -%}
            {%- elif node.attached_node not in by_silver -%}
                {%- do assay.refuse(node.original_file_path, 'the rule ' ~ node.name,
                    "a rule routes rows only from a dataset's silver model. Move it there.") -%}
            {%- endif -%}
            {%- do by_silver[node.attached_node].rules.append(node) -%}
        {%- endif -%}
    {%- endfor -%}

    {%- do memo.update(nodes=datasets) -%}
    {%- do return(datasets) -%}
{% endmacro %}


{#- The relations of dq_deliveries and dq_rule_results. -#}
{% macro quality_tables() %}
    {%- set tables = {} -%}
    {%- for role in ['deliveries', 'rule_results'] -%}
        {%- set node = graph.nodes.values() | selectattr('name', '==', 'dq_' ~ role) | first -%}
        {%- if not node -%}
            {%- do assay.refuse('models/', 'the model dq_' ~ role,
                'it is missing. Add dq_' ~ role ~ '.sql, holding {{ assay.' ~ role ~ '() }}.') -%}
        {%- endif -%}
        {%- do tables.update({role: node.relation_name}) -%}
    {%- endfor -%}
    {%- do return(tables) -%}
{% endmacro %}


{#- Changes with any macro of the package, so that an upgrade judges history again. -#}
{% macro engine_fingerprint() %}
    {%- do return(local_md5(assay.values() | map(attribute='macro.macro_sql') | sort | join)) -%}
{% endmacro %}


{#- The dataset of the model being compiled, which must be called `<role>_<dataset>`. -#}
{% macro own_dataset_name(role) %}
    {%- if not modules.re.fullmatch(role ~ '_[a-z][a-z0-9_]*', model.name) -%}
        {%- do assay.refuse(model.original_file_path, 'the model ' ~ model.name,
            'a model that calls assay.' ~ role ~ '() is named ' ~ role ~ '_<dataset>, in lower case'
            ~ ' letters, digits and underscores. Rename the file.') -%}
    {%- endif -%}
    {%- do return(model.name.removeprefix(role ~ '_')) -%}
{% endmacro %}


{#- The dataset and rule of the generic test being run. -#}
{% macro own_rule() %}
    {%- for name, nodes in assay.dataset_nodes().items() if nodes.silver.unique_id == model.attached_node -%}
        {%- set dataset = assay.dataset(name) -%}
        {%- do return((dataset, dataset.all_rules | selectattr('name', '==', model.name) | first)) -%}
    {%- endfor -%}
{% endmacro %}


{#- By name, the relation of each model that is built from this one, or none if it is not there. -#}
{% macro downstream_tables(node) %}
    {%- set models = graph.nodes.values() | selectattr('resource_type', '==', 'model')
        | rejectattr('config.materialized', '==', 'assay_verdicts') | list -%}
    {%- set reached, tables = [node.unique_id], {} -%}
    {#- The list grows as it is walked. -#}
    {%- for id in reached -%}
        {%- for child in models if id in child.depends_on.nodes and child.unique_id not in reached -%}
            {%- do reached.append(child.unique_id) -%}
            {%- if child.relation_name -%}
                {%- set is_there = adapter.get_relation(child.database, child.schema, child.alias) -%}
                {%- do tables.update({child.name: child.relation_name if is_there else none}) -%}
            {%- endif -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return(tables) -%}
{% endmacro %}


{#-
    Without `full_refresh`, dbt loads a seed into the columns that it first made, and DuckDB rounds
    2.5 to fit a whole number, or drops a time to fit a date. dbt-athena always makes the table anew.
-#}
{% macro check_seeds() %}
    {%- set checked = assay.memo().setdefault('checked seeds', []) -%}
    {%- for id in model.depends_on.nodes if id.startswith('seed.') and id not in checked -%}
        {%- set seed = graph.nodes[id] -%}
        {%- if not seed.config.full_refresh and seed.package_name == project_name -%}
            {%- do assay.refuse_rounded_seed(seed) -%}
        {%- endif -%}
        {%- do checked.append(id) -%}
    {%- endfor -%}
{% endmacro %}


{#- For the `assay` command: logs the schema of each table that this target builds in its own catalog. -#}
{% macro describe_schemas() %}
    {%- set schemas = {} -%}
    {%- for node in graph.nodes.values() if node.relation_name and node.database == target.database -%}
        {%- do schemas.setdefault(node.schema | lower, []).append(node.alias | lower) -%}
    {%- endfor -%}
    {%- do log(tojson(schemas), info=true) -%}
{% endmacro %}
