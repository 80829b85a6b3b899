{#-
    What this run has to do, from comparing Bronze's manifests and decisions with the ledger.

    deliveries: every manifest, with `decision`, `marker` (what the ledger has, if anything) and `is_pending`
    batch:      this run's number, which no other run has, even one that died or is still going
    is_new:     the ledger is made afresh
    is_replay:  nothing in the ledger still stands
    cause:      why history is judged again, if it is
-#}
{% macro plan(dataset) %}
    {%- set deliveries = assay.landed_deliveries(dataset) -%}
    {%- set state, markers = assay.read_ledger(dataset) -%}
    {%- set lookups = assay.lookups_fingerprint(dataset) -%}

    {%- set lost = markers | reject('in', set(deliveries | map(attribute='sequence'))) | list -%}
    {%- if lost and not should_full_refresh() and not var('assay_recent_days', none) -%}
        {%- do exceptions.raise_compiler_error(
            markers[lost[0]].delivery_id ~ ' is in ' ~ dataset.verdicts.identifier ~ ' and no longer in Bronze. Restore'
            ~ ' Bronze, or run with --full-refresh to rebuild from what is left.'
        ) -%}
    {%- endif -%}

    {%- set cause = none if not state
        else 'a full refresh was asked for' if should_full_refresh()
        else 'older deliveries fell outside assay_recent_days' if lost
        else 'its columns, its rules or Assay itself changed' if state.fingerprint != dataset.fingerprint -%}
    {%- set is_replay = not state or cause -%}
    {%- set touched = [] if is_replay or state.lookups == lookups else assay.touched_by_lookups(dataset) -%}
    {%- for delivery in deliveries -%}
        {%- set marker = none if is_replay else markers.get(delivery.sequence) -%}
        {%- set fingerprint = local_md5(dataset.fingerprint ~ delivery.reading ~ delivery.sha256 ~ delivery.landed_at) -%}
        {%- do delivery.update(
            marker=marker, fingerprint=fingerprint,
            is_pending=not marker or marker.fingerprint != fingerprint or delivery.sequence in touched,
        ) -%}
    {%- endfor -%}

    {%- set has_changes = [] -%}
    {%- for delivery in deliveries if delivery.is_pending or delivery.decision != delivery.marker.decision -%}
        {%- do has_changes.append(delivery.sequence) -%}
    {%- endfor -%}
    {%- set reread = deliveries | selectattr('is_pending') | selectattr('marker') | list -%}
    {%- set last_batch = state.batch | int if state else 0 -%}
    {%- do return({
        'deliveries': deliveries,
        'markers': markers,
        'lookups': lookups,
        'first_change': has_changes | min if has_changes else none,
        'has_work': is_replay or has_changes or state.lookups != lookups,
        'last_batch': last_batch,
        'batch': [last_batch + 1, assay.run_number()] | max,
        'old_checked': assay.checked_table(dataset, state.layout) if state else none,
        'is_replay': is_replay,
        'is_new': not state or (is_replay and assay.dialect().has_transactions),
        'cause': cause or ('a lookup table changed' if touched else 'files were read again' if reread else none),
    }) -%}
{% endmacro %}


{% macro landed_deliveries(dataset) %}
    {%- set sql -%}
        select
            manifests.format_version, manifests.sequence, manifests.delivery_id, source_file, sha256, landed_at, state,
            manifests.reason as refusal, duplicate_of, rows_read, separator, settings, reading,
            {{ assay.dialect().join.format('"columns"', "','") }} as "columns",
            decisions.format_version as decision_version,
            -- The latest word on each action stands, and a withdrawal outranks a release.
            case
                when not withdrawal_is_undone then 'withdrawn ' || withdrawal
                when not release_is_undone then 'released ' || release
            end as decision
        from {{ dataset.manifests }} as manifests
        left join (
            select
                {%- for action, noun in {'withdraw': 'withdrawal', 'release': 'release'}.items() %}
                max_by(is_undo, sequence) filter (where action = '{{ action }}') as {{ noun }}_is_undone,
                max_by('by ' || decided_by || ' at ' || substr(decided_at, 1, 16) || ' UTC' || coalesce(': ' || reason, ''), sequence)
                    filter (where action = '{{ action }}') as {{ noun }},
                {%- endfor %}
                max(format_version) as format_version,
                delivery_id
            from {{ dataset.decisions }}
            group by delivery_id
        ) as decisions on decisions.delivery_id = manifests.delivery_id
        order by manifests.sequence
    {%- endset -%}
    {%- set deliveries = assay.recent_deliveries(assay.fetch(sql)) -%}
    {%- for delivery in deliveries if delivery.format_version > 1 or (delivery.decision_version or 1) > 1 -%}
        {%- do exceptions.raise_compiler_error(delivery.delivery_id ~ ' was stored by a newer Assay. Upgrade this one.') -%}
    {%- endfor -%}
    {%- do assay.check_reader_settings(dataset, deliveries) -%}
    {%- do return(deliveries) -%}
{% endmacro %}


{#- An analyst or a pull request may build only the last few days of deliveries. -#}
{% macro recent_deliveries(deliveries) %}
    {%- set days = var('assay_recent_days', none) -%}
    {%- if not days or not deliveries -%}
        {%- do return(deliveries) -%}
    {%- elif target.type != 'athena' or target.name == 'prod' -%}
        {%- do exceptions.raise_compiler_error('assay_recent_days leaves deliveries out, so it is only for'
            ~ ' the dev and ci targets. Remove it to build ' ~ target.name ~ '.') -%}
    {%- endif -%}
    {%- set days = assay.checked_value(('--vars', 'the limit on deliveries'), 'assay_recent_days', days, 'count') -%}
    {%- set newest = modules.datetime.datetime.fromisoformat(deliveries[-1].landed_at) -%}
    {%- do return(deliveries | selectattr('landed_at', '>', (newest - modules.datetime.timedelta(days)) | string) | list) -%}
{% endmacro %}


{#- Bronze that was read under other settings will do, unless it lacks a column that every file must have. -#}
{% macro check_reader_settings(dataset, deliveries) %}
    {%- set stale = deliveries | rejectattr('state', '==', 'duplicate')
        | rejectattr('settings', '==', dataset.reader.fingerprint) | list -%}
    {%- for delivery in stale if not delivery.settings -%}
        {%- do exceptions.raise_compiler_error(assay.named(delivery) ~ ' is part way through being read again. Run `assay land` to finish.') -%}
    {%- endfor -%}
    {%- set message = dataset.file ~ ' has changed how files are read since '
        ~ assay.counted(stale | length, 'delivery', 'deliveries') ~ ' landed' -%}
    {%- for delivery in stale if delivery.state == 'landed' -%}
        {%- set present = (delivery.columns or '').split(',') -%}
        {%- for column in dataset.columns
            if column.name not in present and not column.optional and delivery.landed_at >= (column.since or '') -%}
            {%- do exceptions.raise_compiler_error(message ~ ', and Bronze has no column ' ~ column.name ~ ' for '
                ~ delivery.source_file ~ '. Run `assay land` to read them again. If the column is new, give it a `since`.') -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- if stale -%}
        {%- do exceptions.warn(message ~ '. Run `assay land` to read them again.') -%}
    {%- endif -%}
{% endmacro %}


{#- The ledger's dataset row, and its markers by delivery. Nothing, if either table is missing. -#}
{% macro read_ledger(dataset) %}
    {%- if not load_relation(dataset.verdicts) -%}
        {%- do return((none, {})) -%}
    {%- endif -%}
    {%- set rows = assay.fetch('select * from ' ~ dataset.verdicts ~ " where kind in ('dataset', 'delivery')") -%}
    {%- set state = rows | selectattr('kind', '==', 'dataset') | first -%}
    {%- if not state or state.format_version != assay.ledger_format_version()
        or not load_relation(assay.checked_table(dataset, state.layout)) -%}
        {%- do return((none, {})) -%}
    {%- endif -%}
    {%- set markers = {} -%}
    {%- for row in rows if row.kind == 'delivery' -%}
        {%- do markers.update({row.delivery: row}) -%}
    {%- endfor -%}
    {%- do return((state, markers)) -%}
{% endmacro %}
