{#- No-break spaces become spaces and zero-width ones go; then the text is trimmed and put in NFC. Empty is NULL. -#}
{% macro tidy_text(value) %}
    {%- do return(adapter.dispatch('tidy_text', 'assay')(value)) -%}
{% endmacro %}


{% macro read_text(column) %}
    {%- set text = assay.tidy_text(assay.raw(column)) -%}
    {%- set value = column.letter_case ~ '(' ~ text ~ ')' if column.letter_case else text -%}
    {%- if column.null_values -%}
        {%- do return('case when lower(' ~ text ~ ') not in (' ~ assay.literals(column.null_values) | join(', ')
            ~ ') then ' ~ value ~ ' end') -%}
    {%- endif -%}
    {%- do return(value) -%}
{% endmacro %}


{#- The column's text as it came. -#}
{% macro raw(column) %}
    {%- do return('_raw_' ~ column.name) -%}
{% endmacro %}


{#- The start of a text, on one line, to quote in a reason. -#}
{% macro excerpt(value, length) %}
    {%- do return("replace(replace(substr(coalesce(" ~ value ~ ", ''), 1, " ~ length ~ "), chr(13), ''), chr(10), ' ')") -%}
{% endmacro %}
