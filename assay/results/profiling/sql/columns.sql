{% from "distribution.sql" import distribution, distribution_facts %}
{% from "parts.sql" import named_facts %}

{#- The facts of columns of one type. See queries.py. -#}
{% macro column_facts(rows, columns, readings, texts, is_athena) -%}
    {%- set family = columns[0].family -%}
{%- if texts and family == 'text' -%}
with counts as not materialized (from ({{ texts }}) where col in ({{ columns | join(', ', 'number') }})),
{%- else -%}
with counts as (
    {{ (athena_counts if is_athena else duckdb_counts)(rows, columns) | indent(4) }}
),
{%- endif %}
tallies as (
    select
        col,
        sum(n) as total,
        count(*) as distinct_values,
        count_if(n = 1) as unique_values,
        ln(sum(n)) - sum(n * ln(n)) / sum(n) as entropy
        {%- if family == 'time' %},
        min(v) as earliest,
        max(v) as latest
        {%- endif %}
    from counts
    group by col
)
{%- if family == 'text' %},
lengths as (
    select col, length(v) as v, cast(sum(n) as bigint) as n from counts group by 1, 2
),
{{ pattern_counts(is_athena) }},
{{ distribution('lengths', 0) }}
{%- elif family == 'number' %},
{{ distribution('counts', columns[0].scale) }}
{%- endif %}

{{ named_facts('tallies', {
    'count': 'total', 'distinct': 'distinct_values', 'unique': 'unique_values', 'entropy': 'if(distinct_values = 1, 0, entropy)',
}, {'earliest': 'earliest', 'latest': 'latest'} if family == 'time' else {}) }}
union all
{{ commonest('common', 'counts', 50) }}
{%- if family == 'text' %}
union all
{{ commonest('pattern', 'patterns', 10) }}
{%- if readings %}
union all
{{ named_facts(readings, {'as_integer': 'integers', 'as_number': 'numbers', 'as_date': 'times', 'as_boolean': 'truths'}, {}) }}
{%- endif %}
{%- endif %}
{%- if family == 'time' %}
union all
{{ period_facts(columns[0].type) }}
{%- elif family != 'boolean' %}
union all
{{ distribution_facts() }}
{%- endif %}
{%- endmacro %}


{#- Each column's number as `col`, each of its values as `v`, and the rows that have it as `n`. -#}
{% macro duckdb_counts(rows, columns) -%}
    {%- for column in columns -%}
select {{ column.number }} as col, {{ column.sql }} as v, count(*) as n
from {{ rows }} as profiled where {{ column.sql }} is not null group by 2
{{ 'union all\n' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{#- One scan for all the columns: a query has a limit on its stages. -#}
{% macro athena_counts(rows, columns) -%}
select _col as col, _v as v, count(*) as n
from {{ rows }} as profiled
cross join unnest(
    array[{{ columns | join(', ', 'number') }}],
    array[{{ columns | join(', ', 'sql') }}]
) as cells (_col, _v)
where _v is not null
group by 1, 2
{%- endmacro %}


{#- With one sort key, DuckDB keeps each column's top rows instead of sorting them all. -#}
{% macro commonest(fact, table, most) -%}
select col, '{{ fact }}', {{ shortened('cast(v as varchar)', 200) }}, n, ordinal, null
from (select col, v, n, row_number() over (partition by col order by row(-n, v)) as ordinal from {{ table }}) as ranked
where ordinal <= {{ most }}
{%- endmacro %}


{% macro shortened(text, most) -%}
if(length({{ text }}) > {{ most }}, substr({{ text }}, 1, {{ most }}) || '…', {{ text }})
{%- endmacro %}


{#- A digit is 9, a capital is A, and a run of other letters is a. -#}
{% macro pattern_counts(is_athena) -%}
    {%- set all = '' if is_athena else ", 'g'" -%}
-- Plain replacements are cheap, and leave few texts of a column of ids for the regular expressions.
shapes as (
    select col, {{ 'replace(' * 9 }}v{% for digit in range(9) %}, '{{ digit }}', '9'){% endfor %} as v, sum(n) as n
    from counts
    group by 1, 2
),
patterns as (
    select col, {{ shortened('v', 40) }} as v, sum(n) as n
    from (
        select col, n, regexp_replace(regexp_replace(regexp_replace(
            v, '[\p{Ll}\p{Lm}\p{Lo}\p{M}]+', 'a'{{ all }}), '[\p{Lu}\p{Lt}]', 'A'{{ all }}), '\p{N}', '9'{{ all }}
        ) as v
        from shapes
    ) as masked
    group by 1, 2
)
{%- endmacro %}


{#- Rows by hour, day, week, month or year: the first that gives at most about 60 bins. -#}
{% macro period_facts(type) -%}
select
    col,
    'period',
    cast(case unit
        {%- for unit in ['hour', 'day', 'week', 'month', 'year'] %}
        when {{ loop.index0 }} then cast(date_trunc('{{ unit }}', hour_start) as timestamp)
        {%- endfor %}
    end as varchar),
    sum(n),
    unit,
    null
from (
    select
        *,
        case when days < {{ 2 if type == 'timestamp' else 0 }} then 0 when days < 62 then 1 when days < 366 then 2 when days < 1827 then 3 else 4 end as unit
    from (
        select
            *,
            date_diff(
                'day', cast(min(hour_start) over (partition by col) as date), cast(max(hour_start) over (partition by col) as date)
            ) as days
        from (select col, date_trunc('hour', cast(v as timestamp)) as hour_start, sum(n) as n from counts group by 1, 2) as hours
    ) as spanned
) as sized
group by 1, 3, 5
{%- endmacro %}
