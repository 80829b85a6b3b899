{#- The table `rejections_<dataset>`: the text of each invalid arrival, and its faults in words. -#}
{% macro rejections_query(dataset, deliveries) -%}
    {%- set sql = assay.dialect() -%}
    {%- set missing, texts = [], [] -%}
    {%- for column in dataset.columns -%}
        {%- do missing.append(column.sql ~ ' is null') -%}
        {%- do texts.append('invalid.' ~ column.sql) -%}
    {%- endfor -%}
with

invalid as (

    select
        arrivals._batch,
        arrivals._delivery,
        arrivals._source_row,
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
    ) as verdicts on verdicts._batch = arrivals._batch and verdicts._source_row = arrivals._source_row

),

-- Each rule's column, and what it says of a value that is there and can be read.
rules (rule, place, complaint, note) as (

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
        invalid._batch,
        invalid._source_row,
        {{ assay.array_of(assay.literals(dataset.columns | map(attribute='name'))) }}[nullif(rules.place, 0)] as column_name,
        {{ assay.array_of(texts) }}[nullif(rules.place, 0)] as spelling,
        _typed,
        _is_missing[nullif(rules.place, 0)] as is_missing,
        case rules.rule
            when 'row_is_data' then 'is not data'
            when 'row_is_well_formed' then _parse_error || ': ' || {{ assay.excerpt('_raw_record', 500) }}
            {%- for rule in dataset.rules if rule.action != 'warn' and rule.complaint.quoted %}
            when {{ assay.literal(rule.name) }} then rules.complaint || {{ assay.quoted_values(rule.complaint.quoted) }}
            {%- endfor %}
            else rules.complaint
        end as complaint,
        {%- for column in dataset.columns if column.expression %}
        {{ 'case' if loop.first }}
            when rules.place = {{ column.number }} and {{ sql.contains.format('_failure_reasons', "'" ~ column.name ~ "_is_readable'") }}
                then {{ assay.derived_complaint(column) }} || {{ assay.quoted_values(column.inputs[:5]) }}
        {{ 'end as derived_complaint,' if loop.last }}
        {%- else %}
        cast(null as varchar) as derived_complaint,
        {%- endfor %}
        rules.note
    from invalid
    cross join unnest(_failure_reasons) as broken (_rule)
    inner join rules on rules.rule = broken._rule

),

-- Such as: order_total "N/A" is missing
worded as (

    select
        faults._batch,
        faults._source_row,
        coalesce(faults.column_name, 'the row') || coalesce(' "' || nullif({{ assay.excerpt('faults.spelling') }}, '') || '" ', ' ')
            || coalesce(spellings.complaint, derived_complaint, if(is_missing, 'is missing', faults.complaint))
            || coalesce(': it is ' || not_data.words, note) as words
    from faults
    left join {{ dataset.spellings }} as spellings
        on spellings._batch = faults._batch and spellings.column_name = faults.column_name and spellings.spelling = faults.spelling
        and spellings.is_typed = {{ assay.is_typed_among(dataset.file_columns, 'faults.column_name') }}
    left join (
        select _batch, _source_row, case finding
            {%- for code, finding in assay.findings().items() if finding.row_is %}
            when '{{ code }}' then '{{ finding.row_is }}'
            {%- endfor %}
        end as words
        from {{ dataset.evidence }}
        where not is_data
    ) as not_data on not_data._batch = faults._batch and not_data._source_row = faults._source_row

),

reasons as (

    select
        _batch,
        _source_row,
        if(count(*) = 1, min(words), {{ sql.join.format('array_sort(array_distinct(array_agg(words)))', "'; '") }}) as failure_reason
    from worded
    group by _batch, _source_row

)

select
    {{ assay.wrapped(['_batch', '_delivery', '_source_row'] + texts, ', ', 4) }},
    _raw_record,
    _failure_reasons as failure_reasons,
    reasons.failure_reason,
    _warnings
from invalid
inner join reasons using (_batch, _source_row)
{%- endmacro %}


{#- Such as: , with amount "20", kind "cheap" -#}
{% macro quoted_values(names) -%}
    {%- for name in names -%}
'{{ ', with ' if loop.first else '", ' }}{{ name }} "' || {{ assay.excerpt('invalid.' ~ assay.identifier(name)) }} || {{ '\'"\'' if loop.last }}
    {%- else -%}
''
    {%- endfor -%}
{%- endmacro %}
