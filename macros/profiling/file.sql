{#-
    Logs the queries that profile a loose file, on DuckDB. `records` selects its text, and `columns` declares it.
    Each type was tried on the text when it was inferred, so that is not counted again.
-#}
{% macro profile_file(records, columns) %}
    {%- set dataset = assay.loose_dataset(dict(zip(columns | map(attribute='name'), columns))) -%}
    {%- do log(tojson(dict(
        assay.profile_plan('', 'file_rows', dataset.columns, with_readings=false),
        typed=assay.typed_file(dataset, records),
        distinct_rows=assay.distinct_records(records),
    )), info=true) -%}
{% endmacro %}


{% macro typed_file(dataset, records) -%}
-- Never committed, because DuckDB would stop to compress these tables.
begin;

create temporary view file_text as
select *, 0 as _batch, 0 as _delivery, ',' as _separator, null as _parse_error from ({{ records[:6] }} _source_row,{{ records[6:] }});

create temporary table file_spellings as {{ assay.spellings_query(dataset) }};

create temporary table file_rows as
with {{ assay.typed_steps(dataset) }}
select {{ dataset.columns | map(attribute='sql') | join(', ') }} from typed;
{%- endmacro %}


{#- Only the records whose hash repeats are compared whole. -#}
{% macro distinct_records(records) -%}
create temporary table repeated as
{{ assay.dialect().repeated.format('_hash', '(select hash(*columns(*)) as _hash from (' ~ records ~ '))') }};

select (select count(*) from ({{ records }})) - coalesce(sum(copies - 1), 0)
from (select *, count(*) as copies from ({{ records }}) where hash(*columns(*)) in (from repeated) group by all)
{%- endmacro %}
