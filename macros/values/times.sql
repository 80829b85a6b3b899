{#- Dates and timestamps. spellings.sql says what each macro is for. -#}

{#- Where `date_order` is set, a spreadsheet's 20/08/2026 9:05 is plain too. -#}
{% macro time_is_plain(column, text) -%}
    {%- set clock = ':[0-5][0-9](:[0-5][0-9]{})?)?' if column.type == 'timestamp' else none -%}
    {%- set shapes = ['[1-9][0-9]{3}-' ~ assay.calendar_days('{month}-{day}') ~ ('([ T]([01][0-9]|2[0-3])'
        ~ clock.format('([.][0-9]{1,3})?' ~ ('Z?' if column.time_zone in [none, 'UTC'] else '')) if clock else '')] -%}
    {%- if column.date_order in ['dmy', 'mdy'] -%}
        {%- set days = assay.calendar_days('{day}[-./]{month}' if column.date_order == 'dmy' else '{month}[-./]{day}', '0?') -%}
        {%- do shapes.append(days ~ '[-./][1-9][0-9]{3}' ~ ('( ([01]?[0-9]|2[0-3])' ~ clock.format('') if clock else '')) -%}
    {%- endif -%}
    {{- assay.dialect().is_spelt.format(text, assay.literal('^(' ~ shapes | join('|') ~ ')\\z')) -}}
{%- endmacro %}


{#- A pattern for the days that every year has. -#}
{% macro calendar_days(layout, zero='0') %}
    {%- set days = [] -%}
    {%- for month, day in [('(Z[1-9]|1[0-2])', '(Z[1-9]|1[0-9]|2[0-8])'), ('(Z[13-9]|1[0-2])', '(29|30)'), ('(Z[13578]|1[02])', '31')] -%}
        {%- do days.append(layout.format(month=month, day=day).replace('Z', zero)) -%}
    {%- endfor -%}
    {%- do return('(' ~ days | join('|') ~ ')') -%}
{% endmacro %}


{% macro time_cast(column, text) -%}
    {%- if column.date_order in ['dmy', 'mdy'] -%}
        {%- set text = assay.replace_matches(text, '^(\\d\\d?)\\D(\\d\\d?)\\D(\\d{4})', '\\3-\\2-\\1' if column.date_order == 'dmy' else '\\3-\\1-\\2') -%}
    {%- endif -%}
try_cast({{ assay.dialect().iso_time.format(text) if column.type == 'timestamp' else text }} as {{ column.type }})
{%- endmacro %}


{% macro time_steps(columns, source) -%}
    {%- set sql = assay.dialect() -%}
    {%- set weekday = '(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?' -%}
    {%- set second_date = ',? +[(]?(?:as (?:of|at|on)|eff(?:ective)?|w[.]?e[.]?f|value date|val(?:ue|uta|eur|or)?|wert(?:stellung)?)[.:]? +'
        ~ '(?:[a-z]{3,9} )?[0-9][-0-9./, ]*(?:[a-z]{3,9}[-0-9., ]*)?[)]?$' -%}
-- A weekday goes, and so do the th of 20th and an "as of" with its second date. A date that its format typed needs no `date_format`.
times as (

    select
        *,
        if(
            {% call(column) assay.by_column(columns, 'false') -%}
                {{ 'is_typed and ' ~ assay.matches('narrow_text', '^[0-9]{4}-[0-9]{2}-[0-9]{2}') if column.formats else 'true' }}
            {%- endcall %},
            {{ assay.replace_matches('lower(narrow_text)', '^' ~ weekday ~ '[., ]+|([0-9])(?:st|nd|rd|th)\\b|' ~ second_date, '\\1') }},
            null
        ) as time_text
    from {{ source }}

),

-- 20260820, 20aug2026 and 2026年8月20日 get the usual separators.
separated as (

    select
        *,
        {{ assay.replace_matches('time_text',
            '^((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})($|[ t].*)|^([0-9]{1,2})([a-z]{3})([0-9]{2}.*)|^([0-9]{4})[年년] ?([0-9]{1,2})[月월] ?',
            '\\1\\5\\8-\\2\\6\\9-\\3\\4\\7') }}
            as separated_time
    from times

),

-- 09:00-10:00 is more often a span of time than a time with an offset, so it is not read.
without_spans as (

    select
        *,
        if({{ assay.matches('separated_time', ' [0-9]+:[0-9]{2}(?: *[ap][.]?m[.]?)?-[0-9]{1,2}(?::[0-9]{2})?$') }}, 'span', separated_time)
            as one_time
    from separated

),

-- Text of any other shape gives nine empty parts.
split_up as (

    select
        *,
        {%- for name in ['first_part', 'second_part', 'third_part', 'hours', 'minutes', 'seconds', 'second_fraction', 'half_of_day', 'zone_offset'] %}
        parts[{{ loop.index }}] as {{ name }},
        {%- endfor %}
        if({{ assay.matches('parts[9]', '^(utc|gmt|z)?([-+]|$)') }}, '', parts[9]) as zone_name,
        try_cast(parts[1] as integer) as first_number,
        try_cast(parts[2] as integer) as second_number
    from (
        select *, split({{ assay.replace_matches('one_time', assay.time_shape(), '\\1|\\2|\\3|\\4|\\5|\\6|\\7|\\8|\\9') }}, '|') as parts
        from without_spans
    ) as with_parts

),

-- The order of the date's parts, or NULL if it could be either.
ordered as (

    select
        *,
        {% call(column) assay.by_column(columns) -%}
case
    when first_number is not null and length(first_part) = 4 then 'ymd'
            {%- if column.date_order %}
    when first_number is null then 'mdy'
    when second_number is null{{ ' and length(third_part) = 4' if column.date_order == 'ymd' }} then 'dmy'
    else '{{ column.date_order }}'
            {%- else %}
    when length(third_part) = 2 and least(coalesce(first_number, 1), coalesce(second_number, 1)) between 1 and 12 then null
    when first_number is null or second_number > 12 then 'mdy'
    when second_number is null or first_number > 12 or first_number = second_number then 'dmy'
    when first_number = 0 or second_number = 0 or length(third_part) < 4 then 'dmy'
            {%- endif %}
end
        {%- endcall %} as part_order
    from split_up

),

named_parts as (

    select
        *,
        if(part_order = 'ymd', first_part, third_part) as year_part,
        if(part_order = 'mdy', first_part, second_part) as month_part,
        case part_order when 'dmy' then first_part when 'mdy' then second_part when 'ymd' then third_part end as day_part,
        case
            when hours = '' then 0
            when half_of_day = '' then try_cast(hours as integer)
            when half_of_day = 'a' and try_cast(hours as integer) <= 12 then try_cast(hours as integer) % 12
            when half_of_day = 'p' then nullif(try_cast(hours as integer), 0) % 12 + 12
        end as hour_of_day
    from ordered

),

-- A year of two digits is in 1969 to 2068. Digits below a millisecond are dropped.
as_written as (

    select
        *,
        try_cast(
            case
                when length(year_part) = 4 then nullif(year_part, '0000')
                when length(year_part) = 2 then if(year_part < '69', '20', '19') || year_part
            end
            || '-' || case substr(month_part, 1, 3)
                {% for month in assay.month_names() %}when '{{ month[:3] }}' then '{{ loop.index }}'{{ '\n                ' if loop.index is divisibleby 4 else ' ' }}{% endfor -%}
                else if(length(month_part) <= 2, month_part, null)
            end
            || '-' || if(length(day_part) <= 2, day_part, null) || ' ' || cast(hour_of_day as varchar)
            || ':' || lpad(minutes, 2, '0') || ':' || lpad(seconds, 2, '0') || '.' || rpad(second_fraction, 3, '0')
            as timestamp
        ) as written_time
    from named_parts

),

in_utc as (

    select
        *,
        {% call(column) assay.by_column(columns) -%}
case
    {{- assay.named_times(column) }}
    when zone_name = '' and zone_offset <> '' then {{ sql.add_minutes.format('written_time', assay.minutes_to_utc('zone_offset')) | indent(4) }}
            {%- if column.formats %}
    when time_text is null then {{ assay.read_formats(column, with_offset=true) | indent(4) }}
            {%- endif %}
end
        {%- endcall %} as utc_time,
        {{ "count_if(zone_name <> '') over (partition by _batch, column_name)" if columns | rejectattr('time_zone') | rejectattr('formats') | first else 0 }} as zone_name_count
    from as_written

),

-- A time with an offset moves to the column's zone. One without is left as it is.
in_zone as (

    select
        *,
        {% call(column) assay.by_column(columns) -%}
            {%- set free = 'coalesce(' ~ assay.local_time('utc_time', column) ~ ', written_time)' -%}
            {%- set spelt = 'if(time_text is null, ' ~ assay.read_formats(column) ~ ', ' ~ free ~ ')' if column.formats else free -%}
            {{ 'coalesce(' ~ spelt ~ ', ' ~ assay.serial_time(column, 'narrow_text') ~ ')' if column.serial_dates else spelt }}
        {%- endcall %} as zone_time
    from in_utc

),

-- When the clocks go back an hour comes twice, and the second is an hour later than it looks.
times_read as (

    select
        *,
        {% call(column) assay.by_column(columns) %}cast({{ 'cast(zone_time as date)' if column.type == 'date' else 'zone_time' }} as varchar){% endcall %} as plain_time,
        {% call(column) assay.by_column(columns) -%}
coalesce(try_cast(substr(rpad(second_fraction, 6, '0'), 4) as bigint), 0)
            {%- if column.time_zone not in [none, 'UTC'] %}
    + if({{ assay.local_time(sql.add_minutes.format('utc_time', -60), column) }} = zone_time, 3600000000, 0)
            {%- endif -%}
        {%- endcall %} as lost_time
    from in_zone

)
{%- endmacro %}


{% macro time_problems(column) %}
    {%- set is_unread = 'cleaned_text is not null and not coalesce(year(zone_time) between 1 and 9999, false)' -%}
    {%- set has_time = "zone_time > date_trunc('day', zone_time)" -%}
    {%- set problems = [] if column.serial_dates else [(
        'serial_number', is_unread ~ ' and ' ~ assay.matches('narrow_text', '^[1-9][0-9]{4}([.,][0-9]+)?$'),
        "may be a spreadsheet's serial number for a date: set serial_dates to 1900 or 1904",
    )] -%}
    {%- if column.formats -%}
        {%- do problems.append(('not_in_format', is_unread ~ (' or time_text is null and ' ~ has_time if column.type == 'date' else ''),
            'is not a ' ~ ('date' if column.type == 'date' else 'time') ~ ' in the format ' ~ (column.formats | join(' or ')).split() | join(' ')
            ~ (', at midnight' if column.type == 'date' and modules.re.search('%-?[HI]', column.formats | join) else ''))) -%}
    {%- else -%}
        {%- do problems.extend([
            ('ambiguous', 'time_text is not null and part_order is null', 'could be more than one date: set date_order'),
            ('not_a_date', is_unread, 'is not a date' if column.type == 'date' else 'is not a date and time'),
        ] + assay.zone_problems(column)) -%}
    {%- endif -%}
    {%- do return(problems + [
        assay.narrow_type_problem(column, 'has_a_time', has_time, 'is not a date alone: it has a time of day', "'timestamp'"),
    ] * (column.type == 'date')) -%}
{% endmacro %}


{#- 13/04/2026 shows that the day comes first. Formats may have one order with dots, and another with slashes. -#}
{% macro time_choice(column) %}
    {%- set orders = {'': column.date_order} if column.date_order and not column.formats else {} -%}
    {%- for first, mark, second, third in modules.re.findall('%-?([dmy])([-./ ]?)%-?([dm])[-./ ]?%-?([Yyd])', (column.formats or []) | join('|'))
        if (first ~ second ~ third) | lower in ['dmy', 'mdy', 'ymd'] -%}
        {%- do orders.setdefault(mark, (first ~ second ~ third) | lower) -%}
    {%- endfor -%}
    {%- set is_mixed = set(orders.values()) | length > 1 -%}
    {%- set month, late = '(0?[1-9]|1[0-2])', '(1[3-9]|2[0-9]|3[01])' -%}
    {%- set starts = {'dmy': (late, month), 'mdy': (month, late), 'ymd': ('(1[3-9]|[2-9][0-9])', month)} -%}
    {%- set choices = [] -%}
    {%- for mark, own in (orders.items() if is_mixed else zip([none], orders.values())) -%}
        {%- set other, where = 'dmy' if own == 'mdy' else 'mdy', ' with "' ~ mark ~ '"' if is_mixed else '' -%}
        {%- do choices.append({
            'own': own ~ where, 'other': other ~ where, 'is_decided': assay.date_shape(own, mark, month, month),
            'shows_own': assay.date_shape(own, mark, *starts[own]), 'shows_other': assay.date_shape(own, mark, *starts[other]),
        }) -%}
    {%- endfor -%}
    {%- set choice = {'setting': 'date_format' if column.formats else 'date_order'} -%}
    {%- for name in choices | first | default([]) -%}
        {%- do choice.update({name: choices | map(attribute=name) | join(' or ' if name in ['own', 'other'] else '|')}) -%}
    {%- endfor -%}
    {%- do return(choice if choices else none) -%}
{% endmacro %}


{#- A pattern for the dates that start with these two numbers. They are parted by `mark` or, if that is none, in any way. -#}
{% macro date_shape(order, mark, first, second) %}
    {%- set short_year, gap = '[0-9][0-9]($|[^0-9])', '[' ~ (mark or '-./ ') ~ ']' -%}
    {#- Further on in a cell, 10.15.30 and 101530 are times. -#}
    {%- set opening, numbers = '^[^0-9]*([0-9]+:[0-9:]+[^0-9:]+)?', first ~ gap ~ second ~ gap -%}
    {%- set parted = opening ~ numbers ~ short_year ~ ('' if order == 'ymd' else '|(^|[^-0-9./:])' ~ numbers ~ '[0-9]{4}') -%}
    {#- 20122026 is no ISO date, since no month is 19 or 20. -#}
    {%- set packed = opening ~ (first ~ second).replace('0?', '0') ~ '(' ~ short_year ~ ('' if order == 'ymd' else '|(19|20)[0-9][0-9]') ~ ')' -%}
    {%- do return(parted if mark else packed if mark == '' else parted ~ '|' ~ packed) -%}
{% endmacro %}


{% macro month_names() %}
    {%- do return('january february march april may june july august september october november december'.split()) -%}
{% endmacro %}


{#- Its groups are three parts of a date, hours, minutes, seconds, their fraction, a or p, and an offset or a zone's name. -#}
{% macro time_shape() %}
    {%- set month = (assay.month_names() + assay.month_names() | map('truncate', 3, true, '', 0) | list + ['sept']) | unique | join('|') -%}
    {%- set date = '([0-9]{4}|[0-9]{1,2}|' ~ month ~ ')[-./, ]+([0-9]{1,2}|' ~ month ~ ')[-./, ]+([0-9]{4}|[0-9]{1,2})'
        ~ '(?:[.日일]| ?[rг][.])?' -%}
    {%- set time = '(?:t|,? +(?:at )?)([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9])(?:[.,]([0-9]+))?)?'
        ~ '(?: *([ap])[.]?m[.]?)?(?: *[(]?(z|utc|gmt|(?:utc|gmt)?[-+](?:0?[0-9]|1[0-4])(?::?[0-5][0-9])?|' ~ assay.zone_name_pattern() ~ ')[)]?(?: utc)?)?' -%}
    {%- do return('^(?:' ~ date ~ '(?:' ~ time ~ ')?|(?s:.+))$') -%}
{% endmacro %}


{#- What to add to a time that has this offset. Any other text, such as z, gives 0. -#}
{% macro minutes_to_utc(text) -%}
    {%- set offset = "'[-+]([0-9]{1,2}?):?([0-9]{2})?$'" -%}
if(strpos({{ text }}, '-') > 0, 1, -1) * (
    60 * coalesce(try_cast(regexp_extract({{ text }}, {{ offset }}, 1) as integer), 0)
    + coalesce(try_cast(regexp_extract({{ text }}, {{ offset }}, 2) as integer), 0)
)
{%- endmacro %}


{% macro local_time(utc, column) %}
    {%- set zone = column.get('time_zone') or 'UTC' -%}
    {%- do return(utc if zone == 'UTC' else assay.dialect().from_utc.format(utc, assay.literal(zone))) -%}
{% endmacro %}
