{#- Finding datasets in dbt's graph. Everything else takes the dicts made here. -#}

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

    {%- for node in graph.nodes.values() if node.get('test_metadata') -%}
        {%- set test = node.test_metadata -%}
        {%- if 'macro.assay.test_' ~ test.name in node.depends_on.macros -%}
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


{#- The dataset of the model being compiled, which must be called `<role>_<dataset>`. -#}
{% macro own_dataset_name(role) %}
    {%- if not modules.re.fullmatch(role ~ '_[a-z][a-z0-9_]*', model.name) -%}
        {%- do assay.refuse(model.original_file_path, 'the model ' ~ model.name,
            'a model that calls assay.' ~ role ~ '() is named ' ~ role ~ '_<dataset>, in lower case'
            ~ ' letters, digits and underscores. Rename the file.') -%}
    {%- endif -%}
    {%- do return(model.name.removeprefix(role ~ '_')) -%}
{% endmacro %}


{#- dbt needs a model's parents before it has a graph, so the project lists its datasets. -#}
{% macro dataset_names() %}
    {%- do return(var('assay_datasets', []) or []) -%}
{% endmacro %}


{#- A table that a dataset's verdicts model makes beside its own. -#}
{% macro side_table(verdicts, role) %}
    {%- set name = role ~ '_' ~ verdicts.name.removeprefix('verdicts_') -%}
    {%- for node in graph.nodes.values() | selectattr('alias', '==', name) if node.relation_name and node.schema == verdicts.schema -%}
        {%- do assay.refuse(node.original_file_path, 'the name ' ~ name, verdicts.name ~ ' makes a table of that name. Rename yours.') -%}
    {%- endfor -%}
    {%- do return(api.Relation.create(verdicts.database, verdicts.schema, name)) -%}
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
        {%- do tables.update({role: api.Relation.create(node.database, node.schema, node.alias)}) -%}
    {%- endfor -%}
    {%- do return(tables) -%}
{% endmacro %}
