{#-
    Columns derived by SQL. A result is read from its text, whatever type the engine gave it, since a
    bare cast would round it.
-#}

{#- Two CTEs for each column, from `from_file` to `typed`. -#}
{% macro derived_steps(columns) -%}
    {%- for column in columns -%}
        {%- set result, is_missing = '_' ~ column.name ~ '_result', '_' ~ column.name ~ '_is_missing' -%}
        {%- set text, value = 'cast(' ~ column.expression ~ ' as varchar)', assay.read_result(column, result) -%}
,

-- try() makes an error NULL, so a result that is truly missing is told apart.
deriving_{{ column.name }} as {{ assay.dialect().inlined }}(

    select
        *,
        if({{ assay.has_column(column) }}, try({{ text }}), null) as {{ result }},
        not ({{ assay.has_column(column) }}) or coalesce(try(coalesce(trim({{ text }}), '') = ''), false) as {{ is_missing }}
    from {{ 'from_file' if loop.first else 'with_' ~ loop.previtem.name }}

),

{{ 'typed' if loop.last else 'with_' ~ column.name }} as {{ assay.dialect().inlined }}(

    select *, if({{ column.sql }} is null and not {{ is_missing }}, '{{ column.name }}_is_readable', null) as {{ assay.fault(column) }}
    from (
        select *, {{ assay.with_default(column, value, is_missing) }} as {{ column.sql }}
        from deriving_{{ column.name }}
    ) as derived

)
    {%- endfor -%}
{%- endmacro %}


{#- The value, or NULL if the column's type cannot hold it as it is. -#}
{% macro read_result(column, text) -%}
    {%- if column.family == 'text' -%}
        {{ assay.tidy_text(text) }}
    {%- elif column.family == 'boolean' -%}
        if({{ assay.boolean_is_plain(column, text) }}, {{ assay.boolean_cast(column, text) }}, null)
    {%- elif column.family == 'time' -%}
        {{ assay.time_from_text(column, text) }}
    {%- else -%}
        {%- set double = 'try_cast(' ~ text ~ ' as double)' -%}
        {%- set is_rounded = column.get('round') is not none -%}
        {#- Float noise goes first, or 1.0049999999999999 would round down. -#}
        {%- set steady = 'try_cast(' ~ text ~ ' as decimal(38, ' ~ [column.round + 10, 38] | min ~ '))' if is_rounded else text -%}
        {%- set exact = 'try_cast(' ~ steady ~ ' as decimal(38, ' ~ (column.round if is_rounded else column.scale) ~ '))' -%}
        case when {{ assay.matches(text, '^-?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})?$') }}
            {%- if column.scale is none %}
            and {{ assay.dialect().is_finite.format(double) }}
            {%- elif not is_rounded %}
            and abs(cast({{ exact }} as double) - {{ double }}) <= 1e-15 * abs({{ double }})
            {%- endif %}
            then {{ double if column.scale is none else 'try_cast(' ~ exact ~ ' as ' ~ column.type ~ ')' }}
        end
    {%- endif -%}
{%- endmacro %}


{#- A date or a timestamp from the text that the engines write for either. -#}
{% macro time_from_text(column, text) %}
    {%- set date = '[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}' -%}
    {%- set pattern = '^(' ~ date ~ (')(?: 00:00:00(?:[.]0+)?)?$' if column.type == 'date'
        else '(?: (?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9])?)?$|' ~ date ~ ' (?:[01][0-9]|2[0-3])(?::[0-5][0-9]){2}[.][0-9]{1,3})[0-9]*$') -%}
    {%- do return('try_cast(regexp_extract(' ~ text ~ ', ' ~ assay.literal(pattern) ~ ', 1) as ' ~ column.type ~ ')') -%}
{% endmacro %}


{#- The words for a result that could not be read. -#}
{% macro derived_complaint(column) -%}
if(_{{ column.name }}_result is null, 'could not be worked out', 'does not fit {{ column.type }}
    {{- ' (set round if it should be rounded)' if column.scale is not none and column.get('round') is none }}')
{%- endmacro %}


{#- The value as both engines write it, or the result that did not fit. -#}
{% macro derived_text(column) %}
    {%- set value = 'cast(' ~ column.sql ~ ' as varchar)' -%}
    {%- set text = 'coalesce(' ~ value ~ ', _' ~ column.name ~ '_result)' -%}
    {%- if column.family == 'number' -%}
        {%- set text = 'coalesce(cast(try_cast(' ~ text ~ ' as decimal(38, 12)) as varchar), ' ~ text ~ ')' -%}
    {%- endif -%}
    {%- set text = assay.replace_matches(text, '[.]0+$|([.][0-9]*[1-9])0+$', '\\1') if column.family in ['number', 'time'] else text -%}
    {%- do return('coalesce(' ~ value ~ ', ' ~ text ~ ')' if column.scale is not none else text) -%}
{% endmacro %}
