{#- For `assay query` and `assay explain` on DuckDB: makes the views that a build would. Returns their datasets. -#}
{% macro make_bronze_views(names) %}
    {%- set known = names | select('in', assay.dataset_nodes()) | list -%}
    {%- for name in known -%}
        {%- set dataset = assay.dataset(name) -%}
        {%- do adapter.execute('create schema if not exists ' ~ dataset.bronze.without_identifier()) -%}
        {%- do assay.open_bronze(dataset) -%}
        {%- set deliveries = assay.fetch('select distinct state from ' ~ dataset.manifests) -%}
        {%- do assay.show_bronze(dataset, {'has_work': true, 'deliveries': deliveries}) -%}
    {%- endfor -%}
    {%- do return(known) -%}
{% endmacro %}
