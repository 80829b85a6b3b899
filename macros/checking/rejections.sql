{#- The table `rejections_<dataset>`: the text of each invalid arrival, and its faults in words. -#}
{% macro rejections_query(dataset, deliveries) -%}
    {%- set sql = assay.dialect() -%}
    {%- set names = ['_batch', '_delivery', '_source_row'] + ['_shelf'] * sql.pays_for_scans -%}
    {%- set missing, texts, kept = [], [], names + dataset.columns | map(attribute='sql') | list + ['_raw_record'] -%}
    {%- for column in dataset.columns -%}
        {%- do missing.append(column.sql ~ ' is null') -%}
        {%- do texts.append('invalid.' ~ column.sql) -%}
    {%- endfor -%}
with

invalid as (

    select
        {%- for name in names %}
        arrivals.{{ name }},
        {%- endfor %}
        {%- for column in dataset.columns %}
        {{ 'verdicts.' ~ column.sql ~ ', _' ~ column.name ~ '_result' if column.expression else 'arrivals.' ~ column.sql }},
        {%- endfor %}
        _typed,
        _parse_error,
        _raw_record,
        _failure_reasons,
        _warnings,
        _is_missing
    from {{ dataset.arrivals }} as arrivals
    inner join (
        select
            {%- for column in dataset.columns if column.expression %}
            {{ assay.derived_text(column) }} as {{ column.sql }},
            _{{ column.name }}_result,
            {%- endfor %}
            _batch,
            _source_row,
            _failure_reasons,
            _warnings,
            {{ assay.array_of(missing) }} as _is_missing
        from {{ dataset.verdicts }}
        where not _is_valid and {{ assay.in_batches(deliveries) }}
    ) as verdicts on verdicts._source_row = arrivals._source_row and verdicts._batch = arrivals._batch

),

-- Each rule's column, and what it says of a value that is there and can be read.
rules (_rule, _place, _complaint, _note) as (

    values
        {%- for rule in dataset.rules if rule.action != 'warn' %}
        ({{ assay.literals([rule.name, rule.column, rule.complaint.words, ' (' ~ rule.reason ~ ')' if rule.reason else '']) | join(', ') }}),
        {%- endfor %}
        ('row_is_well_formed', 0, '', ''),
        ('row_is_data', 0, '', '')
    union all
    select column_name || ending, place, '', ''
    from (values {% for column in dataset.columns %}('{{ column.name }}', {{ column.number }}){{ ', ' if not loop.last }}{% endfor %}) as declared (column_name, place)
    cross join (values ('_is_readable'), ('_is_unambiguous')) as built_in (ending)

),

faults as (

    select
        invalid.*,
        {{ assay.array_of(assay.literals(dataset.columns | map(attribute='name'))) }}[nullif(_place, 0)] as _column,
        {{ assay.array_of(texts) }}[nullif(_place, 0)] as _spelling,
        case
            {%- for column in dataset.columns if column.expression %}
            when _place = {{ column.number }} and {{ sql.contains.format('_failure_reasons', "'" ~ column.name ~ "_is_readable'") }}
                then {{ assay.derived_complaint(column) }} || {{ assay.quoted_values(column.inputs[:5]) }}
            {%- endfor %}
            when _is_missing[nullif(_place, 0)] then 'is missing'
            when _rule = 'row_is_data' then 'is not data'
            when _rule = 'row_is_well_formed' then _parse_error || ': ' || {{ assay.excerpt('_raw_record', 500) }}
            {%- for rule in dataset.rules if rule.action != 'warn' and rule.complaint.quoted %}
            when _rule = {{ assay.literal(rule.name) }} then _complaint || {{ assay.quoted_values(rule.complaint.quoted) }}
            {%- endfor %}
            else _complaint
        end as _complaint,
        _note
    from invalid
    cross join unnest(_failure_reasons) as broken (_broken)
    inner join rules on _rule = _broken

),

-- Such as: order_total "N/A" is missing
worded as (

    select
        faults.*,
        coalesce(_column, 'the row') || coalesce(' "' || nullif({{ assay.excerpt('_spelling') }}, '') || '" ', ' ')
            || coalesce(spellings.complaint, _complaint) || coalesce(': it is ' || not_data.words, _note) as _words
    from faults
    left join {{ dataset.spellings }} as spellings
        on spellings._batch = faults._batch and spellings.column_name = _column and spellings.spelling = _spelling
        and spellings.is_typed = {{ assay.is_typed_among(dataset.file_columns, '_column') }}
    left join (
        select _batch, _source_row, case finding
            {%- for code, finding in assay.findings().items() if finding.row_is %}
            when '{{ code }}' then '{{ finding.row_is }}'
            {%- endfor %}
        end as words
        from {{ dataset.evidence }}
        where not is_data
    ) as not_data on not_data._batch = faults._batch and not_data._source_row = faults._source_row

)

-- Most rows have one fault, and need no list of words.
{%- set all_words = 'array_agg(_words) filter (where ' ~ sql.size.format('_failure_reasons') ~ ' > 1)' %}
select
    {{ assay.wrapped(kept, ', ', 4) }},
    _failure_reasons as failure_reasons,
    if(count(*) = 1, min(_words), {{ sql.join.format('array_sort(array_distinct(' ~ all_words ~ '))', "'; '") }}) as failure_reason,
    _warnings
from worded
group by {{ assay.wrapped(kept + ['_failure_reasons', '_warnings'], ', ', 4) }}
{%- endmacro %}


{#- Such as: , with amount "20", kind "cheap" -#}
{% macro quoted_values(names) -%}
    {%- for name in names -%}
'{{ ', with ' if loop.first else '", ' }}{{ name }} "' || {{ assay.excerpt('invalid.' ~ assay.identifier(name)) }} || {{ '\'"\'' if loop.last }}
    {%- else -%}
''
    {%- endfor -%}
{%- endmacro %}
