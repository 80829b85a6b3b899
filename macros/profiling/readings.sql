{#-
    How many rows of each text column read as each type, by the macros that a build uses. A date that only
    needs `date_order` counts. The patterns just spare those slow macros from text that has no chance.
-#}
{% macro reading_facts(currency) -%}
    {%- set names = assay.month_names() + 'mon tue wed thu fri sat sun'.split() -%}
    {%- set words = '(?:' ~ names | map('truncate', 3, true, '', 0) | join('|') ~ ')[a-z]*|st|nd|rd|th|at|[ap][.]?m|[tz]|utc|gmt' -%}
    {%- set number = '(?:[^\\p{L}/:]|[0-9.,]e' ~ ('|' ~ assay.regex_for(currency) if currency else '') ~ ')+' -%}
    {%- set time = '(?:[^\\p{L}]|' ~ words ~ ')+' -%}
    {%- set truth = '[^\\p{L}0-9]*(?:[tfyn][a-z]{0,4}|[01](?:[.]0)?)[^\\p{L}0-9]*' -%}
    {%- set lone_number = '^[^\\p{L}0-9]*(?:[0-9]{1,7}|[0-9]{9,})?(?:[.,][0-9]+)?$' -%}
    {%- set money = {'currency': currency} if currency else {} -%}
    {%- set readings = [
        ('as_double', 'double', money, assay.is_wholly(number)),
        ('as_long', 'decimal(38, 9)', money, 'length(v) > 15 and ' ~ assay.is_wholly(number)),
        ('as_time', 'timestamp', {}, assay.is_wholly(time) ~ ' and not ' ~ assay.matches('v', lone_number)),
        ('as_truth', 'boolean', {}, assay.is_wholly(truth)),
    ] -%}
    {%- set declared, screens = {}, {} -%}
    {%- for name, type, settings, screen in readings -%}
        {%- do declared.update({name: {'name': name, 'data_type': type, 'meta': {'assay': settings}}}) -%}
        {%- do screens.update({name: screen}) -%}
    {%- endfor -%}
    {%- set columns = assay.loose_dataset(declared).columns -%}
    {%- set tallied -%}
(
    with tried as (
        select
            col as _batch, ',' as _separator, v, n, column_name,
            if({% call(column) assay.by_column(columns) %}{{ assay.is_odd(column, 'v') }}{% endcall %}, v, null) as spelling
        from counts
        cross join (values ('{{ screens | join("'), ('") }}')) as readings (column_name)
        where {{ assay.is_wholly([number, time, truth] | join('|')) }}
            and {% call(column) assay.by_column(columns) %}{{ screens[column.name] }}{% endcall %}
    ),
    {{ assay.spelling_steps(columns, 'tried') }},
    texts as (
        select _batch as col, v, n, column_name, problem, nullif(if(spelling is null, v, plain), '') as text from spellings
    )
    select col, sum(if(is_whole, n, 0)) as integers, sum(if(is_number, n, 0)) as numbers, sum(if(is_time, n, 0)) as times, sum(if(is_truth, n, 0)) as truths
    from (
        select
            col,
            n,
            bool_or(case column_name
                when 'as_double' then try_cast(text as double) % 1 = 0 when 'as_long' then try_cast(text as decimal(38, 9)) % 1 = 0
            end) as is_whole,
            bool_or(column_name in ('as_double', 'as_long') and text is not null) as is_number,
            bool_or(column_name = 'as_time' and (text is not null or problem = 'ambiguous')) as is_time,
            bool_or(column_name = 'as_truth' and text is not null) as is_truth
        from texts
        group by col, v, n
    ) as by_text
    group by col
) as tallied
    {%- endset -%}
{{ assay.named_facts(tallied, {'as_integer': 'integers', 'as_number': 'numbers', 'as_date': 'times', 'as_boolean': 'truths'}, {}) }}
{%- endmacro %}


{% macro is_wholly(pattern) %}
    {%- do return(assay.matches('v', '(?i)^(?:' ~ pattern ~ ')$')) -%}
{% endmacro %}


{#- As much of a dataset as `typed_steps` needs, from columns as YAML would declare them. -#}
{% macro loose_dataset(declared) %}
    {%- set columns = [] -%}
    {%- for column in assay.described_columns('the profile', {'name': 'profile', 'columns': declared}, {}) -%}
        {%- do columns.append(dict(column, decimal_mark=column.get('decimal_mark') or '.')) -%}
    {%- endfor -%}
    {%- do return({'columns': columns, 'file_columns': columns, 'own_sql': '', 'arrivals': 'file_text', 'spellings': 'file_spellings',
        'evidence': '(select 0 as _batch, 0 as _source_row, true as is_data)'}) -%}
{% endmacro %}
