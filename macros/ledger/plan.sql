{#-
    What this run has to do, from comparing Bronze's manifests and decisions with the ledger.

    deliveries: every manifest, with `decision`, `marker` (what the ledger has, if anything) and `is_pending`
    markers:    by delivery, the markers that this run can build on
    previous:   by delivery, the last committed marker, even in a ledger that must be made afresh
    is_upgrade: an older Assay wrote the ledger, and no full refresh was asked for
    batch:      this run's number, which no other run has, even one that died or is still going
    is_new:     the ledger is made afresh
    is_replay:  nothing in the ledger still stands
    cause:      why history is judged again, if it is
-#}
{% macro plan(dataset) %}
    {%- set bronze, ledger = assay.read_bronze(dataset), assay.committed_ledger(dataset) -%}
    {%- do assay.guard_bronze(dataset, bronze, ledger) if not should_full_refresh() -%}
    {%- for gap in assay.bronze_gaps(dataset, bronze) if not ledger.state -%}
        {%- do exceptions.warn(gap) -%}
    {%- endfor -%}
    {%- set deliveries = assay.landed_deliveries(dataset, bronze) -%}
    {%- do assay.keep_published_files(dataset, deliveries, ledger.markers) if not should_full_refresh() -%}

    {%- set state, markers = assay.read_ledger(dataset, ledger) -%}
    {%- set lookups = assay.lookups_fingerprint(dataset) -%}
    {%- set last_decision = bronze.decisions[-1].sequence if bronze.decisions else 0 -%}
    {%- set lost = markers | reject('in', set(deliveries | map(attribute='sequence'))) | list -%}

    {%- set cause = none if not state
        else 'a full refresh was asked for' if should_full_refresh()
        else 'older deliveries fell outside assay_recent_days' if lost
        else 'its columns, its rules or Assay itself changed' if state.fingerprint != dataset.fingerprint -%}
    {%- set is_replay = not state or cause -%}
    {%- set touched = [] if is_replay or state.lookups == lookups else assay.touched_by_lookups(dataset, markers) -%}
    {%- set has_queries = dataset.all_rules | selectattr('has_query') | first -%}
    {%- for delivery in deliveries -%}
        {%- set marker = none if is_replay else markers.get(delivery.sequence) -%}
        {%- set is_withdrawn = (delivery.decision or '').startswith('withdrawn') -%}
        {#- A user's query skips a withdrawn file, which is the way past one that it raises an error on. -#}
        {%- set fingerprint = local_md5(dataset.fingerprint ~ delivery.reading ~ delivery.sha256 ~ delivery.landed_at
            ~ (is_withdrawn if has_queries else '')) -%}
        {%- do delivery.update(
            marker=marker, fingerprint=fingerprint, is_withdrawn=is_withdrawn,
            is_pending=not marker or marker.fingerprint != fingerprint or delivery.sequence in touched,
        ) -%}
    {%- endfor -%}

    {%- set has_changes, reread = [], [] -%}
    {%- for delivery in deliveries if delivery.is_pending or delivery.decision != delivery.marker.decision -%}
        {%- do has_changes.append(delivery.sequence) -%}
        {%- do reread.append(delivery) if delivery.marker and delivery.decision == delivery.marker.decision -%}
    {%- endfor -%}
    {%- do assay.check_rows_files(dataset, deliveries) if is_replay or has_changes -%}
    {%- set last_batch = state.batch | int if state else 0 -%}
    {%- do return({
        'deliveries': deliveries,
        'markers': markers,
        'previous': ledger.markers,
        'is_upgrade': ledger.is_older and not should_full_refresh(),
        'lookups': lookups,
        'last_decision': last_decision,
        'first_change': has_changes | min if has_changes else none,
        'has_work': is_replay or has_changes or state.lookups != lookups or state.last_decision != last_decision,
        'last_batch': last_batch,
        'batch': [last_batch + 1, assay.run_number()] | max,
        'old_checked': assay.checked_table(dataset, state.layout) if state else none,
        'is_replay': is_replay,
        'is_new': not state or (is_replay and assay.dialect().has_transactions),
        'cause': cause or ('a lookup table changed' if touched else 'files were read again' if reread else none),
    }) -%}
{% endmacro %}


{#- The ledger's dataset row and its markers by delivery, in whatever format they were written. -#}
{% macro committed_ledger(dataset) %}
    {%- set rows = assay.fetch('select * from ' ~ dataset.verdicts ~ " where kind in ('dataset', 'delivery')")
        if load_relation(dataset.verdicts) else [] -%}
    {%- set state = rows | selectattr('kind', '==', 'dataset') | first | default(none) -%}
    {%- set markers = rows | selectattr('kind', '==', 'delivery') | list -%}
    {%- do return({
        'state': state,
        'markers': dict(zip(markers | map(attribute='delivery'), markers)),
        'is_older': state is not none and state.format_version < assay.ledger_format_version(),
    }) -%}
{% endmacro %}


{#- The same, if a run can build on them: nothing, if the format is another or any table is missing. -#}
{% macro read_ledger(dataset, ledger=none) %}
    {%- set ledger = ledger or assay.committed_ledger(dataset) -%}
    {%- if not ledger.state or ledger.state.format_version != assay.ledger_format_version() -%}
        {%- do return((none, {})) -%}
    {%- endif -%}
    {%- set checked = assay.checked_table(dataset, ledger.state.layout) -%}
    {%- for relation in [checked] + assay.stored_tables(checked) if not load_relation(relation) -%}
        {%- do return((none, {})) -%}
    {%- endfor -%}
    {%- do return((ledger.state, ledger.markers)) -%}
{% endmacro %}
