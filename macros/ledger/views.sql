{#- The ways to read the ledger. Nothing outside this folder knows its columns. -#}

{#- Makes the views `deliveries_<dataset>`, `rule_results_<dataset>`, `departed_<dataset>` and `erased_<dataset>`. -#}
{% macro show_ledger(dataset) %}
    {%- set deliveries -%}
select
    delivery, delivery_id, source_file, sha256, cast(landed_at as timestamp) as landed_at,
    cast(file_date as timestamp) as file_date, is_late, delivered_by, delivered_why,
    status, reason, cause, reason_code, holding_rule, decision, batch,
    batch > (select last_run from {{ dataset.ledger }} where kind = 'dataset') * 1000000 as is_latest,
    if(status = 'duplicate', 0, rows_read + rows_erased) as rows_read,
    accepted as rows_accepted,
    cast(if(status in ('published', 'held'), rows_read - valid + conflicts, 0) as bigint) as rows_rejected,
    cast(if(status = 'published', valid - conflicts - accepted, 0) as bigint) as rows_duplicate,
    cast(if(status = 'held', valid, 0) as bigint) as rows_held,
    if(status = 'duplicate', 0, rows_erased) as rows_erased,
    rows_to_erase,
    if(status = 'duplicate', 0, coalesce(rows_not_data, 0)) as rows_not_data,
    conflicts as rows_in_conflict,
    keys_behind,
    coalesce(is_superseded, false) as is_superseded,
    rows_added, rows_changed, rows_removed
from (
    select
        *,
        rows_read - coalesce(rows_invalid, 0) as valid,
    {%- if dataset.is_snapshot %}
        cast(coalesce(rows_current, 0) as bigint) as accepted,
        cast(if(status = 'published', coalesce(rows_in_conflict, 0), 0) as bigint) as conflicts,
        cast(if(is_superseded, rows_current, 0) as bigint) as keys_behind
    from {{ dataset.ledger }}
    {%- else %}
        cast(if(status = 'published', rows_read - rows_invalid - coalesce(keys_lost, 0), 0) as bigint) as accepted,
        cast(coalesce(keys_conflict, 0) as bigint) as conflicts,
        cast(coalesce(keys_last, 0) as bigint) as keys_behind
    from {{ dataset.ledger }}
    left join (
        select
            delivery as keyed_delivery,
            count({{ 'key_outcome' if dataset.key else 'distinct source_row' }}) as keys_lost,
            count_if(key_outcome = 'conflict') as keys_conflict,
            count_if(valid_version = 'last') as keys_last
        from {{ dataset.ledger }}
        where kind in ('key', 'mend') and (key_outcome is not null or valid_version is not null)
        group by delivery
    ) as shared_keys on keyed_delivery = delivery
    {%- endif %}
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
where results.kind = 'rule' and deliveries.status <> 'duplicate'
    {%- endset -%}
    {%- for view, sql in [
        (dataset.deliveries, deliveries), (dataset.rule_results, results),
        (dataset.departed, assay.departed_rows(dataset)), (dataset.erased, assay.erased_hashes(dataset)),
    ] -%}
        {%- do assay.run('show ' ~ view.identifier, 'create or replace view ' ~ view ~ ' as\n' ~ sql) -%}
        {%- do adapter.cache_added(view.incorporate(type='view')) -%}
    {%- endfor -%}
{% endmacro %}


{#- By the id of each held delivery, its reason as a code with arguments. -#}
{% macro holds(dataset) %}
    {%- set holds = {} -%}
    {%- for row in assay.read_ledger(dataset).recorded.values() if row.status == 'held' -%}
        {%- set stored = [row.own_hold, row.rule_hold, row.history_hold] | select | first -%}
        {%- do holds.update({row.delivery_id: fromjson(stored) if stored and row.reason_code != 'copy' else {'code': row.reason_code}}) -%}
    {%- endfor -%}
    {%- do return(holds) -%}
{% endmacro %}


{#- The verdicts that count, each with its row of `deliveries`. -#}
{% macro committed_rows(dataset) -%}
{{ dataset.verdicts }} as verdicts
inner join {{ dataset.ledger }} as deliveries on deliveries.kind = 'delivery' and deliveries.batch = verdicts._batch
{%- endmacro %}


{#- Naming some deliveries' `sequences` lets the engine skip the others' rows, as a filter on the view does not. -#}
{% macro silver_rows(dataset, sequences=none) -%}
select
    {%- for column in dataset.columns %}
    {{ assay.shown('verdicts.' ~ column.sql, column.type) }} as {{ column.sql }},
    {%- endfor %}
    deliveries.delivery_id as _delivery_id,
    deliveries.source_file as _source_file,
    verdicts._source_row,
    coalesce(verdicts._warnings, cast(array[] as {{ assay.dialect().text_array }})) as _warnings
{{ assay.accepted_rows(dataset, sequences) }}
{%- endmacro %}


{% macro deliveries_changed_after(dataset, run) %}
    {%- do return(assay.fetch('select delivery, batch from ' ~ dataset.ledger ~ " where kind = 'delivery' and delivery in (select delivery from "
        ~ dataset.ledger ~ " where kind = 'change' and changed_in > " ~ run ~ ')')) -%}
{% endmacro %}


{% macro accepted_rows(dataset, sequences=none) -%}
    {%- if dataset.is_snapshot -%}
from {{ dataset.versions }} as verdicts
inner join {{ dataset.ledger }} as deliveries on deliveries.kind = 'delivery' and deliveries.delivery = verdicts._delivery
where verdicts._current_in = (select current_run from {{ dataset.ledger }} where kind = 'dataset')
    {%- else -%}
from {{ assay.committed_rows(dataset) }}
-- A valid row has an outcome in the ledger only if it lost to, or conflicts with, another.
left join {{ dataset.ledger }} as lost
    on lost.kind in ('key', 'mend') and lost.key_outcome is not null
    and lost.delivery = verdicts._delivery and lost.source_row = {{ assay.row_number() }}
    {%- if sequences is not none %}
    and {{ assay.among('lost.delivery', sequences) }}
    {%- endif %}
where verdicts._is_valid and deliveries.status = 'published' and lost.delivery is null
    {%- endif -%}
    {%- if sequences is not none %}
    and {{ assay.among('verdicts._delivery', sequences) }}
    {%- endif -%}
{%- endmacro %}


{#- The rows that were in silver and are not now, each with the time at which it left. Other datasets' lookups read them. -#}
{% macro departed_rows(dataset) -%}
    {%- set columns, key, order = [], [], [] -%}
    {%- for column in dataset.columns -%}
        {%- do columns.append(assay.shown('verdicts.' ~ column.sql, column.type) ~ ' as ' ~ column.sql) -%}
    {%- endfor -%}
    {%- for column in dataset.key -%}
        {%- do key.append('verdicts.' ~ column.sql) -%}
    {%- endfor -%}
    {%- for column in dataset.order_by -%}
        {%- do order.append('verdicts.' ~ column.sql ~ ' desc nulls last, ') -%}
    {%- endfor -%}
select {{ columns | join(', ') }}, cast(_left_at as timestamp) as _left_at
    {%- if dataset.is_snapshot %}
from {{ dataset.versions }} as verdicts
inner join (
    select step as _step, min(published_at) over (order by precedence desc) as _left_at
    from {{ dataset.ledger }}
    where kind = 'delivery' and status = 'published'
) as steps on _step = _ended_by
    {%- else %}
from (
    select
        verdicts.*,
        case
            when deliveries.status = 'replaced' then deliveries.replaced_at
            {%- if key %}
            {%- set rivals = 'over (partition by deliveries.status, ' ~ key | join(', ') %}
            when lost.key_outcome = 'conflict' then max(deliveries.published_at) {{ rivals }})
            when lost.key_outcome = 'duplicate' then min(deliveries.published_at) {{ rivals }}
                order by {{ order | join }}deliveries.precedence desc, verdicts._source_row rows between unbounded preceding and 1 preceding)
            {%- endif %}
        end as _left_at
    from {{ assay.committed_rows(dataset) | indent(4) }}
    left join {{ dataset.ledger }} as lost on lost.kind = 'key' and lost.delivery = verdicts._delivery and lost.source_row = verdicts._source_row
    where verdicts._is_valid and deliveries.published_at is not null
) as verdicts
where _left_at is not null
    {%- endif %}
{%- endmacro %}


{#- The end of a query that fails if the rules have changed since the rows were judged, and otherwise has a row if `then` is true. -#}
{% macro if_rules_are_applied(dataset, then) -%}
from {{ dataset.ledger }}
where kind = 'dataset' and {{ assay.or_fail("rules_fingerprint = '" ~ dataset.fingerprint ~ "'", 'rules_fingerprint', 
    'The rules of ' ~ dataset.name ~ ' have changed since its rows were judged. Run `dbt run`.'
        ~ ' To build only what changed, use `--selector modified`, which `assay init` writes, in place of `state:modified+`.', then) }}
{%- endmacro %}


{#- The deliveries that a test need look at: all but superseded snapshots. As numbers, they let the engine skip the rest. -#}
{% macro open_deliveries(dataset) %}
    {%- set memo, id = assay.memo(), 'open deliveries of ' ~ dataset.name -%}
    {%- if dataset.is_snapshot and id not in memo and flags.WHICH in ['test', 'build'] -%}
        {%- do memo.update({id: assay.fetch(
            'select delivery, batch from ' ~ dataset.deliveries ~ " where status in ('published', 'held') and not is_superseded"
        )}) -%}
    {%- endif -%}
    {%- do return(memo.get(id)) -%}
{% endmacro %}


{% macro rejected_rows(dataset, columns, only=none) -%}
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
    coalesce(
        shared.valid_version = 'later'{{ " and deliveries.status = 'published'" if dataset.is_snapshot }}
        or mended.delivery is not null or deliveries.is_superseded or failure_reasons[1] = 'row_is_data', false
    ) as is_resolved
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
    {%- if only is not none %}
    and {{ assay.among('shared.delivery', only | map(attribute='delivery')) }}
    {%- endif %}
left join {{ dataset.ledger }} as mended
    on mended.kind = 'mend' and mended.delivery = rejections._delivery and mended.source_row = rejections._source_row
where deliveries.status in ('published', 'held')
    and (failure_reasons is not null or shared.key_outcome = 'conflict' and deliveries.status = 'published')
    {%- if only is not none %}
    and {{ assay.among('rejections._batch', only | map(attribute='batch')) }}
    {%- endif %}
{%- endmacro %}
