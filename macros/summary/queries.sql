{#- What the `assay` command asks of a dataset after a build, for its summary and its run report. -#}
{% macro summary_queries(dataset, deliveries) %}
    {%- set markers -%}
markers as (
    select
        marker.delivery, marker.delivery_id, marker.source_file, marker.status, marker.cause,
        marker.batch = state.batch as is_latest
    from {{ dataset.verdicts }} as marker
    inner join {{ dataset.verdicts }} as state on state.kind = 'dataset'
    where marker.kind = 'delivery'
)
    {%- endset -%}

    {%- set of_deliveries -%}
with {{ markers }}
select deliveries.*, markers.cause, markers.is_latest, coalesce(not_data.rows_failed, 0) as rows_not_data, behind.keys_behind
from {{ deliveries }} as deliveries
inner join markers on markers.delivery_id = deliveries.delivery_id
left join {{ dataset.verdicts }} as not_data
    on not_data.kind = 'rule' and not_data.rule = 'row_is_data' and not_data.delivery = markers.delivery
cross join (
    select count(*) as keys_behind from {{ dataset.verdicts }} where kind = 'row' and valid_version = 'last'
) as behind
where deliveries.dataset = {{ assay.literal(dataset.name) }}
order by markers.delivery
    {%- endset -%}

    {#- Comparing keys leaves no rule result, so its rejections are counted from their rows. -#}
    {%- set of_rules -%}
with {{ markers }}
select
    if(results.kind = 'rule', results.rule, '{{ 'key_is_unique' if dataset.on_duplicate == 'reject' else 'key_is_consistent' }}') as rule,
    markers.is_latest,
    count(if(results.outcome = 'Passed', 1, null)) as passed,
    count(if(results.outcome = 'Failed', 1, null)) as failed,
    sum(if(results.kind = 'rule', results.rows_failed, 1)) as rows_failed,
    max_by(results.reason, results.delivery) filter (where results.outcome = 'Failed') as reason,
    max_by(markers.source_file, results.delivery) filter (where results.outcome = 'Failed') as source_file
from {{ dataset.verdicts }} as results
inner join markers on markers.delivery = results.delivery
where markers.status in ('published', 'held')
    and (results.kind = 'rule' or (results.kind = 'row' and results.outcome = 'conflict'))
group by 1, 2
order by 1, 2
    {%- endset -%}

    {%- set of_rejections -%}
with {{ markers }}
select
    count(*) as size,
    min(failure_reason) as example,
    min(failure_reason) < max(failure_reason) as varies,
    {{ assay.dialect().join.format('failure_reasons', "', '") }} as rules
from {{ dataset.rejected }}
where _delivery_id in (select delivery_id from markers where is_latest) and failure_reasons[1] <> 'row_is_data'
group by failure_reasons
order by 1 desc, 2
    {%- endset -%}
    {%- do return({'deliveries': of_deliveries, 'rules': of_rules, 'rejections': of_rejections}) -%}
{% endmacro %}
