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


{% macro boolean_evidence() %}
    {%- set short = "select col, text, n, typed from sorted where strlen(text) <= 5 and (kind = 'word' or kind = 'number' and strlen(text) <= 3)" -%}
    {%- do return(assay.fetch_many(
        'select col, sum(n) as count, count(distinct truth) as truths, count(distinct lower(text[1])) filter (n > typed) as initials from ('
        ~ sample_read(short, sample_column('boolean'), 'truth') ~ ') where truth is not null group by col'
    )) -%}
{% endmacro %}
