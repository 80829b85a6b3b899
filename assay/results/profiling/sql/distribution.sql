{% from "parts.sql" import named_facts, nearest_to_zero %}

{% set located_values = [] %}
{% for rank, percent in [(1, 5), (2, 25), (3, 50), (4, 75), (5, 95)] %}
    {% do located_values.extend(['smallest_' ~ rank, 'largest_' ~ rank, 'below_' ~ percent, 'above_' ~ percent]) %}
{% endfor %}

{#-
    The statistics of numbers, from a table of value counts. `scale` is none for doubles.

    `x` is a value's distance from `origin`, as a double. Deviations are halved before they are
    subtracted and scaled before they are raised to a power, so the largest doubles do not overflow.
-#}
{% macro distribution(counts, scale) -%}
    {%- set x = 'cast(v - origin as double)' -%}
    {%- set middle = {'below': 'floor', 'above': 'ceil'} -%}
ordered as (
    select
        *,
        sum(n) over (partition by col order by v rows unbounded preceding) as reached,
        row_number() over (partition by col order by v) as ordinal,
        sum(n) over (partition by col) as total,
        count(*) over (partition by col) as ordinals,
        max(n) over (partition by col) as most,
        {{ nearest_to_zero('min(v) over (partition by col)', 'max(v) over (partition by col)') }} as origin
    from {{ counts }}
),
located as (
    select
        col,
        total,
        origin,
        {%- for rank in range(1, 6) %}
        min(case when ordinal = {{ rank }} then v end) as smallest_{{ rank }},
        min(case when ordinal = ordinals - {{ rank - 1 }} then v end) as largest_{{ rank }},
        {%- endfor %}
        -- The values on either side of each percentile.
        {%- for percent in [5, 25, 50, 75, 95] %}{% for side, rounded in middle.items() %}
        min(case when reached > {{ rounded }}((total - 1) * {{ percent }} / 100e0) then v end) as {{ side }}_{{ percent }},
        {%- endfor %}{% endfor %}
        min(case when n = most then v end) as modal,
        sum(case when v = 0 then n else 0 end) as zeros,
        sum({{ x }} * (n / cast(total as double))) as mean_offset,
        max({{ x }}) / 2 - min({{ x }}) / 2 as half_range,
        max(abs(cast(v as double))) as peak,
        -- NULL where the sum might not fit its type.
        {%- set fits = 'abs(cast(v as double)) < ' ~ ('1e307' if scale is none else '9e' ~ (37 - scale)) ~ ' / total' %}
        case when bool_and({{ fits }}) then sum(case when {{ fits }} then
            {{ 'v' if scale is none else 'cast(v as decimal(38, ' ~ scale ~ '))' }} * n
        end) end as exact_sum
    from ordered
    group by col, total, origin
),
centred as (
    select
        located.*,
        n,
        ({{ x }} / 2 - mean_offset / 2) / nullif(half_range, 0) * 2 as d,
        abs({{ x }} / 2 - (cast(below_50 - origin as double) / 4 + cast(above_50 - origin as double) / 4)) as half_distance
    from {{ counts }} as counted
    inner join located on located.col = counted.col
),
{%- set carried = ['col', 'total', 'origin', 'modal', 'zeros', 'mean_offset', 'half_range', 'peak', 'exact_sum'] + located_values %}
measured as (
    select
        {{ carried | join(', ') }},
        sqrt(sum(n * d * d) / nullif(total - 1, 0)) as deviation,
        sum(n * d * d * d) / total / power(nullif(sum(n * d * d), 0) / total, 1.5e0) as skewness,
        sum(n * d * d * d * d) / total / power(nullif(sum(n * d * d), 0) / total, 2) - 3 as kurtosis,
        {% for rounded in middle.values() -%}
        min(case when reached > {{ rounded }}((total - 1) / 2e0) then half_distance end) / 2{{ ' + ' if loop.first }}
        {%- endfor %} as half_median_deviation,
        -- A bin is a twentieth of the range, and no finer than the column or a double can tell apart.
        greatest(half_range / 10, peak * 1e-12, {{ 'if(peak = 0, 1e0, 1e-300)' if scale is none else '1e-' ~ scale }}) as least_width
    from (
        select *, sum(n) over (partition by col order by half_distance rows unbounded preceding) as reached from centred
    ) as by_distance
    group by {{ carried | join(', ') }}
),
described as (
    select
        *,
        tens * case when least_width / tens < 1.000000001e0 then 1 when least_width / tens < 2.000000001e0 then 2
            when least_width / tens < 5.000000001e0 then 5 else 10 end as width
    from (select *, power(10, floor(log10(least_width))) as tens from measured) as sized
),
-- Rounding keeps float noise from moving a value that lies on an edge.
scored as (
    select
        counted.col,
        v,
        n,
        floor(cast(v as double) / width + abs(cast(v as double) / width) * 1e-15) as bin,
        round(({{ x }} / 2 - mean_offset / 2) / nullif(half_range, 0) * 2 / nullif(deviation, 0), 9) as z
    from {{ counts }} as counted
    inner join described on described.col = counted.col
),
-- Each outlier has a cell to itself.
cells as (
    select *, row_number() over (partition by col order by distance desc nulls last, v) as ordinal
    from (
        select col, bin, floor(z) as band, case when abs(z) > 3 then v end as v, max(abs(z)) as distance, sum(n) as n
        from scored
        group by 1, 2, 3, 4
    ) as grouped
)
{%- endmacro %}


{% macro distribution_facts() -%}
    {%- set numbers = [
        'zeros', 'mean_offset', 'half_range', 'deviation', 'skewness', 'kurtosis', 'half_median_deviation', 'width',
    ] -%}
    {%- set values = ['origin'] + located_values -%}
{{ named_facts('described', dict(zip(numbers, numbers)), dict(zip(values, values), mode='modal', sum='exact_sum')) }}
union all
select
    col,
    case when v is null then 'cell' when ordinal <= 50 then 'outlier' else 'outliers' end,
    case when ordinal <= 50 then cast(v as varchar) end,
    sum(n),
    bin,
    band
from cells
group by 1, 2, 3, 5, 6
{%- endmacro %}
