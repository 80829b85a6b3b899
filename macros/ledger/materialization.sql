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
    {%- do return({'relations': [dataset.verdicts.incorporate(type='table'), dataset.arrivals.incorporate(type='view')]}) -%}
{% endmaterialization %}


{% macro update_ledger(dataset, plan) %}
    {%- set pending = plan.deliveries | selectattr('is_pending') | selectattr('state', '==', 'landed') | list -%}
    {%- for delivery in pending -%}
        {%- do delivery.update(batch=plan.batch * 1000000 + delivery.sequence) -%}
    {%- endfor -%}
    {%- do assay.try_user_sql(dataset) if plan.is_replay -%}
    {%- do assay.drop_stored_tables(dataset) if plan.is_new and assay.dialect().has_transactions -%}

    {%- set changes = assay.create_scratch(dataset.verdicts, 'changes_' ~ plan.batch, assay.ledger_select({}) ~ ' where false') -%}
    {%- for group in assay.delivery_groups(pending) if group or plan.is_replay -%}
        {%- do assay.judge(dataset, plan, group) -%}
        {%- if group -%}
            {%- do assay.run('count how each rule fared', 'insert into ' ~ changes ~ '\n' ~ assay.rule_result_rows(dataset, group)) -%}
            {%- do assay.stage_measures(dataset, group, changes) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- do assay.tally_deliveries(dataset, pending, changes) if pending -%}
    {%- set is_current = assay.is_current(dataset, plan) -%}
    {%- set remeasured = assay.settle_with_outcomes(dataset, plan, changes, is_current) -%}
    {%- do assay.keep_published_rows(dataset, plan) if not should_full_refresh() -%}
    {%- set remarked = assay.stage_markers(dataset, plan, changes) -%}

    {%- set moved = assay.moved_deliveries(plan.deliveries) -%}
    {%- if dataset.key and moved -%}
        {%- do adapter.execute('insert into ' ~ changes ~ '\n' ~ assay.key_changes(dataset, plan, moved, changes, is_current)) -%}
        {%- do assay.store_conflicts(dataset, plan, changes, is_current) -%}
    {%- endif -%}

    {%- set rejudged = plan.deliveries | selectattr('is_pending') | map(attribute='sequence') | select('in', plan.markers) | list -%}
    {%- if not plan.is_new -%}
        {%- set obsolete = {'delivery': remarked, 'rule': rejudged, 'measure': rejudged, 'row': moved | map(attribute='sequence') | list} -%}
        {%- do assay.stage_removals(dataset, changes, dict({}.fromkeys(obsolete) if plan.is_replay else obsolete, dataset=none), remeasured) -%}
    {%- endif -%}
    {#- Views of the old columns must fail from here on, where otherwise they would look empty. -#}
    {%- do assay.drop_other_layouts(dataset) if plan.is_replay and not assay.dialect().has_transactions -%}
    {%- do assay.commit_changes(dataset, plan, changes) -%}
    {%- do assay.drop_table(changes) -%}
    {%- do assay.sweep(dataset, plan.batch, not assay.dialect().has_transactions or (rejudged and not plan.is_new)) -%}
    {%- for table in [dataset.spellings, dataset.selections] if pending and not plan.is_new and load_relation(table) -%}
        {%- do assay.run('clear away the last run', 'delete from ' ~ table ~ ' where _batch < ' ~ plan.batch * 1000000) -%}
    {%- endfor -%}
{% endmacro %}


{% macro drop_stored_tables(dataset) %}
    {%- for ending in ['', '__clean', '__rest'] -%}
        {%- set old = load_relation(dataset.checked.replace_path(identifier=dataset.checked.identifier ~ ending)) -%}
        {%- do adapter.drop_relation(old) if old -%}
    {%- endfor -%}
    {%- for table in [dataset.rejections, dataset.spellings, dataset.evidence, dataset.selections] if load_relation(table) -%}
        {%- do adapter.drop_relation(load_relation(table)) -%}
    {%- endfor -%}
{% endmacro %}


{#- What a file shows of itself can be new to Assay, or to a setting. That must not take published rows away unasked. -#}
{% macro keep_published_rows(dataset, plan) %}
    {%- set lines = [] -%}
    {%- for delivery in plan.deliveries if delivery.status == 'held' and (plan.is_upgrade or delivery.has_evidence) -%}
        {%- set before = plan.previous.get(delivery.sequence, {}) -%}
        {%- if before.status == 'published' and not before.decision -%}
            {%- do lines.append(assay.printable('{} is published, and would now be held: {}. To keep it: assay release {}'.format(
                assay.named(delivery), delivery.reason if assay.shows_values() else delivery.cause, delivery.delivery_id))) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- if lines -%}
        {%- do exceptions.raise_compiler_error(lines[:20] | join('\n') ~ '\nNothing was changed. To hold all such files, use --full-refresh.') -%}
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
