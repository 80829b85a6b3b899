{#-
    The dbt tests that declare rules. They take any argument, so that a misspelt one reaches
    `described_rule` and gets a message that names the fix.
-#}

{% test required(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}

{% test one_of(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}

{% test range(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}

{% test length(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}

{% test pattern(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}

{% test unique_in_delivery(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}

{% test exists_in(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}

{% test expression(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}


{#- The rule's unresolved rows in the newest week of deliveries. They are already set aside, so it only warns. -#}
{% macro rule_test(arguments) %}
    {{- config(severity='warn') -}}
    {%- if execute -%}
        {%- set dataset, rule = assay.own_rule() -%}
        {%- set sql = assay.dialect() -%}
with recent as (

    select delivery_id
    from (
        select delivery_id, landed_at, max(landed_at) over () as newest
        from {{ dataset.verdicts }}
        where kind = 'delivery' and status in ('published', 'held')
    ) as deliveries
    where landed_at > newest - interval '7' day

)

{% if rule.action == 'warn' -%}
select _source_file, _source_row, {{ assay.literal('published with the warning ' ~ rule.name) }} as failure_reason
from {{ dataset.silver }}
where {{ sql.contains.format('_warnings', assay.literal(rule.name)) }}
{%- else -%}
select _source_file, _source_row, failure_reason
from ({{ assay.rejected_rows(dataset, columns=[]) }}) as rejected
where {{ sql.contains.format('failure_reasons', assay.literal(rule.name)) }}
    and not is_resolved
{%- endif %}
    and _delivery_id in (select delivery_id from recent)

union all

-- A rule that was not evaluated does not pass.
select null, null, 'The rule has not been applied to any delivery yet.'
from {{ dataset.verdicts }}
where kind = 'dataset' and {{ assay.or_fail(
    "fingerprint = '" ~ dataset.fingerprint ~ "'", 'fingerprint',
    'The rules of ' ~ dataset.name ~ ' have changed since its rows were judged. Run `dbt run`.',
    then='not exists (select 1 from ' ~ dataset.verdicts ~ " where kind = 'rule' and rule = " ~ assay.literal(rule.name) ~ ')',
) }}
    {%- endif -%}
{% endmacro %}
