{#- For each of these deliveries: its counts, its range of days, its commonest fault, and the evidence or the rule that holds it. -#}
{% macro tallies_query(dataset, deliveries, results) -%}
    {%- set is_new = assay.in_batches(deliveries) -%}
with

counts as (

    select
        _delivery as delivery,
        {%- for name, end, unbounded in [('first_day', 'min', '0'), ('last_day', 'max', '9')] %}
        {%- if dataset.day %}
        if(bool_or(_is_valid and {{ dataset.day.sql }} is null), '{{ unbounded }}', cast(cast({{ end }}({{ dataset.day.sql }}) as date) as varchar))
        {%- else %}
        '{{ unbounded }}'
        {%- endif %} as {{ name }},
        {%- endfor %}
        count(*) as rows_read,
        count_if(not _is_valid) as rows_invalid
    from {{ dataset.verdicts }}
    where {{ is_new }}
    group by _delivery

),

faults as (

    select
        _delivery as delivery,
        {{ assay.dialect().join.format('failure_reasons', "' and '") }} as rules,
        count(*) as size,
        min_by(failure_reason, _source_row) as example,
        failure_reasons[1] = 'row_is_data' as is_not_data,
        row_number() over (partition by _delivery, failure_reasons[1] = 'row_is_data' order by count(*) desc, min(_source_row)) as nth
    from {{ dataset.rejections }}
    where {{ is_new }}
    group by _delivery, failure_reasons

),

evidence as (

    select _batch % 1000000 as delivery, *, row_number() over (partition by _batch order by _source_row, finding) as nth
    from {{ dataset.evidence }}
    where {{ is_new }} and finding in ({{ assay.literals(assay.findings().items() | selectattr('1.holds') | map('first')) | join(', ') }})

)

select
    delivery,
    coalesce(rows_read, 0) as rows_read,
    coalesce(rows_invalid, 0) as rows_invalid,
    coalesce(rows_not_data, 0) as rows_not_data,
    first_day, last_day, size, example, rules,
    finding, _source_row, column_name, ' "' || {{ assay.excerpt('spelling') }} || '"' as spelling,
    rule, rule_reason
from counts
full join ({{ assay.first_holds(results) }}) as rule_holds using (delivery)
left join (select delivery, size as rows_not_data from faults where is_not_data) as not_data using (delivery)
left join (select delivery, size, example, rules from faults where nth = 1 and not is_not_data) as commonest using (delivery)
left join (select delivery, finding, _source_row, column_name, spelling from evidence where nth = 1) as first_evidence using (delivery)
{%- endmacro %}


{% macro first_holds(results) -%}
select delivery, min(rule) as rule, min_by(rule_reason, rule) as rule_reason from {{ results }} where holds_file group by delivery
{%- endmacro %}
