{#- On AWS the Glue job registers Bronze. -#}

{% macro athena__open_bronze(dataset) %}
    {%- if dataset.manifests is string -%}
        {%- set message = 'The Glue database ' ~ dataset.bronze.schema ~ ' has no tables for ' ~ dataset.name
            ~ '. Run `assay aws deploy`, then `assay land --target prod`.' -%}
        {%- do exceptions.raise_compiler_error(message) if target.name == 'prod' else exceptions.warn(message) -%}
    {%- endif -%}
{% endmacro %}


{#- A view beside the other tables, so that a query can name them all without a schema. -#}
{% macro athena__show_bronze(dataset, plan) %}
    {#- This is a build's first write. -#}
    {%- do assay.check_folders([dataset.verdicts, dataset.ledger]) -%}
    {%- set view = dataset.verdicts.replace_path(identifier=dataset.bronze.identifier) -%}
    {%- if plan.has_work and view.schema != dataset.bronze.schema and load_relation(dataset.bronze) -%}
        {%- set shown = adapter.get_columns_in_relation(view) if load_relation(view) and not plan.is_replay else [] -%}
        {%- do assay.run('show Bronze', 'create or replace view ' ~ view ~ ' as select * from ' ~ dataset.bronze)
            if set(shown | map(attribute='name')) != set(adapter.get_columns_in_relation(dataset.bronze) | map(attribute='name')) -%}
    {%- endif -%}
{% endmacro %}


{% macro athena__bronze_rows(dataset, deliveries) %}
    {%- set wanted = assay.among_ids('_delivery_id', dataset.name, deliveries | map(attribute='sequence')) -%}
    {%- do return('(select * from ' ~ dataset.bronze ~ ' where ' ~ wanted ~ ')') -%}
{% endmacro %}
