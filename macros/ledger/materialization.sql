{#- Brings `checked_<dataset>` and the ledger up to date. Whatever the flags, it publishes all or nothing. -#}
{% materialization assay_verdicts, default %}
    {%- set dataset = assay.dataset(assay.own_dataset_name('verdicts')) -%}
    {%- do assay.check_yaml_text(dataset) -%}
    {%- do assay.refuse_partial_build() -%}
    {%- do assay.open_bronze(dataset) -%}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {%- do adapter.execute('select 1', auto_begin=true) if assay.dialect().has_transactions -%}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}

    {%- set plan = assay.plan(dataset) -%}
    {%- do assay.show_bronze(dataset, plan) -%}
    {%- if plan.has_work -%}
        {%- set before = assay.remember_silver(dataset, plan) if plan.cause and plan.markers else none -%}
        {%- do assay.update_ledger(dataset, plan) -%}
        {%- do assay.report_replay(dataset, plan, before) if before -%}
    {%- endif -%}

    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {%- do adapter.commit() -%}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {%- do store_raw_result('main', message=assay.run_message(plan), code='OK', rows_affected=none) -%}
    {%- set views = [dataset.checked.incorporate(type='view')] if assay.dialect().screens_rows else [] -%}
    {%- do return({'relations': [dataset.verdicts.incorporate(type='table')] + assay.stored_tables(dataset.checked) + views}) -%}
{% endmaterialization %}


{% macro update_ledger(dataset, plan) %}
    {%- set pending = plan.deliveries | selectattr('is_pending') | selectattr('state', '==', 'landed') | list -%}
    {%- set judged = pending | map(attribute='sequence') | list -%}

    {%- set dataset = assay.with_decimal_marks(dataset, pending) -%}
    {%- do dataset.update(row_sets=assay.create_row_sets(dataset, pending, plan.batch)) -%}
    {%- do assay.store_checked_rows(dataset, plan, pending) -%}
    {%- set changes = assay.create_scratch(
        dataset.verdicts, 'changes_' ~ plan.batch, assay.rule_result_rows(dataset, judged, plan.batch)
    ) -%}
    {%- do assay.tally_deliveries(dataset, pending, changes, plan.batch) if pending -%}
    {%- do assay.stage_measures(dataset, pending, changes, plan.batch) if pending -%}
    {%- set is_current = assay.is_current(dataset, plan) -%}
    {%- set remeasured = assay.settle_with_outcomes(dataset, plan, changes, is_current) -%}
    {%- set remarked = assay.stage_markers(dataset, plan, changes) -%}

    {%- set moved = assay.moved_deliveries(plan.deliveries) -%}
    {%- if dataset.key and moved -%}
        {%- do adapter.execute('insert into ' ~ changes ~ '\n' ~ assay.key_changes(dataset, plan, moved, changes, is_current)) -%}
        {%- do assay.stage_raw_text(dataset, plan.deliveries, changes) -%}
    {%- endif -%}

    {%- set rejudged = plan.deliveries | selectattr('is_pending') | map(attribute='sequence') | select('in', plan.markers) | list -%}
    {%- if not plan.is_new -%}
        {%- set obsolete = {'delivery': remarked, 'rule': rejudged, 'measure': rejudged, 'row': moved | map(attribute='sequence') | list} -%}
        {%- do assay.stage_removals(dataset, changes, dict({}.fromkeys(obsolete) if plan.is_replay else obsolete, dataset=none), remeasured) -%}
    {%- endif -%}
    {#- Views of the old columns must fail from here on, where otherwise they would look empty. -#}
    {%- do assay.drop_other_layouts(dataset) if plan.is_replay and not assay.dialect().has_transactions -%}
    {%- do assay.commit_changes(dataset, plan, changes) -%}
    {%- for table in [changes] + dataset.row_sets.values() | list -%}
        {%- do assay.drop_table(table) -%}
    {%- endfor -%}
    {%- if not assay.dialect().has_transactions or (rejudged and not plan.is_new) -%}
        {%- do assay.sweep(dataset, plan.batch) -%}
    {%- endif -%}
{% endmacro %}


{#- Stages the dataset's row and each marker that has changed. Returns the deliveries of those markers. -#}
{% macro stage_markers(dataset, plan, changes) %}
    {%- set settled = ['status', 'reason', 'cause', 'rule_hold', 'clash', 'decision', 'place'] -%}
    {%- set rows = [] -%}
    {%- for delivery in plan.deliveries -%}
        {%- set differences = [] -%}
        {%- for name in settled if delivery.is_pending or delivery[name] != delivery.marker[name] -%}
            {%- do differences.append(name) -%}
        {%- endfor -%}
        {%- if differences -%}
            {%- do rows.append(dict(
                delivery, kind='delivery', delivery=delivery.sequence, rows_checked=delivery.rows_read,
                batch=plan.batch if delivery.is_pending else delivery.marker.batch,
            )) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- set state = {
        'kind': 'dataset', 'delivery': 0, 'batch': plan.batch, 'fingerprint': dataset.fingerprint, 'layout': dataset.layout,
        'lookups': plan.lookups, 'last_decision': plan.get('last_decision'), 'format_version': assay.ledger_format_version(),
    } -%}
    {%- do assay.stage_rows(changes, rows + [state], state | list + settled + [
        'delivery_id', 'source_file', 'sha256', 'landed_at', 'own_hold', 'rows_checked', 'rows_failed',
    ]) -%}
    {%- do return(rows | map(attribute='delivery') | list) -%}
{% endmacro %}
