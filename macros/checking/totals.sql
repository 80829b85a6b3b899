{#- Evidence: the rows with a clue that are totals, balances or closing notes, from their figures and their place in the file. -#}
{% macro totals_query(dataset) -%}
    {%- set figures = dataset.file_columns | selectattr('family', '==', 'number') | reject('in', dataset.key) | list -%}
    {%- set counts, sums, unread = {'text': [], 'time': [], 'number': [], 'boolean': []}, [], [] -%}
    {%- for column in dataset.file_columns -%}
        {%- do counts[column.family].append(column.sql ~ (" not in ('-', '--')" if column.family == 'text' else ' is not null')) -%}
    {%- endfor -%}
    {%- for column in figures -%}
        {%- do sums.append('sum(cast(' ~ column.sql ~ ' as double))') -%}
        {%- do unread.append('count_if(' ~ assay.fault(column) ~ " is not null or _row_fault = 'row_is_well_formed')") -%}
    {%- endfor -%}
    {%- set facts = '_batch, _source_row, kind, tier, may_be_a_remark, has_gaps, lacks_date, texts, dates, rows_before, rows_after' -%}
with

{{ assay.typed_steps(dataset) }},

candidates as (select _batch, _source_row, finding as kind from {{ dataset.evidence }} where column_name is null),

-- Only files with a candidate are read. Their rows are added up a thousand at a time, except near a candidate.
pieces as (

    select
        typed._batch,
        min(typed._source_row) as _source_row,
        count(*) as size,
        {%- for name, tests in {'texts': counts.text, 'dates': counts.time, 'cells': counts.values() | sum(start=[])}.items() %}
        0{% for test in tests %} + count(if({{ test }}, 1, null)){% endfor %} as {{ name }},
        {%- endfor %}
        {{ assay.array_of(sums or ['cast(null as double)']) }} as figures,
        {{ assay.array_of(unread or ['0']) }} as unread
    from typed
    left join (
        select distinct _batch as _near_batch, _source_row - _source_row % 1000 as _near_row from candidates
    ) as near on _near_batch = typed._batch and _near_row = typed._source_row - typed._source_row % 1000
    where typed._batch in (select _batch from candidates)
    group by typed._batch, typed._source_row - if(_near_row is null, typed._source_row % 1000, 0)

),

-- A gap is a blank where most rows of the file have a value. A quiet month's statement has only its balances.
shaped as (

    select
        *,
        coalesce(dates = 0 and 2 * plain_dates > plain_rows, kind = 'balance_label', false) as lacks_date,
        coalesce(dates = 0 and 2 * plain_dates > plain_rows or (cells + 0.5) * plain_rows <= plain_cells, false) as has_gaps
    from (
        select
            pieces.*,
            kind,
            {%- for name, column in {'rows': 'size', 'dates': 'dates', 'cells': 'cells'}.items() %}
            sum(if(kind is null or kind = 'unknown_label', {{ column }}, null)) over (partition by pieces._batch) as plain_{{ name }}{{ ',' if not loop.last }}
            {%- endfor %}
        from pieces
        left join candidates on candidates._batch = pieces._batch and candidates._source_row = pieces._source_row
    ) as counted

),

-- Tier 0 is plain data. Tier 1 may be a total, and tier 2 is marked as one by more than a name. Other rows are 3.
ranked as (

    select
        *,
        kind = 'phrase_label' and (dates > 0 or texts > 1 and not has_gaps) as may_be_a_remark,
        case
            when kind is null or kind = 'no_label' and not has_gaps then 0
            when kind in ('sure_label', 'phrase_label') or kind in ('bare_label', 'loose_label') and dates = 0 and has_gaps then 2
            when kind = 'bare_label' and dates = 0 and texts <= 1 then 2
            when kind like '%label' then 1
            else 3
        end as tier
    from shaped

),

placed as (

    select
        *,
        sum(if(tier <= 1, size, 0)) over (partition by _batch order by _source_row) - if(tier <= 1, size, 0) as rows_before,
        sum(if(tier <= 1, size, 0)) over (partition by _batch order by _source_row desc) - if(tier <= 1, size, 0) as rows_after
    from ranked

),

-- A row is compared with the section above it, the one below it and the whole file, counting each tier in turn as data.
sections as (

    select
        *,
        sum(if(is_counted or tier = 3, 0, 1)) over (partition by _batch, place, top_tier order by _source_row) as section_number
    from (
        select {{ facts }}, place, top_tier, size,
            figures[place] as figure, unread[place] as unread, tier <= top_tier as is_counted
        from placed
        cross join (values {% for figure in figures or [1] %}({{ loop.index }}){{ ', ' if not loop.last }}{% endfor %}) as places (place)
        cross join (values (0), (1), (2)) as tiers (top_tier)
    ) as cells

),

summed as (

    select
        *,
        {%- for name, value in {'sums': 'figure', 'sizes': 'if(figure is null, 0, size)', 'unreads': 'unread'}.items() %}
        {%- set sum, file = 'sum(if(is_counted, ' ~ value ~ ', null))', 'partition by _batch, place, top_tier' %}
        array[
            {{ sum }} over ({{ file }}, section_number - if(is_counted or tier = 3, 0, 1) order by _source_row rows between unbounded preceding and 1 preceding),
            {{ sum }} over ({{ file }}, section_number order by _source_row desc rows between unbounded preceding and 1 preceding),
            {{ sum }} over ({{ file }}) - coalesce(if(is_counted, {{ value }}, null), 0)
        ] as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from sections

),

-- Rounded rows may miss their total by a little. An average or a count of rows also agrees.
compared as (

    select
        {{ facts }},
        span,
        bool_or(may_end_a_sheet) as may_end_a_sheet,
        max(sizes[span]) as rows_summed,
        count(nullif(figure, 0)) as figure_count,
        count_if(figure <> 0 and miss <= 1e-12 * abs(figure) * sqrt(sizes[span])) as exact_count,
        count_if(figure <> 0 and miss <= least(0.005 * abs(figure), unit * sqrt(sizes[span]) + if(figure % 1 = 0, 0.5, 0))) as near_count,
        sum(if(miss <= 1e-12 * abs(figure) * sqrt(sizes[span]), length(trim(translate({{ assay.dialect().printf.format("'%.2f'", 'figure') }}, '0.-', ' '))), 0)) as exact_digits,
        bool_or(abs(figure - sums[span] / nullif(sizes[span], 0)) <= 0.005 * abs(figure) or figure = sizes[span]) as is_summary,
        bool_or((unreads[span] > 0 or lacks_rows) and (kind <> 'no_label' and figure <> 0 or abs(figure) > abs(sums[span]))) as has_unread_rows,
        bool_and(figure is null or lacks_rows and figure > sums[span]) as may_sum_erased_rows
    from (
        select *, abs(figure - sums[span]) as miss, if(figure % 1 = 0 and sums[span] % 1 = 0, 1, 0.01) as unit,
            _batch in (select _batch from arrivals where _rows_erased > 0) as lacks_rows,
            span = 1 and kind = 'no_label' and _batch in (select _batch from arrivals where _has_sheets) as may_end_a_sheet
        from summed
        cross join (values (1), (2), (3)) as spans (span)
        -- A dated row is no sum of rows that are marked as totals: it is they that sum it.
        where tier > 0 and (top_tier <= tier or dates = 0)
    ) as spanned
    where span = 3 or tier = 2 or span = 1 and kind not in ('no_label', 'unknown_label') or may_end_a_sheet
    group by {{ facts }}, span, top_tier

),

-- A sum of one row needs a gap too. On a row that looks ordinary, the sums must be more than chance.
weighed as (

    select
        {{ facts }},
        coalesce(bool_or(case
            when tier = 3 then false
            when may_end_a_sheet then rows_summed > 1 and exact_count > 0
            when kind = 'no_label' then rows_before * rows_after = 0 and rows_summed > 1 and (exact_count > 0 or has_unread_rows)
            when kind = 'unknown_label' then rows_before * rows_after = 0 and rows_summed > 1
                and (exact_digits >= if(has_gaps, 3, 4) or lacks_date and exact_digits >= 2 and 2 * exact_count > figure_count
                    or has_gaps and figure_count > 0 and may_sum_erased_rows)
            -- A feed of balances has each as the sum of the rows above it, in its one column of figures.
            when kind = 'balance_label' and dates > 0 then rows_summed > 1 and exact_count > 1
            when may_be_a_remark then exact_digits >= 3 or 2 * near_count > figure_count
            when rows_summed = 1 and not has_gaps and kind not in ('sure_label', 'phrase_label') then false
            when tier = 2 then near_count > 0
            else exact_digits >= 3
        end), false) as is_total,
        coalesce(bool_or(
            tier = 1 and kind in ('bare_label', 'loose_label') and (rows_summed > 1 or has_gaps)
            and 2 * exact_count > figure_count and texts + dates <= 2
        ), false) as is_round_sum,
        tier = 2 and dates = 0 and coalesce(max(near_count), 0) = 0 and case
            when rows_before * rows_after > 0 then kind in ('sure_label', 'phrase_label') and has_gaps
            when may_be_a_remark then texts <= 2 and max(figure_count) > 0
            else kind in ('sure_label', 'phrase_label') or kind = 'bare_label' and (texts <= 1 or lacks_date)
        end as misses_its_sums,
        coalesce(bool_or(figure_count = 0 or span = 3 and (is_summary or has_unread_rows)), false) as is_excused
    from compared
    group by {{ facts }}

),

-- A round sum may be chance. It counts at either end of a file, or where most rows with such a label are sums.
confirmed as (

    select
        *,
        is_total or is_round_sum and (
            rows_before * rows_after = 0
            or count_if(is_total or is_round_sum) over (partition by _batch, kind)
                > greatest(1, count_if(not (is_total or is_round_sum)) over (partition by _batch, kind))
        ) as is_confirmed
    from weighed

),

concluded as (

    select
        _batch,
        _source_row,
        case
            when kind = 'balance_label' and lacks_date then 'balance'
            when is_confirmed or tier = 2 and is_beside_a_total and not may_be_a_remark then 'total'
            when misses_its_sums then if(is_excused, 'total', 'wrong_total')
            when rows_after = 0 and (kind = 'lone_note' or kind = 'lone_words' and is_beside_a_total) then 'note'
        end as finding
    from (select *, bool_or(is_confirmed) over (partition by _batch, rows_before) as is_beside_a_total from confirmed) as blocks

)

select _batch, _source_row, finding, false as is_data, cast(null as varchar) as column_name, cast(null as varchar) as spelling
from concluded
where finding is not null
{%- endmacro %}
