{#-
    What broke the rule in the newest week of deliveries: its unresolved rows, or for a delivery
    rule the deliveries. They are already set aside or held, so it only warns.
-#}
{% macro rule_test(arguments) %}
    {{- config(severity='warn') -}}
    {%- if execute -%}
        {%- set dataset = assay.dataset((assay.dataset_nodes().items() | selectattr('1.silver.unique_id', '==', model.attached_node) | first)[0]) -%}
        {%- set rule = dataset.all_rules | selectattr('name', '==', model.name) | first -%}
        {%- set sql = assay.dialect() -%}
        {%- if rule.level == 'row' -%}
-- A row passes {{ rule.name }} when:
--     {{ assay.passes(rule).splitlines() | join('\n--     ') }}
-- {{ dataset.verdicts.identifier }} has applied that to every row. These are the recent rows that broke it.
{% endif -%}
with recent as (

    select delivery, delivery_id
    from (
        select delivery, delivery_id, landed_at, max(landed_at) over () as newest
        from {{ dataset.deliveries }}
        where status in ('published', 'held')
    ) as deliveries
    where landed_at > newest - interval '7' day

),

results as (select * from {{ dataset.rule_results }} where rule = {{ assay.literal(rule.name) }})

{% if rule.level == 'row' and rule.action == 'warn' -%}
select _source_file, _source_row, {{ assay.literal('published with the warning ' ~ rule.name) }} as failure_reason
from {{ dataset.silver }}
where {{ sql.contains.format('_warnings', assay.literal(rule.name)) }}
    and _delivery_id in (select delivery_id from recent)

union all

{% elif rule.level == 'row' and rule.action != 'record' -%}
select _source_file, _source_row, failure_reason
from (
    {{ assay.rejected_rows(dataset, [], assay.open_deliveries(dataset)) | indent(4) }}
) as rejected
where {{ sql.contains.format('failure_reasons', assay.literal(rule.name)) }}
    {%- for name in rule.inputs %}
    and not {{ sql.contains.format('failure_reasons', "'" ~ name ~ "_is_readable'") }}
    and not {{ sql.contains.format('failure_reasons', "'" ~ name ~ "_is_unambiguous'") }}
    {%- endfor %}
    and not is_resolved
    and _delivery_id in (select delivery_id from recent)

union all

{% endif -%}
{% if rule.measures -%}
-- Files that failed it as a whole.
select source_file as _source_file, cast(null as bigint) as _source_row, reason as failure_reason
from results
where outcome = 'Failed' and delivery in (select delivery from recent){{ ' and rows_failed = 0' if rule.level == 'row' }}

union all

{% endif -%}
-- A rule that was not evaluated does not pass.
select null, null, 'The rule has not been applied to any delivery yet.'
{{ assay.if_rules_are_applied(dataset, 'not exists (select 1 from results' ~ (')' if rule.action == 'record' else ' where outcome is not null)')) }}
    {%- endif -%}
{% endmacro %}
