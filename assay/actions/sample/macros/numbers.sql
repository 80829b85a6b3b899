{#- What a column's texts show of it as numbers. evidence.py names the fields. -#}
{% macro number_evidence() %}
    {%- do adapter.execute('create or replace temporary table spelt as select col, coalesce(amount, text) as text, n - typed as n, side_word, sorted.text as example,'
        ~ ' nullif(regexp_extract(coalesce(amount, sorted.text), '
        ~ assay.literal(assay.currency_pattern()) ~ "), '') as currency from sorted where may_be_number and n > typed") -%}
    {%- do adapter.execute('create or replace temporary table signs as select col, max_by(currency, (n, currency)) as currency'
        ~ ' from (select col, currency, sum(n) as n from spelt where currency is not null group by all) group by col') -%}
    {%- set parts = [
        "select col, text, n - typed as n, null::varchar as side_word, text as example, text as number, 'plain' as origin"
            ~ " from sorted where kind = 'number' and n > typed",
        "select col, text, typed, null, text, lower(text), 'typed' from sorted where typed > 0 and (kind = 'number' or "
            ~ assay.matches('text', '^-?[0-9]+([.][0-9]+)?([eE][-+]?[0-9]{1,3})?$') ~ ')',
    ] -%}
    {%- set kept = 'col, text, n, side_word, example' -%}
    {%- for found in assay.fetch_many('select distinct signs.currency from spelt left join signs using (col)') -%}
        {%- set settings = {'currency': found.currency} if found.currency else {} -%}
        {%- set source = 'select ' ~ kept ~ ' from spelt left join signs using (col) where signs.currency is not distinct from '
            ~ assay.literal(found.currency) -%}
        {%- set read = sample_read(source, sample_column('double', settings), 'loose') -%}
        {%- do adapter.execute('create or replace temporary table spelt_' ~ loop.index ~ ' as ' ~ read) -%}
        {%- do parts.append('select ' ~ kept ~ ", coalesce(loose_outcome, regexp_extract(text, '-?[0-9.]+$')), 'spelt' from spelt_" ~ loop.index
            ~ " where loose is not null or loose_outcome = '_ambiguous'") -%}
        {#- A decimal keeps digits that a double would not. -#}
        {%- set long = 'select ' ~ kept ~ ' from spelt_' ~ loop.index ~ ' where loose is null and strlen(text) > 15' -%}
        {%- if assay.fetch(long ~ ' limit 1') -%}
            {%- do parts.append('select ' ~ kept ~ ", regexp_replace(cast(exact as varchar), '[.]?0*$', ''), 'spelt' from ("
                ~ sample_read(long, sample_column('decimal(38, 9)', settings), 'exact') ~ ') where exact is not null') -%}
        {%- endif -%}
    {%- endfor -%}
    {%- set sql -%}
with numbers as (

    select *, starts_with(number, '_') as is_ambiguous, strpos(number, '.') > 0 as has_fraction, not is_ambiguous and contains(number, 'e') as has_exponent
    from ({{ parts | join('\nunion all\n') }})

),

measured as (

    select
        *,
        strlen(ltrim(split_part(split_part(lower(number), 'e', 1), '.', 1), '-')) as digits,
        -- Past 15 digits a fraction is float noise.
        case when has_exponent or (strlen(number) > 16 and digits < 13) then printf('%.14e', try_cast(number as double)) end as rounded,
        case
            when is_ambiguous then null
            when rounded is null then strlen(rtrim(split_part(number, '.', 2), '0'))
            else strlen(rtrim(split_part(split_part(rounded, 'e', 1), '.', 2), '0')) - cast(split_part(rounded, 'e', 2) as integer)
        end as places,
        case when has_exponent and origin <> 'typed' then regexp_matches(text, '^[0-9]+[eE][0-9]+$') else false end as is_lettered,
        -- A mark that is not the decimal one shows that the other is.
        case
            when is_ambiguous or origin = 'typed' then null
            when origin = 'plain' then if(has_fraction, '.', null)
            when has_fraction then regexp_extract(text, '.*([.,])[0-9]', 1)
            else translate(regexp_extract(text, '[0-9]([.,])[0-9]', 1), '.,', ',.')
        end as mark
    from numbers

),

-- Texts that are one number. Most differ only in padding: 5 and 5.00, or 1.1 and 1.10.
twins as (

    select col, bool_or(spellings > 1) as has_twins, bool_or(numbers > 1) as has_close_values
    from (
        select
            col,
            count(distinct regexp_replace(text, '^[+]|^0([.,])|[.,]0*$', '\1', 'g')) as spellings,
            count(distinct regexp_replace(number, '^-?0*|([.][0-9]*[1-9])0+$|[.]0*$', '\1', 'g')) filter (not contains(number, 'e')) as numbers
        from (
            select col, text, number, coalesce(try_cast(number as double), try_cast(regexp_replace(text, '[^-0-9.]', '', 'g') as double)) as value
            from numbers
            where origin <> 'typed'
            qualify count(*) over (partition by col, value) > 1
        )
        where value is not null
        group by col, value
    )
    group by col

)

select
    col,
    any_value(currency) as currency,
    coalesce(any_value(has_twins), false) as has_twins,
    coalesce(any_value(has_close_values), false) as has_close_values,
    coalesce(bool_or(text[1] in ('-', '(') or mark = ',' or regexp_matches(text, '[.]0[0-9]|[0-9][, ][0-9]{3}')), false) as has_amounts,
    coalesce(sum(n) filter (origin = 'typed'), 0) as typed,
    coalesce(bool_or(is_lettered and not regexp_matches(text, '^[1-9][eE]|^0[eE]0$')) or count_if(is_lettered and contains(text, 'E')) > 1, false) as has_codes,
    bool_or(is_lettered) as has_bare_exponents,
    coalesce(sum(n) filter ({{ assay.matches('text', '^[1-9][0-9]{4}([.,][0-9]+)?$') }}), 0) as serials,
    coalesce(bool_or(origin <> 'typed' and not has_fraction and not is_ambiguous and number <> '0'), false) as has_bare_wholes,
    coalesce(bool_and(regexp_matches(text, '0[^0-9]*$')) filter (is_ambiguous), false) as ambiguous_are_round,
    coalesce(list(distinct side_word) filter (side_word is not null), []) as side_words,
    {%- for side, words in assay.side_words().items() %}
    min(example) filter (side_word in ({{ assay.literals(words) | join(', ') }})) as {{ side }}_example,
    {%- endfor %}
    min(text) filter (side_word is null and regexp_matches(text, '[1-9]')) as unmarked_example,
    bool_or(side_word is null and {{ assay.has_sign('text') }}) as has_signs,
    sum(n) as count,
    coalesce(sum(n) filter (places <= 0), 0) as whole,
    coalesce(sum(n) filter (has_exponent), 0) as exponents,
    coalesce(sum(n) filter (is_ambiguous), 0) as ambiguous,
    min(text) filter (is_ambiguous) as ambiguous_example,
    bool_or(is_ambiguous and regexp_matches(text, '[0-9][.][0-9]')) as ambiguous_point,
    bool_or(is_ambiguous and contains(text, ',')) as ambiguous_comma,
    min(text) filter (mark = '.') as point_example,
    min(text) filter (mark = ',') as comma_example,
    min(text) filter (case when text[1] in ('0', '+') then regexp_matches(text, '^(0[0-9]+([.]0)?|[+][0-9]{8,})$') end) as padded_example,
    coalesce(max(if(has_exponent, cast(split_part(rounded, 'e', 2) as integer) + 1, digits)) filter (not is_ambiguous), 6) as digits,
    greatest(max(places), 0) as places,
    coalesce(max(strlen(split_part(number, '.', 2))) filter (not is_ambiguous and not has_exponent), 0) as written_places
from measured
left join signs using (col)
left join twins using (col)
group by col
    {%- endset -%}
    {%- do return(assay.fetch_many(sql)) -%}
{% endmacro %}
