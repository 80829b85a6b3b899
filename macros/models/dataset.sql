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
    on marker.kind = 'delivery' and marker.delivery = checked._delivery and marker.batch * 1000000 + marker.delivery = checked._batch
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
        {%- do key.append("'" ~ column.name ~ " \"' || " ~ assay.excerpt('rejections.' ~ column.sql) ~ " || '\"'") -%}
    {%- endfor -%}
    {%- set rule, complaint = ('key_is_unique', 'is on more than one row') if dataset.on_duplicate == 'reject'
        else ('key_is_consistent', 'is on rows of this file that differ, and nothing says which is newer') -%}
select
    {%- for column in columns %}
    rejections.{{ column.sql }},
    {%- endfor %}
    marker.delivery_id as _delivery_id,
    marker.source_file as _source_file,
    rejections._source_row,
    rejections._raw_record,
    {%- if key %}
    coalesce(failure_reasons, array['{{ rule }}']) as failure_reasons,
    coalesce(failure_reason, {{ key | join(" || ', ' || ") }} || ' {{ complaint }}') as failure_reason,
    {%- else %}
    failure_reasons,
    failure_reason,
    {%- endif %}
    coalesce(shared.valid_version = 'later' or failure_reasons[1] = 'row_is_data', false) as is_resolved
from (
    select * from {{ dataset.rejections }} where failure_reasons is not null
    {%- if key %}
    union all
    -- These valid rows have shared a key, and are rejected while they do.
    select distinct * from {{ dataset.rejections }} where failure_reasons is null
    {%- endif %}
) as rejections
inner join {{ dataset.verdicts }} as marker
    on marker.kind = 'delivery' and marker.batch * 1000000 + marker.delivery = rejections._batch
left join {{ dataset.verdicts }} as shared
    on shared.kind = 'row' and shared.delivery = marker.delivery and shared.source_row = rejections._source_row
where marker.status in ('published', 'held') and (failure_reasons is not null or shared.outcome = 'conflict')
{%- endmacro %}
