{#-
    What a profile needs of a dataset, as JSON. dbt renders this in the user's project, where it cannot define macros.

    `readings` has, by text column, a table of how many rows read as each type, by the steps that a build uses.
    A date that only needs `date_order` counts. The patterns just spare those slow steps from text that has no chance.
-#}
{%- set dataset = assay.dataset(arguments.name) -%}
{%- set names = assay.month_names() + 'mon tue wed thu fri sat sun'.split() -%}
{%- set words = '(?:' ~ names | map('truncate', 3, true, '', 0) | join('|') ~ ')[a-z]*|st|nd|rd|th|at|[ap][.]?m|[tz]|utc|gmt' -%}
{%- set time = '(?:[^\\p{L}]|' ~ words ~ ')+' -%}
{%- set truth = '[^\\p{L}0-9]*(?:[tfyn][a-z]{0,4}|[01](?:[.]0)?)[^\\p{L}0-9]*' -%}
{%- set lone_number = '^[^\\p{L}0-9]*(?:[0-9]{1,7}|[0-9]{9,})?(?:[.,][0-9]+)?$' -%}
{%- set wholly = '(?i)^(?:{})$' -%}

{%- set types, currencies, readings = {}, {}, {} -%}
{%- for column in (dataset.file_columns if arguments.raw else dataset.columns) -%}
    {%- do types.update({column.name: 'varchar' if arguments.raw else column.type}) -%}
    {%- do currencies.setdefault(column.get('currency'), []).append(column.name) if types[column.name] == 'varchar' -%}
{%- endfor -%}

{%- for currency, text_columns in currencies.items() -%}
    {%- set number = '(?:[^\\p{L}/:]|[0-9.,]e' ~ ('|' ~ assay.regex_for(currency) if currency else '') ~ ')+' -%}
    {%- set amounts = {'decimal_mark': '.', 'currency': currency} if currency else {'decimal_mark': '.'} -%}
    {%- set declared, screens = {}, {} -%}
    {%- for name, type, settings, pattern, also in [
        ('as_double', 'double', amounts, number, ''),
        ('as_long', 'decimal(38, 9)', amounts, number, ' and length(v) > 15'),
        ('as_time', 'timestamp', {}, time, ' and not ' ~ assay.matches('v', lone_number)),
        ('as_truth', 'boolean', {}, truth, ''),
    ] -%}
        {%- do declared.update({name: {'name': name, 'data_type': type, 'meta': {'assay': settings}}}) -%}
        {%- do screens.update({name: assay.matches('v', wholly.format(pattern)) ~ also}) -%}
    {%- endfor -%}
    {%- set columns = assay.described_columns('the profile', {'name': 'profile', 'columns': declared}, {}) -%}
    {%- set tallied -%}
(
    with tried as (
        select
            col as _batch, ',' as _separator, v, n, column_name,
            if({% call(column) assay.by_column(columns) %}{{ assay.is_odd(column, 'v') }}{% endcall %}, v, null) as spelling
        from counts
        cross join (values ('{{ screens | join("'), ('") }}')) as readings (column_name)
        where {{ assay.matches('v', wholly.format([number, time, truth] | join('|'))) }}
            and {% call(column) assay.by_column(columns) %}{{ screens[column.name] }}{% endcall %}
    ),
    {{ assay.spelling_steps(columns, 'tried') }},
    {#- DuckDB would otherwise fold every step into the aggregates, and take ten seconds to plan that. #}
    texts as {{ 'materialized ' if target.type == 'duckdb' }}(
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
    {%- do readings.update({}.fromkeys(text_columns, tallied)) -%}
{%- endfor -%}

{{ tojson({'source': (dataset.bronze if arguments.raw else dataset.silver).identifier, 'types': types, 'readings': readings}) }}
