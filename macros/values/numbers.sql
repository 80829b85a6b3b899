{#- Numbers. spellings.sql says what each macro is for. -#}

{#- 1.234 is plain only where the point is the declared mark, 007 is not plain in a key or a possible code, and no amount is where a word gives the sign. -#}
{% macro number_is_plain(column, text) -%}
    {%- set places = column['round'] if column['round'] is number else 30 if column.scale is none else column.scale -%}
    {%- set lengths = ['1,' ~ places] if places < 3 or column.decimal_mark == '.' else ['1,2'] + ['4,' ~ places] * (places > 3) -%}
    {%- set whole = '0' if not column.whole_digits else '[0-9]{1,%d}' % column.whole_digits if not (column.is_compared or assay.may_be_code(column))
        else '(0|[1-9][0-9]{0,%d})' % (column.whole_digits - 1) -%}
    {%- set fraction = '([%s]([0-9]{%s}))?' % (column.decimal_mark or '.', lengths | join('}|[0-9]{')) if places else '' -%}
    {{- 'false' if column.negative else assay.dialect().is_spelt.format(text, assay.literal('^-?' ~ whole ~ fraction ~ '\\z')) -}}
{%- endmacro %}


{#- `assay add` drafts whole numbers so, though they may be codes that its sample did not show to be. -#}
{% macro may_be_code(column) %}
    {%- do return(column.type == 'bigint' and column.on_narrow_type == 'hold') -%}
{% endmacro %}


{% macro number_cast(column, text) -%}
try_cast({{ 'replace(' ~ text ~ ", ',', '.')" if column.decimal_mark == ',' else text }} as {{ column.type }})
{%- endmacro %}


{% macro number_steps(columns, source) -%}
-- In 500,- the dash stands for no cents, and is no sign.
numbers as (

    select
        *,
        if(
            column_name in ({{ assay.literals(columns | map(attribute='name')) | join(', ') }}),
            {{ assay.replace_matches("replace(replace(lower(narrow_text), chr(8722), '-'), chr(8211), '-')", '([0-9][.,])[-—]+($|[^0-9])', '\\1\\2') }},
            null
        ) as number_text
    from {{ source }}

),

{{ assay.side_steps(columns, 'numbers') }},

without_currency as (

    select
        *,
        {% call(column) assay.by_column(columns) -%}
            {{ assay.replace_matches('amount', assay.amount_shape(column.currency | trim), '\\1\\2\\3\\4\\5') if column.currency else 'amount' }}
        {%- endcall %} as bare_number
    from with_side

),

-- (5), - 5 and 5- are all -5.
with_sign as (

    select
        *,
        {{ assay.replace_matches(
            assay.replace_matches('bare_number', '^[(] *(.*?) *[)]$', '-\\1'), '^(?:([-+]) *(.*)|(.*?) *(-))$', '\\1\\4\\2\\3'
        ) }} as signed_number
    from without_currency

),

-- A typed cell's mark is the point. With no setting so is any other's, unless the file has semicolons or the column has a decimal comma.
with_mark as (

    select
        *,
        {{ assay.matches('signed_number', '^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$') }} as has_two_readings,
        {% call(column) assay.by_column(columns) -%}
            {%- if column.decimal_mark -%}
if(is_typed, '.', '{{ column.decimal_mark }}')
            {%- else -%}
case
    when is_typed then '.'
    when _separator = ';' then null
                {%- if column.scale in ([0] if column['round'] is number else [0, 1, 2]) and column.on_narrow_type == 'hold' %}
    when strpos(signed_number, '.') > 0 then null  -- The sample had fewer places, so 3.000 may be 3000.
                {%- endif %}
    when not bool_or(number_text is not null and suggests is not null) over (partition by _batch, column_name) then '.'
end
            {%- endif -%}
        {%- endcall %} as decimal_mark
    from with_sign

),

-- The thousands marks go, and the decimal mark becomes a point.
without_marks as (

    select
        *,
        if(side = -1 and not {{ assay.has_sign('amount') }}, '-', '') || case
            when has_two_readings and decimal_mark = ',' then translate(signed_number, ',.+', '.')
            when {{ assay.matches('signed_number', assay.number_shape('.', ',')) }}
                then translate(signed_number, '., ''’+', '.')
            when {{ assay.matches('signed_number', assay.number_shape(',', '.')) }}
                then translate(signed_number, ',. ''’+', '.')
        end as digits
    from with_mark

),

with_exponent as (

    select
        *,
        try_cast(digits as double) as rough_value,
        try_cast(split_part(digits, 'e', 2) as integer) as exponent,
        rpad('', 40, '0') || translate(split_part(digits, 'e', 1), '-.', '') || rpad('', 40, '0') as padded_digits,
        40 + length(regexp_extract(digits, '^-?([0-9]*)', 1)) as whole_length
    from without_marks

),

-- An exponent is written out, and the zeros that lead and trail go: 0.50e2 is 50.
written_out as (

    select
        *,
        if(starts_with(digits, '-'), '-', '') || ltrim(substr(padded_digits, 1, point_at), '0') as whole_part,
        rtrim(substr(padded_digits, point_at + 1), '0') as fraction_part
    from (
        select *, whole_length + if(abs(exponent) <= 40, exponent, 0) as point_at from with_exponent
    ) as shifted

),

-- The digits that the type has no place for, as far as the 16th significant one. Later ones are float noise.
with_excess as (

    select
        *,
        substr(substr(fraction_part, places + 1) || '0000000000000000', 1, greatest(1, 16 - kept_digits)) as excess
    from (
        select *, length(ltrim(ltrim(whole_part, '-') || rpad(fraction_part, places, '0'), '0')) as kept_digits
        from (
            select *, {% call(column) assay.by_column(columns) %}{{ assay.places_kept(column) }}{% endcall %} as places
            from written_out
        ) as with_places
    ) as with_kept_digits

),

-- A half goes away from zero, as does a half with float noise. Without `round`, only noise gets this far.
numbers_read as (

    select
        *,
        {% call(column) assay.by_column(columns) -%}
            {%- if column.scale is none -%}
digits
            {%- else -%}
cast(try_cast(
    whole_part || '.' || rpad(fraction_part, places, '0') || if({{ assay.matches('excess', '^([5-9]|49*[5-9]$)') }}, '5', '0')
    as decimal(38, {{ assay.places_kept(column) }})
) as varchar)
            {%- endif -%}
        {%- endcall %} as plain_number,
        length(regexp_extract(digits, '^-?(0*)[0-9]', 1)) as lost_number
    from with_excess

)
{%- endmacro %}


{#- Its groups are all but the currency. Rs.500 is 500, and USD.50 could be two things, so it does not match. -#}
{% macro amount_shape(currency) %}
    {%- set is_code = modules.re.fullmatch('[A-Z]{3}', currency) -%}
    {%- set sign = assay.regex_for(assay.narrow_form(currency | lower)) ~ ('[.]?' if modules.re.search('[a-zA-Złč]$', currency) and not is_code else '') -%}
    {%- do return('^([-+( ]*){0}(?: +(.*)|({1}.*))$|^(.*?) *{0} *([-)]?)$'.format(sign, '[^.]' if is_code else '')) -%}
{% endmacro %}


{% macro places_kept(column) %}
    {%- do return(column['round'] if column['round'] is number else column.scale or 0) -%}
{% endmacro %}


{#- A number with this decimal mark. Its thousands may be grouped by the other mark, by spaces or by apostrophes. -#}
{% macro number_shape(mark, other) %}
    {%- set grouped = "[1-9][0-9]{0,2}((G[0-9]{3})+|( [0-9]{3})+|(['’][0-9]{3})+)"
        ~ ('|[1-9][0-9]?(G[0-9]{2})+G[0-9]{3}' if mark == '.' else '') -%}
    {%- set shape = '^[-+]?(([0-9]+(P[0-9]*)?|P[0-9]+)(e[-+]?[0-9]{1,3})?|(' ~ grouped ~ ')(P[0-9]*)?)$' -%}
    {%- do return(shape.replace('P', '[' ~ mark ~ ']').replace('G', '[' ~ other ~ ']')) -%}
{% endmacro %}


{#- A currency's sign, such as $ or R$, or a well-known code. -#}
{% macro currency_pattern() %}
    {%- do return('[A-Z]{0,3}\\p{Sc}|zł|Kč|[円元원]|\\b(?:kr|Ft|Rs|Fr)\\b[.]?|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|INR|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD') -%}
{% endmacro %}


{% macro number_problems(column) %}
    {%- set is_unread = 'number_text is not null and (digits is null or side is null)' -%}
    {%- set signs = assay.currency_pattern() ~ ('|[A-Z]{3}' if column.currency else '') -%}
    {%- set currency = 'regexp_extract(narrow_text, ' ~ assay.literal(signs) ~ ')' -%}
    {%- set has_currency = assay.matches('narrow_text', "^[-+−( ]*(?:(?:{0})[-−( ]*{1}|{1}(?:{0}))[-) ]*$".format(signs, "[0-9][0-9.,' ]*")) -%}
    {#- A pattern that strips thousands marks from text would make a typed 12.5 into 125. -#}
    {%- set problems = [
        ('lost_its_point', "is_typed and strpos(tidy, '.') > 0 and strpos(cleaned_text, '.') = 0", 'is a typed number, and would lose its point to replace or extract'),
    ] * ('trimmed' in (column.cleaning.steps if column.cleaning else [])) + assay.side_problems(column) + [
        ('other_currency', is_unread ~ ' and ' ~ has_currency ~ (' and bare_number = amount' if column.currency else ''),
            ['is in ', currency, ', and the column is in ' ~ column.currency if column.currency else ': set currency']),
        ('not_a_number', is_unread, 'is not a number'),
        ('ambiguous', 'has_two_readings and decimal_mark is null', 'could have a decimal mark or a thousands mark: set decimal_mark'),
    ] -%}
    {%- if column.scale is none -%}
        {%- do return(problems + [
            ('out_of_range', 'digits is not null and not coalesce(' ~ assay.dialect().is_finite.format('rough_value')
                ~ ', false) or rough_value = 0 and ' ~ assay.matches('digits', '^[^e]*[1-9]'), 'is out of range for a double'),
            ('too_many_digits', assay.matches('digits', '^-?0*[1-9][0-9]{14,}[1-9]'), 'has more digits than a double keeps'),
        ]) -%}
    {%- endif -%}
    {%- set is_noise = assay.matches('excess', '^(0*[0-4]|9*[5-9])$') ~ " and (kept_digits > 0 or starts_with(excess, '9'))" -%}
    {%- set scale = "greatest({}, if(fraction_part = '', 0, length(fraction_part) + 2))".format(column.scale) -%}
    {%- set wider = "if({0} > 18 or length(whole_part) + {0} > 38, 'double', 'decimal(38, ' || cast({0} as varchar) || ')')".format(scale) -%}
    {%- do return(problems + [
        ('ambiguous_code', 'not is_typed and ' ~ assay.matches('number_text', '^(0[0-9]+|[+][0-9]{8,}|[0-9]+e[0-9]+)$'),
            'may be a code: set data_type to varchar, or to decimal(18, 0) if it is a number'),
    ] * assay.may_be_code(column) + [
        ('out_of_range', 'abs(exponent) > 40', 'is out of range'),
        ('cut_short', 'exponent is not null and abs(rough_value) >= 1e11 and rough_value = floor(rough_value)',
            'has lost digits to an exponent: export the column as text'),
    ] + [
        assay.narrow_type_problem(column, 'too_many_places', 'length(fraction_part) > places and not (' ~ is_noise ~ ')',
            'has more than ' ~ assay.counted(column.scale, 'decimal place') if column.scale else 'is not a whole number', wider),
    ] * (column['round'] is not number) + [
        assay.narrow_type_problem(column, 'too_large', 'digits is not null and try_cast(plain_number as ' ~ column.type ~ ') is null',
            'is too large for ' ~ column.type, wider),
    ]) -%}
{% endmacro %}


{#- 12,5 and 0,125 and 1.234.567 show that the mark is a comma. -#}
{% macro number_choice(column) %}
    {%- set shows = '[{0}]([0-9]{{1,2}}|[0-9]{{4,}})([^0-9,.][^0-9]*)?$|(^[^0-9]*0|[0-9][^{0}]?[0-9]{{3}})[{0}][0-9]{{3}}|[0-9]([{1}][0-9]{{3}}){{2}}' -%}
    {%- set own, other = (',', '.') if column.decimal_mark == ',' else ('.', ',') -%}
    {%- do return({
        'setting': 'decimal_mark', 'own': own, 'other': other, 'is_decided': '^[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*$',
        'shows_own': shows.format(own, other), 'shows_other': shows.format(other, own),
    }) -%}
{% endmacro %}
