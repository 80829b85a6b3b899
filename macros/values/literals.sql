{#- Values from YAML as SQL of a column's type. -#}

{#- A value from YAML as a literal of the column's type. -#}
{% macro typed_literal(declaration, key, value) %}
    {%- set column = declaration.column -%}
    {%- if column.family == 'text' -%}
        {%- set text = assay.literal(assay.checked_value(declaration.at, key, value, 'text').strip()) -%}
        {%- set text = text if text.isascii() else assay.dialect().normalize.format(text) -%}
        {%- do return(column.letter_case ~ '(' ~ text ~ ')' if column.letter_case else text) -%}
    {%- elif column.family == 'boolean' -%}
        {%- do return(assay.literal(assay.checked_value(declaration.at, key, value, 'flag'))) -%}
    {%- elif column.family == 'time' -%}
        {%- do return(assay.moment_literal(declaration, key, value)) -%}
    {%- elif not assay.is_number(value) -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], '`' ~ key ~ '` is ' ~ assay.literal(value) ~ ', and must be a number.') -%}
    {%- endif -%}
    {%- do declaration.rule.numbers.append(value) -%}
    {#- The engines may turn a decimal literal into different doubles; text they read alike. Under `read_as` it may have any length. -#}
    {%- do return("cast('" ~ value ~ "' as " ~ column.type ~ ')' if column.type == 'double' or column.given else value | string) -%}
{% endmacro %}


{% macro is_number(value) %}
    {%- do return(modules.re.fullmatch('-?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})?', value | string) is not none) -%}
{% endmacro %}


{#- A time on the calendar, or one that follows from the landing: now, now - 3 days, today 09:30. -#}
{% macro moment_literal(declaration, key, value) %}
    {%- set found = modules.re.fullmatch('now(?: *([-+]) *(.+))?|today(?: ([01]?[0-9]|2[0-3]):([0-5][0-9]))?', value | string) -%}
    {%- if not found -%}
        {%- do return("timestamp '" ~ assay.checked_value(declaration.at, key, value, 'moment') ~ "'") -%}
    {%- endif -%}
    {%- set sign, duration, hour, minute = found.groups() -%}
    {%- set now = assay.local_time('_landed_at', declaration.column) -%}
    {%- set moment = assay.dialect().add_minutes.format(
        *(now, (sign ~ assay.minutes_in(declaration.at, key, duration)) | int if sign else 0) if value.startswith('now')
        else ("date_trunc('day', " ~ now ~ ')', 60 * (hour or 0) | int + (minute or '0') | int(base=10))
    ) -%}
    {%- do return('cast(' ~ moment ~ ' as ' ~ declaration.column.type ~ ')') -%}
{% endmacro %}


{% macro minutes_in(at, key, duration) %}
    {%- set found = modules.re.fullmatch('([0-9]{1,7}) *(minute|hour|day)s?', duration | string) -%}
    {%- set minutes = found.group(1) | int * {'minute': 1, 'hour': 60, 'day': 1440}[found.group(2)] if found else none -%}
    {%- if minutes is none or minutes > 1440 * 365000 -%}
        {%- do assay.refuse(at[0], at[1], '`' ~ key ~ '` has ' ~ assay.literal(duration)
            ~ ', where it needs a whole number of minutes, hours or days, such as 3 days, under a thousand years.') -%}
    {%- endif -%}
    {%- do return(minutes) -%}
{% endmacro %}
