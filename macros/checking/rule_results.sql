{#-
    How each row rule fared in these deliveries, as rows for the ledger. A rule with measures gets only
    its last `part` measured here, and its outcome from outcomes.sql.
-#}
{% macro rule_results_query(dataset, deliveries) -%}
    {%- set scopes, rules, inputs = ['true'], [], [] -%}
    {%- for rule in dataset.rules -%}
        {%- set scope = rule.where or 'true' -%}
        {%- do scopes.append(scope) if scope not in scopes -%}
        {%- do rules.append('(' ~ [
            assay.literal(rule.name), scopes.index(scope) + 1, rule.threshold if rule.threshold is string else '1.0',
            assay.literal(rule.holds), assay.literal(rule.holds or rule.threshold is not none), assay.literal(rule.since or ''),
            rule.measures | length, assay.literal(rule.needs_rows is true), assay.literal(',' ~ rule.inputs | join(',') ~ ',' if rule.inputs else ''),
            assay.literal(' (' ~ rule.reason ~ ')' if rule.reason and rule.action == 'warn' and not rule.measures else ''),
        ] | join(', ') ~ ')') -%}
    {%- endfor -%}
    {%- set counts = [] -%}
    {%- for scope in scopes -%}
        {%- do counts.append('count(*)' if loop.first else 'count_if(' ~ scope ~ ')') -%}
    {%- endfor -%}
    {%- set sql, is_new = assay.dialect(), assay.in_batches(deliveries) -%}
with {{ assay.lookup_steps(dataset.rules) }}
deliveries as (

    {{ assay.delivery_facts(dataset, deliveries) | indent(4) }}

),

-- `inputs` are the columns that a rule reads, if it needs their values and not their text.
rules (rule, scope, threshold, can_hold, is_a_share, since, part, needs_rows, inputs, note) as (

    values
        {{ rules | join(',\n        ') or "('', 1, 1.0, false, false, '9', 0, false, '', '')" }}

),

-- The number of rows that each distinct `where` covers, the first being none.
scopes as (

    select _delivery, {{ assay.array_of(counts) }} as sizes
    from {{ assay.data_rows(dataset, deliveries, 'inner join deliveries on _id = _delivery' if scopes | length > 1) }}
    group by _delivery

),

-- Rows that break the same rules are counted together.
faulty as (

    select
        _delivery,
        failure_reasons,
        warnings,
        count(*) as size,
        min(_source_row) as first_row,
        min_by(failure_reason, _source_row) as first_reason
    from (
        select _delivery, _source_row, failure_reason, failure_reasons, _warnings as warnings
        from {{ dataset.rejections }}
        where {{ is_new }} and failure_reasons[1] <> 'row_is_data'
        {%- if dataset.rules | selectattr('action', '==', 'warn') | first %}
        union all
        select _delivery, _source_row, null, array[], _warnings
        from {{ dataset.verdicts }}
        where {{ is_new }} and _is_valid and _warnings is not null
        {%- endif %}
    ) as faulty_rows
    group by _delivery, failure_reasons, warnings

),

-- A rule says nothing true of a value that could not be read, so that row is not its failure.
blamed as (

    select
        _delivery,
        name as rule,
        size,
        first_row,
        if({{ sql.contains.format('failure_reasons', 'name') }}, first_reason, null) as first_reason,
        is_a_share,
        coalesce({{ sql.size.format(sql.filter.format('failure_reasons', sql['lambda'].format('fault') ~ " strpos(inputs, ',' || "
            ~ "regexp_extract(fault, '^(.*)_is_(readable|unambiguous)$', 1) || ',') > 0")) }} > 0, false) as is_unread
    from faulty
    cross join unnest(failure_reasons || coalesce(warnings, array[])) as broken (name)
    left join rules on rules.rule = broken.name

),

-- A row that could not be read still counts against a threshold or a hold.
failures as (

    select
        _delivery,
        rule,
        sum(if(is_unread, 0, size)) as rows_failed,
        sum(size) as rows_short,
        min(first_row) as first_row,
        min_by(coalesce(': ' || first_reason, ''), first_row) as first_reason
    from blamed
    where is_a_share or not is_unread
    group by _delivery, rule

),

declared as (

    select _id as _delivery, _rows_read, rule, scope, threshold, can_hold, part, needs_rows, note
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
        coalesce(rows_short, 0) as rows_short,
        coalesce(threshold, 1) as threshold,
        coalesce(can_hold, failures.rule like '%\_is\_unambiguous' escape '\') as can_hold,
        coalesce((_rows_read > 0 or needs_rows) and sizes is null, false) as is_unevaluated,
        coalesce(part, 0) as part,
        coalesce(note, '') as note,
        _rows_read,
        first_row,
        first_reason
    from declared
    full join failures on failures._delivery = declared._delivery and failures.rule = declared.rule
    left join scopes on scopes._delivery = coalesce(declared._delivery, failures._delivery)

),

judged as (

    select *, rows_checked - rows_short < threshold * rows_checked as has_failed
    from measured

)

{{ assay.result_select({
    'kind': "if(part = 0, 'rule', 'measure')",
    'delivery': 'delivery',
    'rule': 'rule',
    'part': 'nullif(part, 0)',
    'outcome': "case when is_unevaluated then 'Failed' when rows_checked = 0 then 'Passed' when part = 0 then if(has_failed, 'Failed', 'Passed') end",
    'rows_checked': 'rows_checked',
    'rows_failed': 'rows_failed',
    'metric': 'cast(rows_checked - rows_short as double) / nullif(rows_checked, 0)',
    'holds_file': 'has_failed and can_hold and part = 0',
    'rule_reason': "if(is_unevaluated, if(_rows_read = 0, 'the file has no rows', 'no row is well formed'),"
        ~ " cast(rows_short as varchar) || ' of ' || cast(rows_checked as varchar) || ' rows failed, first at row '"
        ~ " || cast(first_row as varchar) || first_reason || note)",
}) }}
from judged
{%- endmacro %}
