{#- What the `assay` command asks of a dataset after a build, for its summary and its run report. -#}
{% macro summary_queries(dataset, deliveries) %}
    {%- set of_deliveries -%}
select delivery, delivery_id, source_file, landed_at, status, reason, cause, reason_code, holding_rule, is_latest, rows_read, rows_accepted,
    rows_rejected, rows_duplicate, rows_held, rows_not_data, sum(keys_behind) over () as keys_behind from {{ dataset.deliveries }} order by delivery
    {%- endset -%}

    {#- Comparing keys leaves no rule result, so its rejections are counted from their rows. -#}
    {%- set of_rules -%}
select
    rule,
    is_latest,
    count(if(outcome = 'Passed', 1, null)) as passed,
    count(if(outcome = 'Failed', 1, null)) as failed,
    sum(rows_failed) as rows_failed,
    max_by(reason, delivery) filter (where outcome = 'Failed') as reason,
    max_by(source_file, delivery) filter (where outcome = 'Failed') as source_file
from {{ dataset.rule_results }}
where status in ('published', 'held')
group by 1, 2
union all
select '{{ 'key_is_unique' if dataset.on_duplicate == 'reject' else 'key_is_consistent' }}', is_latest, 0, 0, sum(rows_in_conflict), null, null
from {{ dataset.deliveries }}
where rows_in_conflict > 0
group by is_latest
order by 1, 2
    {%- endset -%}

    {%- set of_rejections -%}
select
    count(*) as size,
    min(failure_reason) as example,
    min(failure_reason) < max(failure_reason) as varies,
    {{ assay.dialect().join.format('failure_reasons', "', '") }} as rules
from {{ dataset.rejected }}
where _delivery_id in (select delivery_id from {{ dataset.deliveries }} where is_latest) and failure_reasons[1] <> 'row_is_data'
group by failure_reasons
order by 1 desc, 2
    {%- endset -%}
    {%- do return({'deliveries': of_deliveries, 'rules': of_rules, 'rejections': of_rejections}) -%}
{% endmacro %}
