{#- The range in which a metric is expected, from its `pasts`. docs/delivery-rules.md explains the method. -#}

{#- Eight weeks of daily deliveries. -#}
{% macro anomaly_window() %}
    {%- do return(56) -%}
{% endmacro %}


{#- Steps up to `expected (delivery, series, low, high)`. `widths` is pairs of a series and its width. -#}
{% macro expected_ranges(widths) -%}
    {%- set sql = assay.dialect() -%}
    {%- set each, point, other, pair = sql.transform, sql['lambda'].format('point'), sql['lambda'].format('other'), sql['lambda'].format('pair') -%}
    {%- set is_weekend = "(date_diff('day', date '2000-01-03', day) - {}) % 7 >= 5" -%}
-- Time is counted both in days and in deliveries, since files do not always say which day they are for.
windows as (

    select
        delivery,
        pasts.series,
        width,
        axis,
        array_agg(array[cast(if(axis = 'days', days_before, age) as double), metric]) as points,
        count(*) as size,
        min(metric) as least,
        max(metric) as most,
        -- Volumes swing by a share of their level, so what is never negative is fitted on a log scale.
        if(min(metric) >= 0, 0.05 * {{ assay.quantile('array_agg(metric) filter (where metric > 0)', 0.5) }}, null) as shift,
        -- The first weekend, or in a batch of undated files any of the first seven, may rightly be unlike the rest.
        not bool_or(({{ is_weekend.format('days_before') }}) = ({{ is_weekend.format(0) }}))
            or (count(*) < 7 and bool_and(days_before = 0)) as is_new_kind_of_day
    from pasts
    inner join (values {{ widths | join(', ') }}) as widths (series, width) on widths.series = pasts.series
    cross join (values ('days'), ('deliveries')) as axes (axis)
    where age <= {{ assay.anomaly_window() }} and abs(metric) < 1e100
    group by delivery, pasts.series, width, axis
    having count(*) >= 3

),

scaled as (

    select
        *,
        {{ each }}(points, {{ point }} array[point[1], coalesce(ln(point[2] + shift), point[2])]) as heights,
        coalesce(ln(least + shift), least) as bottom,
        coalesce(ln(most + shift), most) as top
    from windows

),

-- Two deliveries on the same weekday differ only by trend and noise. A pair is: days apart, change, height.
paired as (

    select
        *,
        flatten({{ each }}(heights, {{ point }} {{ each }}(
            {{ sql.filter.format('heights', other ~ ' other[1] - point[1] in (7, 14, 21, 28)') }},
            {{ other }} array[other[1] - point[1], point[2] - other[2], (point[2] + other[2]) / 2]
        ))) as pairs,
        {{ sql.filter.format('heights', point ~ ' point[1] % 7 = 0') }} as weekdays
    from scaled

),

trended as (

    select *, {{ assay.quantile(each ~ '(pairs, ' ~ pair ~ ' pair[2] / pair[1])', 0.5) }} as slope
    from paired

),

levelled as (

    select
        *,
        {{ sql.size.format('pairs') }} as pair_count,
        {{ sql.size.format('weekdays') }} as weekday_count,
        {{ assay.quantile(each ~ '(weekdays, ' ~ point ~ ' point[2] + slope * point[1])', 0.5) }} as level
    from trended

),

-- Two thirds of the differences between normal errors are within 1.37 deviations.
-- Quiet days can be noisier than busy ones, so the days of a like height are measured too.
{%- set errors = each ~ '({}, ' ~ pair ~ ' abs(pair[2] - slope * pair[1]))' %}
{%- set alike = sql.filter.format('pairs', pair ~ ' abs(pair[3] - level) <= (top - bottom) / 4') %}
spread as (

    select
        *,
        pair_count >= 7 and weekday_count >= 2 as has_rhythm,
        greatest(
            {{ assay.quantile(errors.format('pairs'), 0.67) }},
            coalesce({{ assay.quantile(errors.format(alike), 0.6) }} * 1.15, 0)
        ) / 1.37 as deviation
    from levelled

),

reaches as (

    select
        delivery,
        series,
        shift,
        least,
        if(has_rhythm, level, (top + bottom) / 2) as middle,
        greatest(
            case
                -- A baseline from few deliveries is itself in doubt.
                when has_rhythm then width * deviation * sqrt(1 + 2e0 / weekday_count) * (1 + 2e0 / pair_count)
                when shift is not null and is_new_kind_of_day then (top - bottom) + ln(3)
                else (top - bottom) * (0.5 + width * if(size < 7, 0.6, 0.15))
            end,
            -- A steady metric may still move a little.
            width * 0.005 * if(shift is null, abs(top + bottom) / 2, 1)
        ) as reach,
        row_number() over (partition by delivery, series order by has_rhythm desc, if(has_rhythm, round(deviation, 9), 0), axis) as fit
    from spread

),

ranges as (

    select
        delivery,
        series,
        if(shift is null, middle - reach, greatest(exp(middle - reach) - shift, 0)) as low,
        if(shift is null, middle + reach, exp(least(middle + reach, 700)) - shift) as high
    from reaches
    where fit = 1

),

expected as (

    select delivery, series, {{ assay.rounded('low') }} as low, {{ assay.rounded('high') }} as high
    from ranges

)
{%- endmacro %}
