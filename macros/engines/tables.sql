{#- The few statements that differ by engine. -#}

{% macro create_table(relation, sql, partition_by=none) %}
    {%- do adapter.dispatch('create_table', 'assay')(relation, sql, partition_by) -%}
{% endmacro %}


{% macro drop_table(relation) %}
    {%- do adapter.dispatch('drop_table', 'assay')(relation) -%}
{% endmacro %}


{#- A table for this run alone. Returns what to call it; `drop_table` removes it. -#}
{% macro create_scratch(beside, purpose, sql) %}
    {%- do return(adapter.dispatch('create_scratch', 'assay')(beside, purpose, sql)) -%}
{% endmacro %}


{#- Makes sure that the dataset's manifests and decisions can be queried. -#}
{% macro open_bronze(dataset) %}
    {%- do adapter.dispatch('open_bronze', 'assay')(dataset) -%}
{% endmacro %}


{#- Brings the `bronze_<dataset>` source up to date with what has landed. -#}
{% macro show_bronze(dataset, has_rows) %}
    {%- do adapter.dispatch('show_bronze', 'assay')(dataset, has_rows) -%}
{% endmacro %}


{#- What to select from, to read these deliveries' records and no others. -#}
{% macro bronze_rows(dataset, deliveries) %}
    {%- do return(adapter.dispatch('bronze_rows', 'assay')(dataset, deliveries)) -%}
{% endmacro %}


{#- The text of a project file, or none where the engine cannot see the project. -#}
{% macro project_file(path) %}
    {%- do return(adapter.dispatch('project_file', 'assay')(path)) -%}
{% endmacro %}


{% macro default__project_file(path) %}
    {%- do return(none) -%}
{% endmacro %}
