{#- What the `assay` command asks of a project. -#}

{#- For the `assay` command: every dataset, with what landing and reporting need. -#}
{% macro describe_datasets() %}
    {%- set described = [] -%}
    {%- for name in assay.dataset_nodes() | sort -%}
        {%- set dataset = assay.dataset(name) -%}
        {%- do assay.check_yaml_text(dataset) -%}
        {%- set tables = dict(assay.quality_tables(), own_deliveries=dataset.deliveries, own_rule_results=dataset.rule_results) -%}
        {%- for role in ['verdicts', 'rejections', 'ledger', 'silver', 'rejected'] + tables | list -%}
            {%- do tables.update({role: (tables.get(role) or dataset[role]) | string}) -%}
        {%- endfor -%}
        {%- do described.append({
            'name': name,
            'file': dataset.file,
            'reader': dataset.reader,
            'key': dataset.key | map(attribute='name') | list,
            'columns': dataset.columns | map(attribute='name') | list,
            'rules': assay.rule_catalogue(dataset),
            'tables': tables,
            'key_rule': 'key_is_unique' if dataset.on_duplicate == 'reject' else 'key_is_consistent',
            'number_columns': dataset.columns | selectattr('family', '==', 'number') | map(attribute='name') | list,
        }) -%}
    {%- endfor -%}
    {%- do return(described) -%}
{% endmacro %}


{#- For `assay verify`, `release` and `withdraw`: by dataset, how Bronze and the ledger stand. It only reads. -#}
{% macro describe_ledger_state(names) %}
    {%- set described = {} -%}
    {%- for name in names -%}
        {%- set dataset = assay.dataset(name) -%}
        {%- set bronze, ledger = assay.read_bronze(dataset), assay.read_ledger(dataset) -%}
        {%- set deliveries = {} -%}
        {%- for delivery in bronze.deliveries -%}
            {%- set recorded = ledger.recorded.get(delivery.sequence, {}) -%}
            {%- do deliveries.update({delivery.delivery_id: {
                'status': recorded.get('status'),
                'in_force': delivery.in_force | list,
                'is_built': 'status' in recorded and recorded.decision == delivery.decision,
            }}) -%}
        {%- endfor -%}
        {%- do described.update({name: {
            'deliveries': deliveries,
            'losses': assay.bronze_losses(dataset, bronze, ledger),
            'has_ledger': ledger.state is not none,
        }}) -%}
    {%- endfor -%}
    {%- do return(described) -%}
{% endmacro %}


{#- For the `assay` command: the schema of each table that this target builds in its own catalog. -#}
{% macro describe_schemas() %}
    {%- set schemas = {} -%}
    {%- for node in graph.nodes.values() if node.relation_name and node.database == target.database -%}
        {%- do schemas.setdefault(node.schema | lower, []).append(node.alias | lower) -%}
    {%- endfor -%}
    {%- do return(schemas) -%}
{% endmacro %}
