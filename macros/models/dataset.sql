{#- The three models of a dataset. Each is one call, and finds its dataset from its own name. -#}

{% macro verdicts(lookups=[]) %}
    {{- config(materialized='assay_verdicts') -}}
    {%- set name = assay.own_dataset_name('verdicts') -%}
    {%- do source('bronze', 'bronze_' ~ name) -%}
    {%- if execute -%}
        {%- set dataset = assay.with_decimal_marks(assay.dataset(name)) -%}
        {{- assay.checked_rows(dataset, assay.bronze_text(dataset, none)) -}}
    {%- endif -%}
{% endmacro %}


{% macro silver() %}
    {%- set name = assay.own_dataset_name('silver') -%}
    {{- assay.published_view(name, {'raw': 'bronze', 'curated': 'silver'}) -}}
    {%- if execute -%}
        {%- set dataset = assay.dataset(name) -%}
        {{- assay.rules_comment(dataset) -}}
select
    {%- for column in dataset.columns %}
    {{ assay.shown('checked.' ~ column.sql, column.type) }} as {{ column.sql }},
    {%- endfor %}
    marker.delivery_id as _delivery_id,
    marker.source_file as _source_file,
    checked._source_row,
    coalesce(checked._warnings, cast(array[] as {{ assay.dialect().text_array }})) as _warnings
{{ assay.accepted_rows(dataset) }}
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


{#- Checked rows with their delivery's marker. A row without one does not count. -#}
{% macro marked_rows(dataset) -%}
{{ dataset.checked }} as checked
inner join {{ dataset.verdicts }} as marker
    on marker.kind = 'delivery' and marker.delivery = checked._delivery and marker.batch = checked._batch
{%- endmacro %}


{% macro accepted_rows(dataset) -%}
from {{ assay.marked_rows(dataset) }}
-- A valid row is in the ledger only if it lost to, or conflicts with, another of its key.
left join {{ dataset.verdicts }} as lost
    on lost.kind = 'row' and lost.delivery = checked._delivery and lost.source_row = {{ assay.row_number() }}
where checked._is_valid and marker.status = 'published' and lost.delivery is null
{%- endmacro %}


{% macro rejected_rows(dataset, columns) -%}
    {%- set key = [] -%}
    {%- for column in dataset.key -%}
        {%- do key.append("'" ~ column.name ~ " \"' || " ~ assay.excerpt('shared.raw[' ~ column.number ~ ']', 100) ~ " || '\"'") -%}
    {%- endfor -%}
    {%- set rule, complaint = ('key_is_unique', 'is on more than one row') if dataset.on_duplicate == 'reject'
        else ('key_is_consistent', 'is on rows of this file that differ, and nothing says which is newer') -%}
with invalid as (

    select
        checked._delivery,
        checked._source_row,
        checked._raw,
        checked._failure_reasons,
        checked._failure_reason,
        shared.valid_version
    from {{ assay.marked_rows(dataset) | indent(4) }}
    left join {{ dataset.verdicts }} as shared
        on shared.kind = 'row' and shared.delivery = checked._delivery and shared.source_row = checked._source_row
    where not checked._is_valid
    {%- if key %}

    union all

    select
        shared.delivery,
        shared.source_row,
        shared.raw,
        array['{{ rule }}'],
        {{ key | join(" || ', ' || ") }} || ' {{ complaint }}',
        shared.valid_version
    from {{ dataset.verdicts }} as shared
    where shared.kind = 'row' and shared.outcome = 'conflict'
    {%- endif %}

)

select
    {%- for column in columns %}
    invalid._raw[{{ column.number }}] as {{ column.sql }},
    {%- endfor %}
    marker.delivery_id as _delivery_id,
    marker.source_file as _source_file,
    invalid._source_row,
    invalid._raw[{{ dataset.columns | length + 1 }}] as _raw_record,
    invalid._failure_reasons as failure_reasons,
    invalid._failure_reason as failure_reason,
    coalesce(invalid.valid_version = 'later', false) as is_resolved
from invalid
inner join {{ dataset.verdicts }} as marker
    on marker.kind = 'delivery' and marker.delivery = invalid._delivery
where marker.status in ('published', 'held')
{%- if columns %}
    -- The raw text is stored by position.
    and (select {{ assay.or_fail("layout = '" ~ dataset.layout ~ "'", 'layout',
        'The columns of ' ~ dataset.name ~ ' have changed, and only part of it was rebuilt. Run `dbt run`.') }}
        from {{ dataset.verdicts }} where kind = 'dataset')
{%- endif %}
{%- endmacro %}
