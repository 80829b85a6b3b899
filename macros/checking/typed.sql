{#- The CTEs from a delivery's text to `typed`, which has the declared columns and the bookkeeping that rules may use. -#}
{% macro typed_steps(dataset) -%}
    {%- set inlined, columns = assay.dialect().inlined, dataset.file_columns -%}
    {%- set derived = dataset.columns | selectattr('expression') | list -%}
    {#- Athena limits the joins in one query, so a wide dataset has one, to each row's odd cells. -#}
    {%- set is_wide = columns | length > 20 -%}
    {%- set found = assay.dialect().element.format('odd.{1}s', "'{0}'") if is_wide else 'odd_{0}.{1}' -%}
    {%- set carried = {'_shelf': '_shelf'} if assay.dialect().pays_for_scans else {} -%}
    {%- for name in ['_delivery_id', '_source_file', '_landed_at'] if name in dataset.own_sql -%}
        {%- do carried.update({name: name}) -%}
    {%- endfor -%}
    {%- for column in columns -%}
        {%- do carried.update({assay.fault(column): found.format(column.name, 'fault')}) if assay.problems(column) -%}
        {%- do carried.update({assay.lost(column): found.format(column.name, 'lost')}) if column.is_compared -%}
        {%- do carried.update({assay.raw(column): 'arrivals.' ~ column.sql}) if assay.raw(column) in dataset.own_sql -%}
    {%- endfor -%}
arrivals as {{ inlined }}(select * from {{ dataset.arrivals }}),
spellings as (select * from {{ dataset.spellings }}),
not_data as (select * from {{ dataset.evidence }} where not is_data),
{% if is_wide %}
odd as (

    select
        {%- for name in ['plain', 'fault', 'lost'] %}
        map(array_agg(cells.column_name), array_agg({{ name }})) as {{ name }}s,
        {%- endfor %}
        cells._batch,
        cells._source_row
    from (
        {{ assay.odd_cells(columns) | indent(8) }}
    ) as cells
    inner join spellings
        on spellings._batch = cells._batch and spellings.column_name = cells.column_name and spellings.spelling = cells.spelling
        and spellings.is_typed = cells.is_typed_cell
    group by cells._batch, cells._source_row

),
{% endif %}
-- Bronze's text, with each odd spelling swapped for its plain one. A fault is the built-in check that it fails.
records as {{ inlined }}(

    select
        arrivals._batch, arrivals._delivery, arrivals._source_row,
        {%- for column in columns %}
        nullif(coalesce({{ found.format(column.name, 'plain') }}, arrivals.{{ column.sql }}), '') as {{ column.sql }},
        {%- endfor %}
        {%- for name, sql in carried.items() %}
        {{ sql }}{{ ' as ' ~ name if sql != name }},
        {%- endfor %}
        case
            when not_data._batch is not null then 'row_is_data'
            when _parse_error is not null then 'row_is_well_formed'
        end as _row_fault
    from arrivals
    left join not_data on not_data._batch = arrivals._batch and not_data._source_row = arrivals._source_row
    {%- if is_wide %}
    left join odd on odd._batch = arrivals._batch and odd._source_row = arrivals._source_row
    {%- endif %}
    {%- for column in columns if not is_wide %}
    {%- set alias = 'odd_' ~ column.name %}
    {{ assay.wrapped([
        'left join spellings as ' ~ alias, 'on ' ~ alias ~ '._batch = arrivals._batch',
        'and ' ~ alias ~ ".column_name = '" ~ column.name ~ "'", 'and ' ~ alias ~ '.spelling = arrivals.' ~ column.sql,
    ] + (['and ' ~ alias ~ '.is_typed = ' ~ assay.is_typed(column)] if assay.is_typed(column) else []), ' ', 8, 120) }}
    {%- endfor %}

),

{{ 'from_file' if derived else 'typed' }} as {{ inlined }}(

    select
        {%- for column in columns %}
        {%- set value = assay.with_default(
            column, assay[column.family ~ '_cast'](column, column.sql), assay.fault(column) ~ ' is null' if assay.problems(column) else 'true'
        ) %}
        {{ value }}{{ ' as ' ~ column.sql if value != column.sql }},
        {%- endfor %}
        {{ assay.wrapped(['_batch', '_delivery', '_source_row', '_row_fault'] + carried | list, width=120) }}
    from records

){{ assay.derived_steps(derived) }}
{%- endmacro %}
