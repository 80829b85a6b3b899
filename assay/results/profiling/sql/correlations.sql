{% from "parts.sql" import nearest_to_zero %}

{#- Each column is moved next to 0 and scaled to 1, which changes no coefficient and lets none overflow. -#}
{% macro rows_and_correlations(rows, columns) -%}
with bounds as (
    select
        {%- for column in columns %}
        min({{ column.sql }}) as _low_{{ loop.index }}, max({{ column.sql }}) as _high_{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ rows }} as profiled
),
scaled as (
    select
        {%- for column in columns %}
        {%- set low, high = '_low_' ~ loop.index, '_high_' ~ loop.index %}
        {%- set origin = nearest_to_zero(low, high) %}
        cast({{ column.sql }} - {{ origin }} as double)
            / nullif(greatest(cast({{ high }} - {{ origin }} as double), -cast({{ low }} - {{ origin }} as double)), 0)
            as x{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ rows }} as profiled cross join bounds
)
select
    count(*)
    {%- for first in range(1, columns | length) %}{% for second in range(first + 1, columns | length + 1) %},
    corr(x{{ first }}, x{{ second }})
    {%- endfor %}{% endfor %}
from scaled
{%- endmacro %}
