{#-
    The view `arrivals_<dataset>`: Bronze's records of the deliveries that are being judged. Every other
    statement reads it, so their SQL is the same in every run.
-#}
{% macro arrivals_query(dataset, deliveries) -%}
    {%- set present = (deliveries | map(attribute='columns') | unique | join(',')).split(',') | unique | select | list -%}
    {%- set undeclared = present | reject('in', dataset.columns | map(attribute='name') | list) | list -%}
select
    deliveries.*,
    _source_file,
    _source_row,
    _landed_at,
    _parse_error,
    _raw_record,
    {%- for column in dataset.file_columns %}
    {#- A file from `assay rejects` has an apostrophe before any text that a spreadsheet would run. #}
    {%- set text = column.sql if 'failure_reason' not in present else 'if(failure_reason is null, ' ~ column.sql ~ ', '
        ~ assay.replace_matches(column.sql, "^'('*(\\s*[-=+@]|[\\t\\r]))", '\\1') ~ ')' %}
    {% if column.name not in present -%}
        cast(null as varchar)
    {%- elif column.since -%}
        if(_landed_at >= timestamp '{{ column.since }}', {{ text }}, null)
    {%- else -%}
        {{ text }}
    {%- endif %} as {{ column.sql }},
    {%- endfor %}
    {{ assay.joined(assay.identifiers(undeclared), "'|'") if undeclared else 'cast(null as varchar)' }} as _undeclared
from {{ assay.bronze_rows(dataset, deliveries) }} as records
inner join (
    values
    {%- for delivery in deliveries %}
        ('{{ delivery.delivery_id }}', {{ delivery.sequence }}, {{ delivery.batch }}, '{{ delivery.separator }}', {{ delivery.rows_read }}){{ ',' if not loop.last }}
    {%- else %}
        ('', 0, cast(0 as bigint), ',', 0)
    {%- endfor %}
) as deliveries (_delivery_id, _delivery, _batch, _separator, _rows_read)
    on deliveries._delivery_id = records._delivery_id
{%- endmacro %}


{#- The table `spellings_<dataset>`: each odd spelling in each delivery, with what it means. -#}
{% macro spellings_query(dataset) -%}
with

arrivals as {{ assay.dialect().inlined }}(select * from {{ dataset.arrivals }}),

-- Most cells have the plainest spelling of their value, and are left alone.
odd as (

    select _batch, _separator, column_name, spelling, min(_source_row) as first_row
    from (
        {{ assay.odd_cells(dataset.file_columns) | indent(8) }}
    ) as cells
    group by _batch, _separator, column_name, spelling

),

{{ assay.spelling_steps(dataset.file_columns, 'odd') }}

select _batch, column_name, spelling, first_row, plain, problem, fault, complaint, lost, suggests
from spellings
{%- endmacro %}


{% macro odd_cells(columns) %}
    {%- do return(adapter.dispatch('odd_cells', 'assay')(columns)) -%}
{% endmacro %}


{#- DuckDB is quickest one column at a time. -#}
{% macro duckdb__odd_cells(columns) -%}
    {%- for column in columns -%}
select _batch, _separator, _source_row, '{{ column.name }}' as column_name, {{ column.sql }} as spelling
from arrivals
where {{ assay.is_odd(column, column.sql) }}{{ '\nunion all\n' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{#- Athena limits the scans in one query. -#}
{% macro athena__odd_cells(columns) -%}
select _batch, _separator, _source_row, cells.column_name, cells.spelling
from (
    select _batch, _separator, _source_row, {{ assay.array_of(columns | map(attribute='sql')) }} as texts from arrivals
) as records
cross join unnest({{ assay.array_of(assay.literals(columns | map(attribute='name'))) }}, texts) as cells (column_name, spelling)
where {% call(column) assay.by_column(columns) %}{{ assay.is_odd(column, 'spelling') }}{% endcall %}
{%- endmacro %}
