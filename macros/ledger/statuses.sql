{#-
    Each delivery's status. A hold depends only on the delivery and on those that landed before it,
    so deliveries are settled in order, and a change reopens only those from there on.
-#}

{#- Adds to the pending deliveries their number of invalid rows, and any hold that they bring on themselves. -#}
{% macro tally_deliveries(dataset, pending, changes) %}
    {%- set is_new = assay.in_batches(pending) -%}
    {%- set sql -%}
with counts as (

    select _batch, count(*) as rows_checked, count_if(not _is_valid) as rows_failed
    from {{ dataset.checked }}
    where {{ is_new }}
    group by _batch

),

reasons as (

    select _batch, failure_reasons, count(*) as size, min(_source_row) as first_row, min_by(failure_reason, _source_row) as example
    from {{ dataset.rejections }}
    where {{ is_new }} and failure_reasons[1] <> 'row_is_data'
    group by _batch, failure_reasons

),

commonest as (

    select *, row_number() over (partition by _batch order by size desc, first_row) as place
    from reasons

),

evidence as (

    select
        *,
        count_if(not is_data) over (partition by _batch) as rows_not_data,
        row_number() over (partition by _batch order by finding in (
            {{ assay.literals(assay.findings().items() | selectattr('1.holds') | map('first')) | join(', ') }}
        ) desc, _source_row, finding) as place
    from {{ dataset.evidence }}
    where {{ is_new }}

),

rule_holds as (

    select delivery, min(rule || ': ' || reason) as rule_hold from {{ changes }} where status = 'held' group by delivery

)

select
    cast(counts._batch % 1000000 as integer) as delivery, rows_checked, rows_failed, rule_hold,
    size, example, {{ assay.dialect().join.format('failure_reasons', "' and '") }} as rules,
    coalesce(rows_not_data, 0) as rows_not_data, finding, _source_row, column_name, '"' || {{ assay.excerpt('spelling') }} || '"' as spelling
from counts
left join commonest on commonest._batch = counts._batch and commonest.place = 1
left join evidence on evidence._batch = counts._batch and evidence.place = 1
left join rule_holds on rule_holds.delivery = counts._batch % 1000000
union all
select delivery, 0, 0, rule_hold, null, null, null, 0, null, null, null, null
from rule_holds
where delivery not in (select _batch % 1000000 from counts)
    {%- endset -%}
    {%- set rows = assay.fetch(sql, 'count the rows of each file, and find what holds it') -%}
    {%- set tallies = dict(zip(rows | map(attribute='delivery'), rows)) -%}
    {#- Whole numbers, as 0.29 * 100 is not 29. -#}
    {%- set billionths = (dataset.max_rejected | float * 1e9) | round | int -%}
    {%- for delivery in pending -%}
        {%- set tally = tallies.get(delivery.sequence, {'rows_checked': 0, 'rows_failed': 0, 'rows_not_data': 0}) -%}
        {%- if tally.rows_checked != delivery.rows_read -%}
            {%- do exceptions.raise_compiler_error('Bronze has ' ~ assay.counted(tally.rows_checked | int, 'row') ~ ' of ' ~ delivery.delivery_id
                ~ ', and its manifest says ' ~ delivery.rows_read ~ '. Nothing was published. Run `assay land`, then try again.') -%}
        {%- endif -%}
        {%- set read, failed = (tally.rows_checked - tally.rows_not_data) | int, (tally.rows_failed - tally.rows_not_data) | int -%}
        {%- set has_evidence = tally.finding and 'holds' in assay.findings()[tally.finding] -%}
        {%- do delivery.update(rows_failed=tally.rows_failed | int, has_evidence=has_evidence, own_hold=none) -%}
        {%- if has_evidence -%}
            {%- do delivery.update(own_hold=assay.evidence_hold(dataset, tally)) -%}
        {%- elif tally.rule_hold -%}
            {%- do delivery.update(own_hold=assay.rule_hold(tally.rule_hold)) -%}
        {%- elif failed * 1000000000 > billionths * read -%}
            {%- set words = '{:,} of its {} rejected, which is over max_rejected ({:g}). The commonest reason, in {:,}'.format(
                failed, assay.counted(read, 'row is', 'rows are'), dataset.max_rejected | float, tally.size | int) -%}
            {%- do delivery.update(own_hold=assay.hold(words ~ ': ' ~ tally.example, words ~ ', is ' ~ tally.rules)) -%}
        {%- endif -%}
    {%- endfor -%}
{% endmacro %}


{#- Gives every delivery its status, reason and place. `comparisons` keeps what it has queried, for another try. -#}
{% macro settle_deliveries(dataset, plan, is_current, comparisons) %}
    {%- for delivery in plan.deliveries -%}
        {%- set marker = delivery.marker or {} -%}
        {%- do delivery.update(clash=marker.get('clash')) -%}
        {%- if not delivery.is_pending -%}
            {%- do delivery.update(rows_failed=marker.rows_failed, own_hold=marker.own_hold) -%}
        {%- endif -%}
    {%- endfor -%}

    {#- By path, the versions that nothing has replaced. -#}
    {%- set standing, units = {}, {} -%}
    {%- set first = plan.first_change or 1e18 -%}
    {%- for delivery in plan.deliveries if delivery.sequence < first -%}
        {%- do assay.settle(dataset, delivery, standing, units) -%}
    {%- endfor -%}

    {%- set reopened = plan.deliveries | selectattr('sequence', '>=', first) | list -%}
    {%- set comparable = (standing.values() | sum(start=[]) + reopened)
        | selectattr('state', '==', 'landed') | rejectattr('is_withdrawn') | list -%}
    {%- do comparisons.update(
        spans=assay.resend_spans(dataset, comparable, first, is_current),
        overlaps=assay.overlaps(dataset, comparable, first, is_current),
        merges=assay.merged_keys(dataset, comparable | sort(attribute='sequence'), first, is_current),
    ) if not comparisons -%}
    {%- set spans, overlaps = comparisons.spans, comparisons.overlaps -%}
    {%- for delivery in reopened -%}
        {%- set versions = standing.get(assay.version_group(dataset, delivery), []) -%}
        {%- do delivery.update(clash=assay.unit_clash(dataset, delivery, units)
            or (delivery.sequence in comparisons.merges and assay.key_clash(dataset, delivery, comparisons.merges[delivery.sequence]))
            or (versions and assay.resend_clash(dataset, delivery, versions, spans))
            or (delivery.sequence in overlaps and assay.overlap_clash(delivery, overlaps[delivery.sequence])) or none) -%}
        {%- do assay.settle(dataset, delivery, standing, units) -%}
    {%- endfor -%}

    {%- set by_sequence = dict(zip(plan.deliveries | map(attribute='sequence'), plan.deliveries)) -%}
    {%- for delivery in plan.deliveries if delivery.status == 'duplicate' -%}
        {%- set original = by_sequence.get(delivery.duplicate_of) -%}
        {%- set reason = 'same bytes as ' ~ (
            assay.named(original) ~ ', which is ' ~ original.status if original else 'a delivery outside this build'
        ) -%}
        {%- do delivery.update(reason=reason, cause=reason) -%}
    {%- endfor -%}
{% endmacro %}


{% macro settle(dataset, delivery, standing, units) %}
    {%- set hold = delivery.get('own_hold') or delivery.rule_hold or delivery.clash -%}
    {%- if delivery.is_withdrawn -%}
        {%- set status, reason, cause = 'withdrawn', delivery.decision, 'withdrawn by a recorded decision' -%}
    {%- elif delivery.state != 'landed' -%}
        {%- set status, reason, cause = delivery.state, delivery.refusal, 'it could not be read' -%}
    {%- elif hold and not delivery.decision -%}
        {%- set status, (reason, cause) = 'held', fromjson(hold) -%}
    {%- else -%}
        {%- set status, reason, cause = 'published', delivery.decision if hold else none, 'released from a hold' if hold else none -%}
    {%- endif -%}
    {%- do delivery.update(status=status, reason=reason, cause=cause, place=delivery.sequence) -%}

    {%- for column, header, _ in (assay.header_units(dataset, delivery) if status == 'published' else []) -%}
        {%- do units.update({column.name: header}) -%}
    {%- endfor -%}
    {%- if status in ['published', 'held', 'refused'] -%}
        {%- set versions = standing.setdefault(assay.version_group(dataset, delivery), []) -%}
        {%- if status == 'published' and versions -%}
            {%- do delivery.update(place=versions[0].place) -%}
            {%- for version in versions -%}
                {%- set reason = 'replaced by ' ~ delivery.delivery_id -%}
                {%- do version.update(status='replaced', reason=reason, cause=reason, replaced_by=delivery.sequence) -%}
            {%- endfor -%}
            {%- do versions.clear() -%}
        {%- endif -%}
        {%- do versions.append(delivery) -%}
    {%- endif -%}
{% endmacro %}


{#- A hold as the ledger keeps it. `cause` is the same reason with no cell's value, for logs and shared reports. -#}
{% macro hold(reason, cause=none) %}
    {%- do return(tojson([reason, cause or reason])) -%}
{% endmacro %}


{% macro rule_hold(reason) %}
    {%- do return(assay.hold(reason, 'it fails the rule ' ~ reason.partition(': ')[0])) -%}
{% endmacro %}


{#- Deliveries with the same group are versions of one another. -#}
{% macro version_group(dataset, delivery) %}
    {%- do return(delivery.sequence if dataset.on_resend == 'add' else delivery.source_file) -%}
{% endmacro %}


{% macro named(delivery) %}
    {%- do return(delivery.delivery_id ~ ' (' ~ delivery.source_file ~ ')') -%}
{% endmacro %}
