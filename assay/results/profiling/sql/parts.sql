{#- Turns a row for each column into a row for each fact. -#}
{% macro named_facts(table, numbers, values) -%}
select
    col,
    fact,
    {% if values %}case fact
        {%- for name, sql in values.items() %}
        when '{{ name }}' then cast({{ sql }} as varchar)
        {%- endfor %}
    end{% else %}cast(null as varchar){% endif %} as v,
    case fact
        {%- for name, sql in numbers.items() %}
        when '{{ name }}' then cast({{ sql }} as double)
        {%- endfor %}
    end as number,
    cast(null as double) as ordinal,
    cast(null as double) as band
from {{ table }}
cross join (values ('{{ (numbers | list + values | list) | join("'), ('") }}')) as facts (fact)
{%- endmacro %}


{#- Taking this from a value cannot overflow, and keeps the last digits of long numbers that lie close together. -#}
{% macro nearest_to_zero(low, high) -%}
case when {{ low }} > 0 then {{ low }} when {{ high }} < 0 then {{ high }} else {{ low }} - {{ low }} end
{%- endmacro %}
