{#- A loose file's distinct texts, and reading them as a build would. -#}

{#- The table `cells`: each column's distinct texts, with `n` rows for each, of which the format `typed` some. -#}
{% macro sample_cells(file, is_data) %}
    {%- set records = '(from ' ~ sample_records(file) ~ ' where ' ~ is_data ~ ')' -%}
    {%- do adapter.execute('create or replace temporary table cells (col integer, text varchar, n bigint, typed bigint)') -%}
    {%- for name in file.names -%}
        {%- set sql -%}
insert into cells
with tidied as materialized (
    select {{ assay.unwrapped('trim_text') }} as text, text is distinct from raw as is_changed, n, typed
    from (
        select *, {{ assay.tidy_text('raw') }} as trim_text
        from (select "{{ name }}" as raw, count(*) as n, count_if(strpos(_typed, ',{{ name }},') > 0) as typed from {{ records }} group by 1)
    )
),
-- "a " and "a" are one text. Few change, so only those are grouped again.
changed as (select text from tidied where is_changed)
select {{ loop.index0 }}, text, n, typed from tidied anti join changed using (text)
union all
select {{ loop.index0 }}, text, sum(n), sum(typed) from tidied semi join changed using (text) group by text
        {%- endset -%}
        {%- do adapter.execute(sql) -%}
    {%- endfor -%}
{% endmacro %}


{#- A column as its YAML would declare it. -#}
{% macro sample_column(data_type, settings={}) %}
    {%- set declared = {'name': 'text', 'data_type': data_type, 'meta': {'assay': settings}} -%}
    {%- do return(assay.described_columns('the sample', {'name': 'sample', 'columns': {'text': declared}}, {})[0]) -%}
{% endmacro %}


{% macro sample_is_plain(data_type) %}
    {%- set column = sample_column(data_type) -%}
    {%- do return(assay[column.family ~ '_is_plain'](column, 'text')) -%}
{% endmacro %}


{#-
    The rows of `source`, with their `text` read as `<name>`, and with `<name>_outcome`: for an odd
    spelling its plain one, or an underscore and its problem.
-#}
{% macro sample_read(source, column, name) -%}
select * from (
    with sampled as ({{ source }}),
    odd as (select distinct 0 as _batch, ';' as _separator, 'text' as column_name, text as spelling from sampled where {{ assay.is_odd(column, 'text') }}),
    {{ assay.spelling_steps([column], 'odd') }}
    select
        sampled.*,
        coalesce('_' || problem, nullif(plain, '')) as {{ name }}_outcome,
        {{ assay[column.family ~ '_cast'](column, "nullif(coalesce(plain, sampled.text), '')") }} as {{ name }}
    from sampled
    left join (select spelling, plain, problem from spellings) on spelling = sampled.text
)
{%- endmacro %}
