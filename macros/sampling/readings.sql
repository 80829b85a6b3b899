{#-
    Reading a loose file's values as a dataset would, for `assay add`, `check` and `profile`.
    These macros run only on DuckDB, in a throw-away project, and work on distinct values.
-#}

{#- A table of each column's distinct texts, with `n` rows for each. `footer` rows are left out, and `watched` ones listed apart. -#}
{% macro sample_cells(rows, names, footer, watched=[]) %}
    {%- set in_footer = assay.among('_source_row', footer) -%}
    {%- set file = 'read_parquet(' ~ assay.literal(rows) ~ ', hive_partitioning = false)' -%}
    {%- do adapter.execute('create or replace temporary table cells (place integer, text varchar, n bigint, footer_row bigint)') -%}
    {%- for name in names -%}
        {%- set sql -%}
insert into cells
with tidied as materialized (
    select {{ assay.tidy_text('raw') }} as text, text is distinct from raw as is_changed, n, footer_row
    from (
        select "{{ name }}" as raw, count(*) as n, null as footer_row
        from {{ file }}
        where _parse_error is null and not {{ in_footer }}
        group by all
        union all
        select "{{ name }}", 0, _source_row from {{ file }} where {{ assay.among('_source_row', watched) }}
    )
),
-- "a " and "a" are one text. Few change, so only those are grouped again.
changed as (select text from tidied where is_changed)
select {{ loop.index0 }}, text, n, footer_row from tidied anti join changed using (text)
union all
select {{ loop.index0 }}, text, sum(n), footer_row from tidied semi join changed using (text) group by text, footer_row
        {%- endset -%}
        {%- do adapter.execute(sql) -%}
    {%- endfor -%}
{% endmacro %}


{#- A column as its YAML would declare it. `mark` stands where the settings give no decimal mark. -#}
{% macro sample_column(data_type, settings={}, mark='?') %}
    {%- set declared = {'name': 'text', 'data_type': data_type, 'meta': {'assay': settings}} -%}
    {%- set column = assay.described_columns('the sample', {'name': 'sample', 'columns': {'text': declared}}, {})[0] -%}
    {%- do return(dict(column, decimal_mark=settings.get('decimal_mark', none if mark == '?' else mark))) -%}
{% endmacro %}


{% macro sample_is_plain(data_type) %}
    {%- set column = assay.sample_column(data_type) -%}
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


{#- Each row of a query as an object. JSON keeps the types that dbt would change. -#}
{% macro sample_objects(sql) %}
    {%- set found = assay.fetch("select 'json' || coalesce(to_json(list(found)), '[]') as objects from (" ~ sql ~ ') as found') -%}
    {%- do return(fromjson(found[0].objects[4:]) or []) -%}
{% endmacro %}


{#- Logs what a build would make of `columns`, each with its name, type, settings and fallback mark. -#}
{% macro try_sample(rows, columns, footer, watched) %}
    {%- do assay.sample_cells(rows, columns | map(attribute='name') | list, footer, watched) -%}
    {%- set alike, trials = {}, [] -%}
    {%- for column in columns -%}
        {%- do alike.setdefault(tojson([column.type, column.settings, column.mark]), []).append(loop.index0) -%}
    {%- endfor -%}
    {%- for places in alike.values() -%}
        {%- set first = columns[places[0]] -%}
        {%- set column = assay.sample_column(first.type, first.settings, first.mark) -%}
        {%- set amount = 'cast(value as double)' if column.family == 'number' else 'cast(null as double)' -%}
        {%- set sql -%}
select
    place,
    coalesce(sum(n) filter (value is not null), 0) as readable,
    coalesce(sum(n) filter (value is null and value_outcome is not null), 0) as unreadable,
    coalesce(min(text, 3) filter (n > 0 and value is null and value_outcome is not null), []) as examples,
    cast(min(value) filter (n > 0) as varchar) as lowest,
    cast(max(value) filter (n > 0) as varchar) as highest,
    sum({{ amount }} * n) as total,
    coalesce(list([footer_row, {{ amount }}]) filter (n = 0 and {{ amount }} is not null), []) as footer
from ({{ assay.sample_read('from cells where ' ~ assay.among('place', places), column, 'value') }})
group by place
        {%- endset -%}
        {%- do trials.extend(assay.sample_objects(sql)) -%}
    {%- endfor -%}
    {%- do log(tojson(trials), info=true) -%}
{% endmacro %}
