{#-
    Each delivery's status. A hold depends only on the delivery and on those that landed before it,
    so deliveries are settled in order, and a change reopens only those from there on.

    The ledger keeps three holds as JSON, released or not: `own_hold` for its rows, `rule_hold` for a
    measured rule, and `history_hold` for how it compares with earlier deliveries.
-#}

{#- Gives each pending delivery its counts, and any hold that its rows bring on it. -#}
{% macro tally_deliveries(dataset, pending, changes) %}
    {%- set rows = assay.fetch(assay.tallies_query(dataset, pending, changes), 'count the rows of each file, and find what holds it') -%}
    {%- set tallies = dict(zip(rows | map(attribute='delivery'), rows)) -%}
    {%- for delivery in pending -%}
        {%- set tally = tallies.get(delivery.sequence, {}) -%}
        {%- set read, invalid, not_data = tally.get('rows_read', 0) | int, tally.get('rows_invalid', 0) | int, tally.get('rows_not_data', 0) | int -%}
        {%- if read != delivery.rows_read -%}
            {%- do exceptions.raise_compiler_error('Bronze has ' ~ assay.counted(read, 'row') ~ ' of ' ~ delivery.delivery_id
                ~ ', and its manifest says ' ~ delivery.rows_read ~ '. Nothing was published. Run `assay land`, then try again.') -%}
        {%- endif -%}
        {%- set column = (delivery.variant or dataset).columns | selectattr('name', '==', tally.column_name) | first -%}
        {#- The share is compared in whole numbers, as 0.29 * 100 is not 29. -#}
        {%- set hold = {'code': 'mixed_settings'} if delivery.is_mixed else dict(
            assay[column.family ~ '_choice'](column) if column else {},
            code='evidence', finding=tally.finding, row=tally._source_row | int, column=tally.column_name, example=tally.spelling,
        ) if tally.finding else {'code': 'rule', 'rule': tally.rule, 'example': tally.rule_reason} if tally.rule else {
            'code': 'max_rejected', 'failed': invalid - not_data, 'rows': assay.counted(read - not_data, 'row is', 'rows are'),
            'limit': dataset.max_rejected | float, 'size': tally.size | int, 'example': tally.example, 'rules': tally.rules,
        } if (invalid - not_data) * 1000000000 > (dataset.max_rejected | float * 1e9) | round | int * (read - not_data) -%}
        {%- set is_kept = delivery.kept and delivery.kept.has_same_settings and delivery.kept.invalid == invalid -%}
        {%- set hold = assay.kept_hold(hold, delivery.kept.own_hold) if is_kept else hold -%}
        {%- do delivery.update(
            rows_invalid=invalid, rows_not_data=not_data, first_day=tally.get('first_day'), last_day=tally.get('last_day'),
            own_hold=tojson(hold) if hold else none,
        ) -%}
    {%- endfor -%}
{% endmacro %}


{#-
    Settles the deliveries, with the holds of measured rules. A hold on a resend decides whether the earlier
    version stays in later deliveries' history, so this repeats until nothing changes.
    Returns the deliveries whose outcomes it staged.
-#}
{% macro settle_with_outcomes(dataset, plan, changes) %}
    {%- set looks_back = assay.deepest_history(dataset) > 0 -%}
    {%- set reopened = [] -%}
    {%- do assay.note_overwritten(dataset, plan) -%}
    {%- for delivery in plan.deliveries -%}
        {%- for name in ['rows_invalid', 'rows_not_data', 'first_day', 'last_day', 'own_hold', 'rule_hold', 'history_hold',
            'rows_added', 'rows_changed', 'rows_removed', 'rows_current', 'rows_in_conflict', 'is_superseded', 'step'] -%}
            {%- do delivery.setdefault(name, none if delivery.is_pending else delivery.recorded[name]) -%}
        {%- endfor -%}
        {%- if dataset.measured and delivery.state == 'landed' and (delivery.is_pending or looks_back and delivery.sequence >= plan.first_change) -%}
            {%- do reopened.append(delivery) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- set sequences, comparisons, tried = reopened | map(attribute='sequence') | list, {}, [] -%}
    {%- set measures = 'select * from ' ~ changes ~ " where kind = 'measure'" ~ ('' if plan.is_replay or not looks_back else
        '\nunion all\nselect *, false from ' ~ dataset.ledger ~ " where kind = 'measure' and not "
        ~ assay.among('delivery', plan.deliveries | selectattr('is_pending') | map(attribute='sequence'))) -%}
    {%- for attempt in range(reopened | length + 2) -%}
        {%- do assay.settle_deliveries(dataset, plan, changes, comparisons) -%}
        {%- set sql = assay.outcomes_query(dataset, plan.deliveries, sequences, measures) if reopened else none -%}
        {%- if not sql or sql in tried[-1:] or not dataset.measured | selectattr('holds') | first -%}
            {%- do assay.stage('decide the measured rules', changes, assay.result_columns(), sql) if sql -%}
            {%- do return(sequences) -%}
        {%- endif -%}
        {%- do tried.append(sql) -%}
        {%- set rows = assay.fetch(assay.first_holds('(\n' ~ sql ~ '\n) as outcomes'), 'find the files that a measured rule holds') -%}
        {%- set holds = dict(zip(rows | map(attribute='delivery'), rows)) -%}
        {%- for delivery in reopened -%}
            {%- set hold = holds.get(delivery.sequence) -%}
            {%- do delivery.update(rule_hold=hold and tojson({'code': 'rule', 'rule': hold.rule, 'example': hold.rule_reason})) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do exceptions.raise_compiler_error('The holds of ' ~ dataset.name ~ ' did not settle. Nothing was published.') -%}
{% endmacro %}


{#- Gives every delivery its status. `comparisons` keeps what this has queried, for another try. -#}
{% macro settle_deliveries(dataset, plan, changes, comparisons) %}
    {#- By path, the versions that nothing has replaced, and the zips that were refused; by column, the last published header with a unit; and see copies.sql. -#}
    {%- set past, first = {'unreplaced': {}, 'zips': {}, 'units': {}, 'heading': none, 'originals': {}, 'snapshot': none}, plan.first_change -%}
    {%- set ordered = plan.deliveries | sort(attribute='landing,turn') if dataset.is_snapshot else plan.deliveries -%}
    {%- for delivery in ordered if delivery.sequence < first -%}
        {%- do assay.settle(dataset, delivery, assay.original_of(delivery, past.originals) if delivery.records in past.originals else none, past) -%}
    {%- endfor -%}

    {%- set reopened = ordered | selectattr('sequence', '>=', first) | list -%}
    {%- do assay.note_backfills(dataset, plan.deliveries, reopened[0].landing) if reopened and dataset.key and dataset.file_date -%}
    {%- set comparable = reopened | list -%}
    {%- for versions in past.unreplaced.values() if not dataset.is_snapshot -%}
        {%- do comparable.extend(versions) -%}
    {%- endfor -%}
    {%- set comparable = comparable | selectattr('state', '==', 'landed') | rejectattr('is_withdrawn') | sort(attribute='sequence') -%}
    {%- set is_current = assay.is_current(dataset, plan) -%}
    {%- for name in ['overlaps', 'repeated_values', 'merged_keys', 'rival_files'] if name not in comparisons -%}
        {%- do comparisons.update({name: assay[name](dataset, comparable, first, is_current)}) -%}
    {%- endfor -%}
    {%- set resends = {'deliveries': comparable, 'first': first, 'is_current': is_current, 'duplicates': []} -%}
    {%- set kept_until = assay.kept_until(plan) -%}
    {%- for delivery in reopened -%}
        {%- set original, number = assay.original_of(delivery, past.originals), delivery.sequence -%}
        {%- set versions = past.unreplaced.get(assay.version_group(dataset, delivery), []) -%}
        {%- do delivery.update(rows_added=none, rows_changed=none, rows_removed=none) -%}
        {%- set is_duplicate = original and assay.is_duplicate(delivery, original, past.snapshot) -%}
        {%- do resends.duplicates.append(number) if is_duplicate -%}
        {%- set is_compared = delivery.state == 'landed' and not (delivery.is_withdrawn or is_duplicate) -%}
        {%- set hold = is_compared and (
            dataset.is_snapshot and assay.snapshot_hold(dataset, plan, changes, ordered, delivery, comparisons)
            or assay.unit_hold(dataset, delivery, past.units)
            or number in comparisons.merged_keys and assay.key_hold(dataset, delivery, comparisons.merged_keys[number])
            or number in comparisons.rival_files and assay.order_hold(delivery, assay.open_rivals(delivery, comparisons.rival_files[number]))
            or versions and assay.resend_hold(dataset, delivery, versions, assay.known_spans(dataset, resends, comparisons))
            or number in comparisons.repeated_values and assay.likely_key_hold(dataset, comparisons.repeated_values[number])
            or number in comparisons.overlaps and assay.overlap_hold(dataset, delivery, comparisons.overlaps[number])
        ) -%}
        {%- set is_kept = is_compared and number <= kept_until and not plan.kept.decisions.get(number | string, '').startswith('withdrawn') -%}
        {%- set hold = assay.kept_hold(hold, plan.kept.history.get(number | string)) if is_kept else hold -%}
        {%- do delivery.update(history_hold=tojson(hold) if hold else none) -%}
        {%- do assay.settle(dataset, delivery, original, past) -%}
    {%- endfor -%}
    {%- do assay.settle_duplicates(plan.deliveries) -%}
{% endmacro %}


{% macro settle(dataset, delivery, original, past) %}
    {%- set is_duplicate = original and assay.is_duplicate(delivery, original, past.snapshot) -%}
    {%- set hold = original and tojson(assay.copy_reason('copy', original)) or delivery.own_hold or delivery.rule_hold or delivery.history_hold -%}
    {%- do delivery.update(precedence=delivery.turn, published_at=none, replaced_at=none) -%}
    {#- Bronze of format 1 marked some copies itself. -#}
    {%- do delivery.update(duplicate_of=original.sequence if is_duplicate else none) if delivery.state != 'duplicate' -%}
    {%- if delivery.is_withdrawn -%}
        {%- do assay.give_status(delivery, 'withdrawn', {'code': 'withdrawn', 'example': delivery.decision}) -%}
    {%- elif delivery.duplicate_of -%}
        {%- do delivery.update(status='duplicate') -%}
    {%- elif delivery.state == 'refused' -%}
        {%- do assay.give_status(delivery, 'refused', {'code': 'refused', 'example': delivery.refusal}) -%}
    {%- elif hold and not delivery.decision -%}
        {%- do assay.give_status(delivery, 'held', fromjson(hold)) -%}
    {%- else -%}
        {%- do assay.give_status(delivery, 'published', {'code': 'released', 'example': delivery.decision} if hold else none) -%}
        {%- do delivery.update(published_at=hold and delivery.released_at or delivery.landed_at) -%}
        {#- Most files have the `heading` of the last one published, whose units are noted already. -#}
        {%- for column, header, _ in (assay.header_units(dataset, delivery) if past.heading != [delivery.header, delivery.columns] else []) -%}
            {%- do past.units.update({column.name: header}) -%}
        {%- endfor -%}
        {%- do past.update(heading=[delivery.header, delivery.columns]) -%}
        {%- do past.update(snapshot=delivery) if dataset.is_snapshot and not delivery.mends and (not past.snapshot or past.snapshot.turn < delivery.turn) -%}
    {%- endif -%}
    {%- do assay.note_original(delivery, past.originals) if not delivery.duplicate_of -%}

    {#- A resend keeps the precedence of what it replaces, so it does not override a later file. -#}
    {%- if delivery.status in ['published', 'held', 'refused'] -%}
        {%- set versions = past.unreplaced.setdefault(assay.version_group(dataset, delivery), []) -%}
        {%- if delivery.status == 'published' and versions -%}
            {%- do delivery.update(precedence=versions[0].precedence) -%}
            {%- do assay.replace_versions(versions, delivery) -%}
        {%- endif -%}
        {%- do versions.append(delivery) -%}
    {%- endif -%}

    {#- A zip is a delivery only while it cannot be unpacked. -#}
    {%- if delivery.archive == delivery.source_file -%}
        {%- do past.zips.setdefault(delivery.archive, []).append(delivery) if delivery.status == 'refused' -%}
    {%- elif delivery.archive in past.zips -%}
        {%- do assay.replace_versions(past.zips[delivery.archive], delivery) -%}
    {%- endif -%}
{% endmacro %}


{% macro replace_versions(versions, delivery) %}
    {%- for version in versions -%}
        {%- do assay.give_status(version, 'replaced', {'code': 'replaced', 'other': delivery.delivery_id}) -%}
        {%- do version.update(replaced_by=delivery.sequence, replaced_at=delivery.published_at or delivery.landed_at) -%}
    {%- endfor -%}
    {%- do versions.clear() -%}
{% endmacro %}


{#- Deliveries with the same group are versions of one another. -#}
{% macro version_group(dataset, delivery) %}
    {%- do return(delivery.sequence if dataset.on_resend == 'add' else delivery.source_file) -%}
{% endmacro %}


{#- The CTE `lines (_version, _line)`: each delivery that has other versions, with the first of them. -#}
{% macro version_lines(dataset, deliveries) -%}
    {%- set members = [(0, 0)] -%}
    {%- for _, versions in deliveries | groupby('source_file', case_sensitive=true) if dataset.on_resend != 'add' and versions | length > 1 -%}
        {%- for version in versions -%}
            {%- do members.append((version.sequence, versions[0].sequence)) -%}
        {%- endfor -%}
    {%- endfor -%}
lines (_version, _line) as (values {{ members | join(', ') }})
{%- endmacro %}
