{#-
    The view `arrivals_<dataset>`: Bronze's records of the deliveries that are being judged. Every other
    statement reads it, so their SQL is the same in every run.
-#}
{% macro arrivals_query(dataset, deliveries) -%}
    {%- set present = (deliveries | map(attribute='columns') | unique | join(',')).split(',') | unique | select | list -%}
    {%- set others, texts = [], [] -%}
    {%- for name in present | reject('in', dataset.columns | map(attribute='name') | list) -%}
        {#- Enough to tell a total by. Joining cells of a megabyte would take gigabytes. -#}
        {%- do others.append('substr(' ~ assay.identifier(name) ~ ', 1, 2000)') -%}
    {%- endfor -%}
    {%- for column in dataset.file_columns -%}
        {#- A CSV from `assay rejects` has an apostrophe before any text that a spreadsheet would run. -#}
        {%- do texts.append('cast(null as varchar)' if column.name not in present else column.sql if 'failure_reason' not in present
            else 'if(failure_reason is null' ~ ' or assay_format is not null' * ('assay_format' in present) ~ ', ' ~ column.sql ~ ', ' ~ assay.replace_matches(column.sql, "^'('*(\\s*[-=+@]|[\\t\\r]))", '\\1') ~ ')') -%}
    {%- endfor -%}
select
    deliveries.*,
    _source_file,
    _source_row,
    _landed_at,
    {{ assay.typed_cells(dataset, deliveries, present) }} as _typed,
    {%- if 'assay_fields' in present %}
    -- A malformed row goes out with its fields where they fell, which may be the wrong columns.
    {#- A spreadsheet respells numbers and dates by itself, so only their places are compared. #}
    {%- set is_untouched = assay.replace_matches('assay_fields', '[-0-9/.: ]+', '0') ~ ' = '
        ~ assay.replace_matches("'|' || " ~ assay.joined(texts, "'|'"), '[-0-9/.: ]+', '0') %}
    coalesce(_parse_error, if({{ is_untouched }}, 'came back uncorrected (if it is right, clear assay_fields)', null)) as _parse_error,
    coalesce(_raw_record, if({{ is_untouched }}, substr(assay_fields, 2), null)) as _raw_record,
    {%- else %}
    _parse_error,
    _raw_record,
    {%- endif %}
    {%- for column, text in zip(dataset.file_columns, texts) %}
    {{ "if(_landed_at >= timestamp '{}', {}, null)".format(column.since, text) if column.since else text }} as {{ column.sql }},
    {%- endfor %}
    {{ assay.joined(others, "'|'") if others else 'cast(null as varchar)' }} as _undeclared
from {{ assay.bronze_rows(dataset, deliveries) }} as records
inner join (
    values
    {%- for delivery, shelf in zip(deliveries, assay.shelves(deliveries)) %}
        ('{{ delivery.delivery_id }}', {{ delivery.sequence }}, {{ delivery.batch }}, {{ assay.literal(delivery.separator or ' ') }}, {{ delivery.rows_read }}, {{ delivery.rows_erased }}, {{ delivery.has_sheets | lower }}, {{ shelf }}){{ ',' if not loop.last }}
    {%- else %}
        (cast('' as varchar), 0, cast(0 as bigint), ',', 0, 0, false, 0)
    {%- endfor %}
) as deliveries (_delivery_id, _delivery, _batch, _separator, _rows_read, _rows_erased, _has_sheets, _shelf)
    on deliveries._delivery_id = records._delivery_id
{%- endmacro %}


{#-
    Athena would mix the rows of one statement in its files, and then read them all to find one delivery's. So
    verdicts and rejections are partitioned by shelf: a run of deliveries with half a million rows or more.
    A statement may write 100.
-#}
{% macro shelves(deliveries) %}
    {%- set size, rows, shelves = [500000, deliveries | sum(attribute='rows_read') // 64] | max, namespace(before=0), [] -%}
    {%- for delivery in deliveries -%}
        {%- do shelves.append((rows.before // size) | int) -%}
        {%- set rows.before = rows.before + delivery.rows_read -%}
    {%- endfor -%}
    {%- do return(shelves) -%}
{% endmacro %}


{#- The cells that their format typed, as ',amount,day,'. A file from `assay rejects` lists them, and a cell stays so while it is plain. -#}
{% macro typed_cells(dataset, deliveries, present) %}
    {%- set parts = ["coalesce(_typed, '')"] if deliveries | selectattr('has_typed_cells') | first else [] -%}
    {%- for column in dataset.file_columns if 'assay_typed' in present and column.name in present and column.family in ['number', 'time'] -%}
        {%- set is_plain = assay.matches(column.sql, '^(-?[0-9]+([.][0-9]+)?|[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9:.]+Z?)?)$') -%}
        {%- do parts.append("if(strpos(assay_typed, ',{0},') > 0 and {1}, ',{0},', '')".format(column.name, is_plain)) -%}
    {%- endfor -%}
    {%- do return(assay.joined(parts, "''") if parts | length > 1 else parts[0] if parts else "cast('' as varchar)") -%}
{% endmacro %}
