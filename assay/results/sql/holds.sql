{#- By the id of each held delivery of these datasets, its reason as a code with arguments. -#}
{%- set holds = {} -%}
{%- for name in arguments.names -%}
    {%- do holds.update(assay.holds(assay.dataset(name))) -%}
{%- endfor -%}
{{ tojson(holds) }}
