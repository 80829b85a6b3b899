{#- The outcomes of the measured rules, from their stored metrics. No row of data is read. -#}

{% macro deepest_history(dataset) %}
    {%- set depths = [0] -%}
    {%- for measure in dataset.measured | map(attribute='measures') | sum(start=[]) -%}
        {%- do depths.append(assay.history_depth(measure)) -%}
    {%- endfor -%}
    {%- do return(depths | max) -%}
{% endmacro %}


{#- The rules as rows of VALUES, and the SQL of their dynamic bounds. A measure's `series` numbers it within the dataset. -#}
{% macro outcome_tables(dataset) %}
    {%- set tables = {'rules': [], 'measures': [], 'limits': [], 'past': [], 'bounds': [], 'widths': [], 'recalled': []} -%}
    {%- for rule in dataset.measured -%}
        {%- do tables.rules.append([rule.name, rule.holds, rule.action != 'record', ' (' ~ rule.reason ~ ')' if rule.reason else '']) -%}
        {%- for measure in rule.measures -%}
            {%- set series = tables.measures | length + 1 -%}
            {%- do tables.measures.append([
                rule.name, loop.index, series, measure.words, measure.wanted, measure.is_test is true, measure.width is not none,
                not rule.outcome or measure.source == 'verdicts',
            ]) -%}
            {%- do tables.widths.append((series, measure.width)) if measure.width -%}
            {%- do tables.recalled.append(series) if assay.history_depth(measure) -%}
            {%- for limit in measure.limits -%}
                {%- set figures = [] -%}
                {%- for figure in limit.past or [] -%}
                    {%- do tables.past.append(figure) if figure not in tables.past -%}
                    {%- do figures.append('coalesce(past_' ~ (tables.past.index(figure) + 1) ~ ', 0)') -%}
                {%- endfor -%}
                {%- do tables.bounds.append(limit.sql.format(*figures)) if limit.sql -%}
                {%- do tables.limits.append([
                    series, limit.operator, limit.is_choice, limit.number or '', tables.bounds | length if limit.sql else 0,
                ]) -%}
            {%- endfor -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- for name in ['rules', 'measures', 'limits'] -%}
        {%- set rows = [] -%}
        {%- for row in tables[name] or [[0, '=', false, '', 0]] -%}
            {%- do rows.append('(' ~ assay.literals(row) | join(', ') ~ ')') -%}
        {%- endfor -%}
        {%- do tables.update({name: 'values\n        ' ~ rows | join(',\n        ')}) -%}
    {%- endfor -%}
    {%- do return(tables) -%}
{% endmacro %}


{% macro outcomes_query(dataset, deliveries, reopened, stored) -%}
    {%- set sql, tables = assay.dialect(), assay.outcome_tables(dataset) -%}
with rules (rule, holds, is_judged, reason) as (

    {{ tables.rules }}

),

measures (rule, part, series, words, wanted, is_test, is_anomaly, is_shown) as (

    {{ tables.measures }}

),

limits (series, operator, is_choice, number, formula) as (

    {{ tables.limits }}

),

measured as (

    select
        delivery, stored.rule, stored.part, rows_checked, rows_failed, metric, outcome, rule_reason as reason,
        series, words, wanted, is_test, is_anomaly, is_shown
    from (
        {{ stored | indent(8) }}
    ) as stored
    inner join measures on measures.rule = stored.rule and measures.part = stored.part

),
{% if tables.recalled %}
{{ assay.recalled(dataset, deliveries, reopened | min, tables) }},
{% endif %}
bounded as (

    select
        measured.*,
        operator,
        is_choice,
        formula,
        {%- if tables.bounds %}
        try(case formula
            {%- for bound in tables.bounds %}
            when {{ loop.index }} then {{ bound }}
            {%- endfor %}
            else try_cast(number as double)
        end) as exact_bound
        {%- else %}
        try_cast(number as double) as exact_bound
        {%- endif %}
    from measured
    left join limits on limits.series = measured.series
    {%- if tables.past %}
    left join figures on figures.delivery = measured.delivery and figures.series = measured.series
    {%- endif %}
    where {{ assay.among('measured.delivery', reopened) }}

),

-- Arithmetic on earlier metrics is compared to 12 digits, so that an unchanged metric equals its average.
compared as (

    select
        *,
        case operator
            {%- for operator in ['=', '<>', '>', '>=', '<', '<='] %}
            when '{{ operator }}' then actual {{ operator }} bound
            {%- endfor %}
        end as is_met
    from (
        select
            *,
            if(formula > 0, {{ assay.rounded('metric') }}, metric) as actual,
            if(formula > 0, {{ assay.rounded('exact_bound') }}, exact_bound) as bound
        from bounded
    ) as rounded

),

conditions as (

    select
        {%- set kept = 'delivery, rule, part, series, rows_checked, rows_failed, metric, outcome, reason, words, wanted, is_test, is_anomaly, is_shown' %}
        {{ kept }},
        coalesce(bool_and(coalesce(is_met, false)) filter (where not is_choice), true)
            and coalesce(bool_or(coalesce(is_met, false)) filter (where is_choice), true) as is_met,
        count(operator) > 0 as has_condition,
        {{ sql.join.format('array_agg(coalesce(' ~ assay.number_text('bound') ~ ", 'no number') order by formula) filter (where formula > 0)", "' and '") }} as bounds
    from compared
    group by {{ kept }}

),

parts as (

    select
        conditions.*,
        low,
        high,
        case
            when not has_condition and not is_anomaly then null
            when outcome is not null then outcome = 'Passed'
            when is_anomaly then metric is not null and metric between low and high
            else is_met
        end as passes
    from conditions
    left join {{ 'expected' if tables.widths else '(values (0, 0, 0e0, 0e0)) as expected (delivery, series, low, high)' }}
        on expected.delivery = conditions.delivery and expected.series = conditions.series

),

worded as (

    select
        *,
        case
            when passes then null
            when passes is null then if(is_anomaly, 'it needs 3 earlier deliveries to compare with', reason)
            when is_test then words
            when metric is null then coalesce(reason, words || ' has no value')
            else coalesce(reason || '; ', '') || words || ' is ' || {{ assay.number_text('metric') }} || if(
                is_anomaly,
                ', outside the expected ' || {{ assay.number_text('low', 2) }} || ' to ' || {{ assay.number_text('high', 2) }},
                ', and must be ' || wanted || coalesce(', which comes to ' || nullif(bounds, ''), '')
            )
        end as complaint
    from parts

),

combined as (

    select
        delivery,
        rule,
        {%- set composites = dataset.measured | selectattr('outcome') | list %}
        {%- if composites %}
        case rule
            {%- for rule in composites %}
            when {{ assay.literal(rule.name) }} then {{ rule.outcome }}
            {%- endfor %}
            else bool_and(passes)
        end as passes,
        {%- else %}
        bool_and(passes) as passes,
        {%- endif %}
        {%- for name in ['rows_checked', 'rows_failed', 'metric', 'low', 'high', 'reason'] %}
        max({{ name }}) filter (where is_shown) as {{ name }},
        {%- endfor %}
        {{ sql.join.format('array_agg(complaint order by part) filter (where complaint is not null)', "'; '") }} as complaints
    from worded
    group by delivery, rule

)

{{ assay.result_select({
    'kind': "'rule'",
    'delivery': 'delivery',
    'rule': 'rules.rule',
    'outcome': "case when not is_judged then null when passes then 'Passed' when not passes then 'Failed' end",
    'rows_checked': 'rows_checked',
    'rows_failed': 'rows_failed',
    'metric': 'metric',
    'expected_low': 'low',
    'expected_high': 'high',
    'holds_file': 'holds and not passes',
    'rule_reason': "if(passes or not is_judged, combined.reason, substr(complaints, 1, 1000) || rules.reason)",
}) }}
from combined
inner join rules on rules.rule = combined.rule
    {%- set mends = deliveries | selectattr('mends') | map(attribute='sequence') | list %}
    {%- if mends and assay.whole_file_rules(dataset) %}
where not ({{ assay.among('delivery', mends) }} and rules.rule in ({{ assay.literals(assay.whole_file_rules(dataset)) | join(', ') }}))
    {%- endif %}
{%- endmacro %}


{#- The rules that would hold a file of mended rows for being only a few rows of other files. -#}
{% macro whole_file_rules(dataset) %}
    {%- set names = [] -%}
    {%- for rule in dataset.measured if rule.level == 'delivery' -%}
        {%- for measure in rule.measures if not measure.suits_mends or assay.history_depth(measure) -%}
            {%- do names.append(rule.name) if rule.name not in names -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return(names) -%}
{% endmacro %}


{#- What the measures need of earlier deliveries: `figures` for dynamic bounds, and `expected` for anomalies. -#}
{% macro recalled(dataset, deliveries, first, tables) -%}
    {%- set landed = deliveries | selectattr('state', '==', 'landed') | rejectattr('duplicate_of') | rejectattr('mends') | list -%}
    {%- set ended = [] -%}
    {%- for delivery in landed if delivery.status in ['replaced', 'withdrawn'] -%}
        {%- do ended.append((delivery.sequence, delivery.replaced_by if delivery.status == 'replaced' else 0)) -%}
    {%- endfor -%}
series as (

    select delivery, series, metric from measured where {{ assay.among('series', tables.recalled) }}

),

{{ assay.pasts(dataset, assay.among('sequence', landed | map(attribute='sequence')), ended, first, assay.deepest_history(dataset)) }}
{%- if tables.past %},

figures as (

    select
        {%- for figure in tables.past %}
        {{ figure }} as past_{{ loop.index }},
        {%- endfor %}
        delivery,
        series
    from pasts
    where coalesce(abs(metric) < 1e100, true)
    group by delivery, series

)
{%- endif %}
{%- if tables.widths %},

{{ assay.expected_ranges(tables.widths) }}
{%- endif %}
{%- endmacro %}


{#- A double as people write it. From 100 up, `places` decimals are enough. -#}
{% macro number_text(number, places=6) %}
    {%- set printf = assay.dialect().printf -%}
    {%- set spelling = "case when abs({0}) >= 1e15 or abs({0}) between 1e-300 and 1e-4 then '%.3e' when abs({0}) >= 100 then '%.{1}f' else '%.6f' end" -%}
    {%- do return('if({0} is null, null, {1})'.format(number, assay.replace_matches(
        printf.format(spelling.format(number, places), number), '[.]0+$|([.][0-9]*[1-9])0+$', '\\1'
    ))) -%}
{% endmacro %}
