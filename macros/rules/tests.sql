{#-
    The dbt tests that declare rules. They take any argument, so that a misspelt one reaches
    `described_rule` and gets a message that names the fix.
-#}

{% test required(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test one_of(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test none_of(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test range(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test length(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test pattern(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test data_type(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test freshness(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test unique_in_delivery(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test exists_in(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test referential_integrity(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test dataset_match(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test expression(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test selected_by(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test all_of(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test any_of(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}

{% test row_count(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test column_count(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test completeness(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test min_length(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test max_length(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test minimum(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test maximum(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test sum(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test mean(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test standard_deviation(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test variance(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test correlation(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test uniqueness(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test unique_value_ratio(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test distinct_count(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test entropy(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test custom_sql(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test row_count_match(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test schema_match(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test aggregate_match(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test column_exists(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test column_names_match(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test file_size(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test file_uniqueness(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test file_freshness(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test file_match(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test anomaly(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}


{#-
    What broke the rule in the newest week of deliveries: its unresolved rows, or for a delivery
    rule the deliveries. They are already set aside or held, so it only warns.
-#}
{% macro rule_test(arguments) %}
    {{- config(severity='warn') -}}
    {%- if execute -%}
        {%- set dataset, rule = assay.own_rule() -%}
        {%- set sql = assay.dialect() -%}
        {%- if rule.level == 'row' -%}
-- A row passes {{ rule.name }} when:
--     {{ assay.passes(rule).splitlines() | join('\n--     ') }}
-- {{ dataset.verdicts.identifier }} has applied that to every row. These are the recent rows that broke it.
{% endif -%}
with recent as (

    select delivery, delivery_id, source_file
    from (
        select delivery, delivery_id, source_file, landed_at, max(landed_at) over () as newest
        from {{ dataset.verdicts }}
        where kind = 'delivery' and status in ('published', 'held')
    ) as deliveries
    where landed_at > newest - interval '7' day

)

{% if rule.level == 'delivery' or rule.action == 'record' -%}
select recent.source_file as _source_file, cast(null as bigint) as _source_row, results.reason as failure_reason
from {{ dataset.verdicts }} as results
inner join recent on recent.delivery = results.delivery
where kind = 'rule' and rule = {{ assay.literal(rule.name) }} and outcome = 'Failed'
{%- elif rule.action == 'warn' -%}
select _source_file, _source_row, {{ assay.literal('published with the warning ' ~ rule.name) }} as failure_reason
from {{ dataset.silver }}
where {{ sql.contains.format('_warnings', assay.literal(rule.name)) }}
    and _delivery_id in (select delivery_id from recent)
{%- else -%}
select _source_file, _source_row, failure_reason
from ({{ assay.rejected_rows(dataset, columns=[]) }}) as rejected
where {{ sql.contains.format('failure_reasons', assay.literal(rule.name)) }}
    {%- for name in rule.inputs %}
    and not {{ sql.contains.format('failure_reasons', "'" ~ name ~ "_is_readable'") }}
    and not {{ sql.contains.format('failure_reasons', "'" ~ name ~ "_is_unambiguous'") }}
    {%- endfor %}
    and not is_resolved
    and _delivery_id in (select delivery_id from recent)
{%- endif %}
{%- if rule.level == 'row' and rule.terms and rule.action != 'record' %}

union all

-- It can fail as a whole where no row does.
select recent.source_file, null, results.reason
from {{ dataset.verdicts }} as results
inner join recent on recent.delivery = results.delivery
where kind = 'rule' and rule = {{ assay.literal(rule.name) }} and outcome = 'Failed' and rows_failed = 0
{%- endif %}

union all

-- A rule that was not evaluated does not pass.
select null, null, 'The rule has not been applied to any delivery yet.'
from {{ dataset.verdicts }}
where kind = 'dataset' and {{ assay.or_fail(
    "fingerprint = '" ~ dataset.fingerprint ~ "'", 'fingerprint',
    'The rules of ' ~ dataset.name ~ ' have changed since its rows were judged. Run `dbt run`.'
        ~ ' To build only what changed, use `--selector modified`, which `assay init` writes, in place of `state:modified+`.',
    then='not exists (select 1 from ' ~ dataset.verdicts ~ " where kind = 'rule' and rule = " ~ assay.literal(rule.name)
        ~ (')' if rule.action == 'record' else ' and outcome is not null)'),
) }}
    {%- endif -%}
{% endmacro %}
