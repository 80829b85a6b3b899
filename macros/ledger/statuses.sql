{#-
    Each delivery's status. A hold depends only on the delivery and on those that landed before it,
    so deliveries are settled in order, and a change reopens only those from there on.
-#}

{#- Adds to the pending deliveries their number of invalid rows, and any hold that they bring on themselves. -#}
{% macro tally_deliveries(dataset, pending, changes, batch) %}
    {%- set sql -%}
        select _delivery as delivery, count(*) as rows_checked, count_if(not _is_valid) as rows_failed,
            cast(null as varchar) as hold
        from {{ dataset.checked }}
        where _batch = {{ batch }}
        group by _delivery
        union all
        select delivery, null, null, min(rule || ': ' || reason)
        from {{ changes }}
        where status = 'held'
        group by delivery
    {%- endset -%}
    {%- set tallies, holds = {}, {} -%}
    {%- for row in assay.fetch(sql) -%}
        {%- do (holds if row.hold else tallies).update({row.delivery: row}) -%}
    {%- endfor -%}
    {#- Whole numbers, as 0.29 * 100 is not 29. -#}
    {%- set billionths = (dataset.max_rejected | float * 1e9) | round | int -%}
    {%- for delivery in pending -%}
        {%- set tally = tallies.get(delivery.sequence, {'rows_checked': 0, 'rows_failed': 0}) -%}
        {%- set read, failed = tally.rows_checked | int, tally.rows_failed | int -%}
        {%- if read != delivery.rows_read -%}
            {%- do exceptions.raise_compiler_error('Bronze has ' ~ assay.counted(read, 'row') ~ ' of ' ~ delivery.delivery_id
                ~ ', and its manifest says ' ~ delivery.rows_read ~ '. Nothing was published. Run `assay land`, then try again.') -%}
        {%- endif -%}
        {%- set too_many = '{:,} of its {} rejected, which is over max_rejected ({:g})'.format(
            failed, assay.counted(read, 'row is', 'rows are'), dataset.max_rejected | float
        ) if failed * 1000000000 > billionths * read else none -%}
        {%- do delivery.update(
            batch=batch, rows_failed=failed,
            own_hold=assay.rule_hold(holds[delivery.sequence].hold) if delivery.sequence in holds else too_many and assay.hold(too_many),
        ) -%}
    {%- endfor -%}
{% endmacro %}


{#- Gives every delivery its status, reason and place. `comparisons` keeps what it has queried, for another try. -#}
{% macro settle_deliveries(dataset, plan, is_current, comparisons) %}
    {%- for delivery in plan.deliveries -%}
        {%- set marker = delivery.marker or {} -%}
        {%- do delivery.update(clash=marker.get('clash')) -%}
        {%- if not delivery.is_pending -%}
            {%- do delivery.update(batch=marker.batch, rows_failed=marker.rows_failed, own_hold=marker.own_hold) -%}
        {%- endif -%}
    {%- endfor -%}

    {#- By path, the versions that nothing has replaced. -#}
    {%- set standing = {} -%}
    {%- set first = plan.first_change or 1e18 -%}
    {%- for delivery in plan.deliveries if delivery.sequence < first -%}
        {%- do assay.settle(dataset, delivery, standing) -%}
    {%- endfor -%}

    {%- set reopened = plan.deliveries | selectattr('sequence', '>=', first) | list -%}
    {%- set comparable = (standing.values() | sum(start=[]) + reopened)
        | selectattr('state', '==', 'landed') | rejectattr('is_withdrawn') | list -%}
    {%- do comparisons.update(
        spans=assay.resend_spans(dataset, comparable, first, is_current),
        overlaps=assay.overlaps(dataset, comparable, first, is_current),
    ) if not comparisons -%}
    {%- set spans, overlaps = comparisons.spans, comparisons.overlaps -%}
    {%- for delivery in reopened -%}
        {%- set versions = standing.get(assay.version_group(dataset, delivery), []) -%}
        {%- do delivery.update(clash=(versions and assay.resend_clash(dataset, delivery, versions, spans))
            or (delivery.sequence in overlaps and assay.overlap_clash(delivery, overlaps[delivery.sequence])) or none) -%}
        {%- do assay.settle(dataset, delivery, standing) -%}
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


{% macro settle(dataset, delivery, standing) %}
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
