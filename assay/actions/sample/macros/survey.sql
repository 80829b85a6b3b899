{#-
    What each column of a loose file could be. The patterns here only spare the slow steps from text
    that cannot be a number or a date: the package's macros/values decides what is one.
-#}

{#- Lists of evidence about `cells`, each with at most one object for a column. `blanks` is a pattern for words that may mean missing. -#}
{% macro survey_sample(file, blanks, zones) %}
    {%- set sorted = 'from (' ~ sorted_cells(blanks) ~ ')' -%}
    {%- do adapter.execute('create or replace temporary table sorted as ' ~ sorted ~ ' where not is_text') -%}
    {#- Plain text, which may be millions of ids, is evidence only in a column that is mostly something else. -#}
    {%- set mixed = assay.fetch('select col from sorted group by col having sum(n) * 2 > (select sum(n) from cells where col = 0)') -%}
    {%- do adapter.execute('insert into sorted ' ~ sorted ~ " where is_text and spelling >= 'A' and col in ("
        ~ mixed | join(', ', 'col') ~ ')') if mixed -%}
    {%- do return({
        'texts': assay.fetch_many(text_evidence()),
        'numbers': number_evidence(),
        'times': time_evidence(zones),
        'booleans': boolean_evidence(),
    }) -%}
{% endmacro %}


{#- The table `cells`: each column's distinct texts, with `n` rows for each, of which the format `typed` some. -#}
{% macro sample_cells(file, is_data) %}
    {%- set records = '(from ' ~ sample_records(file) ~ ' where ' ~ is_data ~ ')' -%}
    {%- do adapter.execute('create or replace temporary table cells (col integer, text varchar, n bigint, typed bigint)') -%}
    {%- for name in file.names -%}
        {%- set sql -%}
insert into cells
with tidied as materialized (
    select {{ assay.unwrapped('trim_text') }} as text, text is distinct from raw as is_changed, n, typed
    from (
        select *, {{ assay.tidy_text('raw') }} as trim_text
        from (select "{{ name }}" as raw, count(*) as n, count_if(strpos(_typed, ',{{ name }},') > 0) as typed from {{ records }} group by 1)
    )
),
-- "a " and "a" are one text. Few change, so only those are grouped again.
changed as (select text from tidied where is_changed)
select {{ loop.index0 }}, text, n, typed from tidied anti join changed using (text)
union all
select {{ loop.index0 }}, text, sum(n), sum(typed) from tidied semi join changed using (text) group by text
        {%- endset -%}
        {%- do adapter.execute(sql) -%}
    {%- endfor -%}
{% endmacro %}


{#- A column as its YAML would declare it. -#}
{% macro sample_column(data_type, settings={}) %}
    {%- set declared = {'name': 'text', 'data_type': data_type, 'meta': {'assay': settings}} -%}
    {%- do return(assay.described_columns('the sample', {'name': 'sample', 'columns': {'text': declared}}, {})[0]) -%}
{% endmacro %}


{% macro sample_is_plain(data_type) %}
    {%- set column = sample_column(data_type) -%}
    {%- do return(assay[column.family ~ '_is_plain'](column, 'text')) -%}
{% endmacro %}


{#-
    The rows of `source`, with their `text` read as `<name>`, and with `<name>_outcome`: for an odd
    spelling its plain one, or an underscore and its problem.
-#}
{% macro sample_read(source, column, name) -%}
select * from (
    with sampled as ({{ source }}),
    odd as (select distinct 0 as _batch, ';' as _separator, 'text' as column_name, text as spelling from sampled where {{ assay.is_odd(column, 'text') }}),
    {{ assay.spelling_steps([column], 'odd') }}
    select
        sampled.*,
        coalesce('_' || problem, nullif(plain, '')) as {{ name }}_outcome,
        {{ assay[column.family ~ '_cast'](column, "nullif(coalesce(plain, sampled.text), '')") }} as {{ name }}
    from sampled
    left join (select spelling, plain, problem from spellings) on spelling = sampled.text
)
{%- endmacro %}


{#- Plain spellings are settled here, and the rest marked for the steps that could read them. -#}
{% macro sorted_cells(blanks) -%}
    {%- set filler = '(?:[^\\pL/:]|' ~ assay.currency_pattern() ~ ')*' -%}
    {%- set months = assay.month_names() | map('truncate', 3, true, '', 0) | join('|') -%}
    {%- set number = sample_column('double') -%}
    {%- set side = '(?:' ~ assay.sides(number).all | join('|') ~ ')' -%}
    {%- set patterns = {
        'sided': '(?i)^(?:' ~ side ~ '[^a-z].*[.,][0-9]{2}.*|.*[^a-z]' ~ side ~ '[.]?[)]?)$',
        'number': '^' ~ filler ~ '(?:[0-9.][eE][-+]?[0-9]' ~ filler ~ ')?$',
        'time': '(?i)^(?:[a-z]{3,9}[., ]+)?(?:[0-9]{8}(?:$|[ t])|[0-9]{4}[年년]|(?:[0-9]{1,4}[a-z]{0,2}[-./, ]*)?(?:' ~ months
            ~ ')[a-z]*[-./, ]*[0-9]|[0-9]{1,4}[a-z]{0,2}[-./, ]+[0-9]{1,2}[a-z]{0,2}[-./, ]+[0-9])',
    } -%}
with

narrowed as (

    select col, text as spelling, if(strlen(spelling) = length(spelling), spelling, {{ assay.narrowed(number, 'spelling') }}) as text, n, typed
    from cells

),

kinds as (

    select
        *,
        -- It starts with a letter and has a digit, and cannot be a number or a time.
        if(text >= 'A', not {{ assay.matches('text', '^[^0-9]*$|(?:' ~ patterns.values() | join(')|(?:') ~ ')') }}, false) as is_text,
        case
            when text is null then 'empty'
            when is_text then 'text'
            when not regexp_matches(text, '[0-9]') then if(
                strlen(text) < 60 and (lower(text) in ({{ assay.literals(assay.usual_null_words()) | join(', ') }}) or {{ assay.matches('text', blanks) }}),
                'blank', 'word'
            )
            -- No plain spelling starts with a letter.
            when text >= 'A' then 'other'
            when {{ sample_is_plain('double') }} then 'number'
            when {{ sample_is_plain('date') }} then 'date'
            when {{ sample_is_plain('timestamp') }} then 'timestamp'
            else 'other'
        end as kind
    from narrowed

),

-- A word for debit or credit is set apart from its amount.
parted as (

    select
        *,
        case when kind = 'other' and {{ assay.matches('text', patterns.sided) }}
            then {{ assay.side_and_amount(number, 'text') }} end as parts
    from kinds

),

sided as (

    select *, case when word <> '' then if({{ assay.is_surely_a_side('word', 'text') }}, word, null) end as side_word
    from (select *, rtrim(lower(split_part(parts, '|', 1)), '.') as word from parted)

)

select
    * exclude (parts, word),
    case when kind = 'other' then {{ assay.matches('coalesce(amount, text)', patterns.number) }} end as may_be_number,
    case
        when kind = 'number' then strlen(text) = 8 and text[:2] in ('19', '20')
        when kind = 'other' then {{ assay.matches('text', patterns.time) }}
    end as may_be_time
from (select *, case when side_word is not null then trim(substr(parts, strpos(parts, '|') + 1)) end as amount from sided)
{%- endmacro %}


{#- A code is such as C536379, 85123A or 02134-1001, and not 12kg. -#}
{% macro text_evidence() -%}
    {%- set code = '^(?:[A-Za-z]+[-_/. ]?[0-9][-\\w/]*|[0-9]+[-_/ ]?[A-Z][-A-Z0-9_/]*|[0-9]+[a-f]|[0-9]{3,}-[0-9]{3,}[-0-9]*)$' -%}
select
    col,
    coalesce(sum(n) filter (kind = 'empty'), 0) as empty,
    coalesce(list({
        'text': spelling, 'n': n, 'is_usual': lower(spelling) in ({{ assay.literals(assay.usual_null_words()) | join(', ') }})
    }) filter (kind = 'blank'), []) as blanks,
    count(*) filter (kind = 'word') as words,
    coalesce(sum(n) filter (kind = 'word'), 0) as word_rows,
    count(*) filter (case when is_text or kind = 'other' and not may_be_time and (not may_be_number or contains(text, '-'))
        then {{ assay.matches('text', code) }} end) > 0 as has_codes,
    any_value("distinct") as "distinct",
    any_value(commonest) as commonest
from (
    select col, count(text) as "distinct", coalesce(min_by({'text': text, 'n': n}, (-n, text), 12) filter (text is not null), []) as commonest
    from cells
    group by col
)
left join (from sorted where kind in ('empty', 'blank', 'word', 'text', 'other')) using (col)
group by col
{%- endmacro %}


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


{#- Times that differ only in their minutes or seconds read alike, so one stands for them all. `zones` are those to offer for a zone's name. -#}
{% macro time_evidence(zones) %}
    {%- set orders = ['dmy', 'mdy', 'ymd'] -%}
    {%- set zone_name = assay.literal('(?i)(:[0-9]{2}(?: *[ap][.]?m[.]?)?) *[(]?(' ~ assay.zone_name_pattern() ~ ')[)]?$') -%}
    {%- set alike -%}
create or replace temporary table moments as
select
    col,
    regexp_replace(alike, {{ zone_name }}, '\1') as text,
    nullif(nullif(lower(regexp_extract(alike, {{ zone_name }}, 2)), ''), 'gmt') as zone_name,
    n,
    example
from (
    select col, regexp_replace(text, ':(0[1-9]|[1-5][0-9])([.,][0-9]+)?', ':01', 'g') as alike, sum(n) as n, min(text) as example
    from sorted
    where may_be_time
    group by 1, 2
)
    {%- endset -%}
    {%- do adapter.execute(alike) -%}
    {%- set read = {'sql': 'from moments'} -%}
    {%- set has_work = assay.fetch('from moments limit 1') -%}
    {%- for order in ['unordered'] + orders -%}
        {%- set column = sample_column('timestamp', {} if loop.first else {'date_order': order}) -%}
        {%- do read.update(sql=sample_read(read.sql, column, order) if has_work
            else 'select *, null::timestamp as ' ~ order ~ ' from (' ~ read.sql ~ ')') -%}
    {%- endfor -%}
    {%- set sql -%}
select
    col,
    sum(n) as count,
    coalesce(sum(n) filter (unordered is not null), 0) as unordered,
    bool_or(has_time) as has_time,
    coalesce(list(distinct zone_name) filter (zone_name is not null), []) as zone_names,
    min(example) filter (zone_name is not null) as zone_example,
    col in (
        -- A timestamp drops what is below a millisecond.
        select col
        from sorted
        where may_be_time and n > typed and regexp_matches(text, ':[0-9]{2}[.,][0-9]{3}')
        group by col, regexp_replace(text, '(:[0-9]{2}[.,][0-9]{3})[0-9]*', '\1')
        having count(distinct rtrim(regexp_extract(text, ':[0-9]{2}[.,][0-9]{3}([0-9]*)', 1), '0')) > 1
    ) as has_close_values,
    {
        {%- for order in orders %}
        '{{ order }}': coalesce(sum(n) filter ({{ order }} is not null), 0),
        {%- endfor %}
    } as by_order,
    -- For each two orders, a text that they read differently, and how each reads it.
    {
        {%- for one in orders %}
        {%- for other in orders if other != one %}
        '{{ one }} {{ other }}': min([example, cast(cast({{ one }} as date) as varchar)])
            filter ({{ one }} is not null and {{ one }} is distinct from {{ other }}),
        {%- endfor %}
        {%- endfor %}
    } as differences,
    coalesce(sum(n) filter (dmy is null and mdy is not null), 0) as only_mdy,
    coalesce(sum(n) filter (mdy is null and dmy is not null), 0) as only_dmy,
    min(example) filter (mdy is null and dmy is not null) as dmy_example,
    min(example) filter (dmy is null and mdy is not null) as mdy_example
from (
    select col, n, example, zone_name, contains(text, ':') as has_time, unordered, {{ orders | join(', ') }}
    from ({{ read.sql }})
    where coalesce(unordered, {{ orders | join(', ') }}) is not null
    union all
    select col, sum(n), null, null, kind = 'timestamp'{{ ", timestamp '2000-01-01'" * 4 }}
    from sorted
    where kind in ('date', 'timestamp')
    group by col, kind
)
group by col
    {%- endset -%}
    {%- set found = assay.fetch_many(sql) -%}
    {%- for column in found if column.zone_names -%}
        {%- for zone in zones if not column.zone_names | reject('in', assay.zone_names(zone, 2020) | map('first') | list) | first -%}
            {%- do column.setdefault('zones', []).append(zone) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return(found) -%}
{% endmacro %}


{% macro boolean_evidence() %}
    {%- set short = "select col, text, n, typed from sorted where strlen(text) <= 5 and (kind = 'word' or kind = 'number' and strlen(text) <= 3)" -%}
    {%- do return(assay.fetch_many(
        'select col, sum(n) as count, count(distinct truth) as truths, count(distinct lower(text[1])) filter (n > typed) as initials from ('
        ~ sample_read(short, sample_column('boolean'), 'truth') ~ ') where truth is not null group by col'
    )) -%}
{% endmacro %}
