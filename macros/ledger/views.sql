{#- The ways to read the ledger. Nothing outside this folder knows its columns. -#}

{#- Makes the views `deliveries_<dataset>` and `rule_results_<dataset>`. -#}
{% macro show_ledger(dataset) %}
    {%- set deliveries -%}
select
    delivery, delivery_id, source_file, sha256, cast(landed_at as timestamp) as landed_at,
    status, reason, cause, reason_code, holding_rule, decision, batch,
    batch > (select last_run from {{ dataset.ledger }} where kind = 'dataset') * 1000000 as is_latest,
    rows_read,
    cast(if(status = 'published', valid - duplicates - conflicts, 0) as bigint) as rows_accepted,
    cast(if(status in ('published', 'held'), rows_read - valid + conflicts, 0) as bigint) as rows_rejected,
    duplicates as rows_duplicate,
    cast(if(status = 'held', valid, 0) as bigint) as rows_held,
    coalesce(rows_not_data, 0) as rows_not_data,
    conflicts as rows_in_conflict,
    keys_behind
from (
    select
        *,
        rows_read - coalesce(rows_invalid, 0) as valid,
        cast(coalesce(keys_duplicate, 0) as bigint) as duplicates,
        cast(coalesce(keys_conflict, 0) as bigint) as conflicts,
        cast(coalesce(keys_last, 0) as bigint) as keys_behind
    from {{ dataset.ledger }}
    left join (
        select
            delivery as keyed_delivery,
            count_if(key_outcome = 'duplicate') as keys_duplicate,
            count_if(key_outcome = 'conflict') as keys_conflict,
            count_if(valid_version = 'last') as keys_last
        from {{ dataset.ledger }}
        where kind = 'key'
        group by delivery
    ) as shared_keys on keyed_delivery = delivery
    where kind = 'delivery'
) as counted
    {%- endset -%}
    {%- set results -%}
select
    deliveries.delivery, deliveries.delivery_id, deliveries.source_file, deliveries.status,
    deliveries.batch > (select last_run from {{ dataset.ledger }} where kind = 'dataset') * 1000000 as is_latest,
    results.rule, results.outcome, results.rows_checked, results.rows_failed, results.metric,
    results.expected_low, results.expected_high, results.rule_reason as reason
from {{ dataset.ledger }} as results
inner join {{ dataset.ledger }} as deliveries on deliveries.kind = 'delivery' and deliveries.delivery = results.delivery
where results.kind = 'rule'
    {%- endset -%}
    {%- for view, sql in [(dataset.deliveries, deliveries), (dataset.rule_results, results)] -%}
        {%- do assay.run('show ' ~ view.identifier, 'create or replace view ' ~ view ~ ' as\n' ~ sql) -%}
        {%- do adapter.cache_added(view.incorporate(type='view')) -%}
    {%- endfor -%}
{% endmacro %}


{#- The verdicts that count, each with its row of `deliveries`. -#}
{% macro committed_rows(dataset) -%}
{{ dataset.verdicts }} as verdicts
inner join {{ dataset.ledger }} as deliveries on deliveries.kind = 'delivery' and deliveries.batch = verdicts._batch
{%- endmacro %}


{% macro accepted_rows(dataset) -%}
from {{ assay.committed_rows(dataset) }}
-- A valid row is in the ledger only if it lost to, or conflicts with, another of its key.
left join {{ dataset.ledger }} as lost
    on lost.kind = 'key' and lost.delivery = verdicts._delivery and lost.source_row = {{ assay.row_number() }}
where verdicts._is_valid and deliveries.status = 'published' and lost.delivery is null
{%- endmacro %}


{#- The end of a query that fails if the rules have changed since the rows were judged, and otherwise has a row if `then` is true. -#}
{% macro if_rules_are_applied(dataset, then) -%}
from {{ dataset.ledger }}
where kind = 'dataset' and {{ assay.or_fail("rules_fingerprint = '" ~ dataset.fingerprint ~ "'", 'rules_fingerprint', 
    'The rules of ' ~ dataset.name ~ ' have changed since its rows were judged. Run `dbt run`.'
        ~ ' To build only what changed, use `--selector modified`, which `assay init` writes, in place of `state:modified+`.', then) }}
{%- endmacro %}


{% macro rejected_rows(dataset, columns) -%}
    {%- set key = [] -%}
    {%- for column in dataset.key -%}
        {%- do key.append("'" ~ column.name ~ " \"' || " ~ assay.excerpt('rejections.' ~ column.sql) ~ " || '\"'") -%}
    {%- endfor -%}
    {%- set rule, complaint = ('key_is_unique', 'is on more than one row') if dataset.on_duplicate == 'reject'
        else ('key_is_consistent', 'is on rows of this file that differ, and nothing says which is newer') -%}
select
    {%- for column in columns %}
    rejections.{{ column.sql }},
    {%- endfor %}
    deliveries.delivery_id as _delivery_id,
    deliveries.source_file as _source_file,
    rejections._source_row,
    rejections._raw_record,
    {%- if key %}
    coalesce(failure_reasons, array['{{ rule }}']) as failure_reasons,
    coalesce(failure_reason, {{ key | join(" || ', ' || ") }} || ' {{ complaint }}') as failure_reason,
    {%- else %}
    failure_reasons,
    failure_reason,
    {%- endif %}
    coalesce(shared.valid_version = 'later' or failure_reasons[1] = 'row_is_data', false) as is_resolved
from (
    select * from {{ dataset.rejections }} where failure_reasons is not null
    {%- if key %}
    union all
    -- These valid rows have shared a key, and are rejected while they do.
    select distinct * from {{ dataset.rejections }} where failure_reasons is null
    {%- endif %}
) as rejections
inner join {{ dataset.ledger }} as deliveries on deliveries.kind = 'delivery' and deliveries.batch = rejections._batch
left join {{ dataset.ledger }} as shared
    on shared.kind = 'key' and shared.delivery = rejections._delivery and shared.source_row = rejections._source_row
where deliveries.status in ('published', 'held') and (failure_reasons is not null or shared.key_outcome = 'conflict')
{%- endmacro %}
