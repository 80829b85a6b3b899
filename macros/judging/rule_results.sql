{#- How each rule fared in the deliveries of this batch, as rows for the ledger. -#}
{% macro rule_result_rows(dataset, judged, batch) -%}
    {%- set scopes, rules = ['true'], [] -%}
    {%- for rule in dataset.rules -%}
        {%- set scope = rule.where or 'true' -%}
        {%- do scopes.append(scope) if scope not in scopes -%}
        {%- set threshold = rule.threshold or '1.0' -%}
        {%- set holds = rule.action == 'hold' or (rule.action == 'reject' and rule.threshold is not none) -%}
        {%- do rules.append('(' ~ [
            assay.literal(rule.name), scopes.index(scope) + 1, threshold, assay.literal(holds), assay.literal(rule.since or ''),
        ] | join(', ') ~ ')') -%}
    {%- endfor -%}
    {%- set counts = [] -%}
    {%- for scope in scopes -%}
        {%- do counts.append('count(*)' if loop.first else 'count_if(' ~ scope ~ ')') -%}
    {%- endfor -%}
with deliveries as (

    select
        sequence as _id,
        delivery_id as _delivery_id,
        source_file as _source_file,
        cast(landed_at as timestamp) as _landed_at,
        landed_at as _landed_at_text,
        rows_read as _rows_read
    from {{ dataset.manifests }}
    where {{ assay.among('sequence', judged) }}

),

rules (rule, scope, threshold, can_hold, since) as (

    values
        {{ rules | join(',\n        ') }}

),

-- The number of rows that each distinct `where` covers, the first being none.
scopes as (

    select _delivery, {{ assay.array_of(counts) }} as sizes
    from {{ dataset.checked }} as checked
    {%- if scopes | length > 1 %}
    inner join deliveries on deliveries._id = checked._delivery
    {%- endif %}
    where _batch = {{ batch }} and (_is_valid or _failure_reasons[1] <> 'row_is_well_formed')
    group by _delivery

),

failures as (

    select
        _delivery,
        rule,
        count(*) as rows_failed,
        min(_source_row) as first_row,
        min_by(_failure_reason, _source_row) as first_reason
    from (
        select _delivery, _source_row, _failure_reason, _failure_reasons as names
        from {{ dataset.checked }}
        where _batch = {{ batch }} and not _is_valid
        {%- if dataset.rules | selectattr('action', '==', 'warn') | first %}
        union all
        select _delivery, _source_row, null, _warnings
        from {{ dataset.checked }}
        where _batch = {{ batch }} and _warnings is not null
        {%- endif %}
    ) as faulty
    cross join unnest(names) as broken (rule)
    group by _delivery, rule

),

declared as (

    select _id as _delivery, _rows_read, rule, scope, threshold, can_hold
    from deliveries
    inner join rules on deliveries._landed_at_text >= rules.since

),

-- The checks on form and spelling are not declared, and get a row only where they fail.
measured as (

    select
        coalesce(declared._delivery, failures._delivery) as delivery,
        coalesce(declared.rule, failures.rule) as rule,
        coalesce(sizes[coalesce(scope, 1)], 0) + if(failures.rule = 'row_is_well_formed', rows_failed, 0) as rows_checked,
        coalesce(rows_failed, 0) as rows_failed,
        coalesce(threshold, 1) as threshold,
        coalesce(can_hold, failures.rule like '%\_is\_unambiguous' escape '\') as can_hold,
        coalesce(_rows_read > 0 and sizes is null, false) as is_unevaluated,
        first_row,
        first_reason
    from declared
    full join failures on failures._delivery = declared._delivery and failures.rule = declared.rule
    left join scopes on scopes._delivery = coalesce(declared._delivery, failures._delivery)

),

judged as (

    select *, rows_checked - rows_failed < threshold * rows_checked as has_failed
    from measured

)

{{ assay.ledger_select({
    'kind': "'rule'",
    'delivery': 'delivery',
    'rule': 'rule',
    'outcome': "if(has_failed or is_unevaluated, 'Failed', 'Passed')",
    'rows_checked': 'rows_checked',
    'rows_failed': 'rows_failed',
    'metric': 'cast(rows_checked - rows_failed as double) / nullif(rows_checked, 0)',
    'status': "if(has_failed and can_hold, 'held', null)",
    'reason': "if(is_unevaluated, 'no row is well formed', cast(rows_failed as varchar) || ' of ' || cast(rows_checked as varchar) || ' rows failed, first at row '"
        ~ " || cast(first_row as varchar) || coalesce(': ' || first_reason, ''))",
}) }}
from judged
{%- endmacro %}
