{#- The three models of a dataset. Each is one call, and finds its dataset from its own name. -#}

{% macro verdicts(lookups=[]) %}
    {{- config(materialized='assay_verdicts') -}}
    {%- set name = assay.own_dataset_name('verdicts') -%}
    {%- do source('bronze', 'bronze_' ~ name) -%}
    {%- if execute -%}
        {{- assay.dataset(name).queries.verdicts -}}
    {%- endif -%}
{% endmacro %}


{% macro silver() %}
    {%- set name = assay.own_dataset_name('silver') -%}
    {{- assay.published_view(name, {'raw': 'bronze', 'curated': 'silver'}) -}}
    {%- if execute -%}
        {%- set dataset = assay.dataset(name) -%}
        {{- assay.rules_comment(dataset) -}}
        {{- assay.silver_rows(dataset) -}}
    {%- endif -%}
{% endmacro %}


{% macro rejected() %}
    {%- set name = assay.own_dataset_name('rejected') -%}
    {{- assay.published_view(name, {'rejected': 'rejected'}) -}}
    {%- if execute -%}
        {%- set dataset = assay.dataset(name) -%}
        {{- assay.rejected_rows(dataset, dataset.columns) -}}
    {%- endif -%}
{% endmacro %}


{% macro published_view(name, namespaces) %}
    {%- do ref('verdicts_' ~ name) -%}
    {%- set copy = "{{ assay.copy_to_table_bucket('" ~ name ~ "', " ~ namespaces ~ ') }}' -%}
    {{- config(materialized='view', post_hook=[copy] if var('assay_table_bucket', none) else []) -}}
{% endmacro %}
