{#- The steps of a run that has work. Nothing that a reader sees changes before the commit. -#}
{% macro update_ledger(dataset, plan) %}
    {%- set pending = plan.deliveries | selectattr('is_pending') | selectattr('state', '==', 'landed') | list -%}
    {%- set before = assay.remember_silver(dataset, plan) if plan.cause and plan.ledger.recorded else none -%}
    {%- do assay.try_user_sql(dataset) if plan.is_replay -%}
    {%- do assay.drop_old_spellings(dataset) if plan.is_replay and not assay.dialect().has_transactions -%}
    {%- set work = assay.tables_to_fill(dataset, plan) -%}
    {%- set changes = assay.start_changes(dataset, plan) -%}
    {%- do assay.read_erasures(dataset, plan) if plan.has_erasures -%}

    {%- for group in assay.delivery_groups(pending) if group or plan.is_replay -%}
        {%- set own = dict(group[0].variant, verdicts=work.verdicts, rejections=work.rejections, beside=work.beside) if group and group[0].variant else work -%}
        {%- do assay.judge(own, plan.run, group) -%}
        {%- do assay.leave_out_erased(own, plan, changes, group) if plan.has_erasures and group -%}
        {%- do assay.append('word the reasons', own.rejections, assay.rejections_query(own, group), partition_by='_shelf') -%}
        {%- for job, sql in (assay.result_queries(own, group) if group else []) -%}
            {%- do assay.stage(job, changes, assay.result_columns(), sql) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do assay.stage_kept_results(work, plan, changes, pending | selectattr('kept') | list) -%}
    {%- do assay.tally_deliveries(work, pending, changes) if pending -%}
    {%- set rejudged = plan.deliveries | selectattr('is_pending') | selectattr('recorded') | map(attribute='sequence') | list -%}
    {%- do assay.compare_keys(work, plan, changes, pending) if dataset.is_snapshot -%}

    {%- set remeasured = assay.settle_with_outcomes(work, plan, changes) -%}
    {%- do assay.keep_published_rows(plan) -%}
    {%- set current_run = assay.store_versions(work, plan, changes) if dataset.is_snapshot else none -%}
    {%- set restated = assay.stage_deliveries(dataset, plan, changes, current_run) -%}
    {%- set has_mends = assay.stage_mends(work, plan, changes, restated) -%}
    {%- set rekeyed = rejudged if dataset.is_snapshot
        else assay.compare_keys(work, plan, changes, assay.moved_deliveries(plan, has_mends), changes if has_mends else dataset.ledger) if dataset.key
        else assay.skip_overlaps(work, plan, changes) if dataset.on_overlap == 'skip' else [] -%}

    {%- set obsolete = ['true'] if plan.is_replay else [
        "kind = 'dataset'",
        "kind = 'delivery' and " ~ assay.among('delivery', restated),
        "kind in ('rule', 'measure', 'erase') and " ~ assay.among('delivery', rejudged),
        "kind = 'key' and " ~ assay.among('delivery', rekeyed),
        "kind = 'rule' and " ~ assay.among('delivery', remeasured)
            ~ ' and rule in (' ~ assay.literals(dataset.measured | map(attribute='name') | list or ['']) | join(', ') ~ ')',
    ] + ["kind = 'mend'"] * has_mends -%}

    {#- From here until they are back these give an error, where otherwise silver would be wrong or look empty. -#}
    {%- set swapped = ['verdicts', 'rejections', 'versions'] if work.verdicts != dataset.verdicts else [] -%}
    {%- set has_other_feed = plan.ledger.state and dataset.is_snapshot == (not plan.ledger.state.get('current_run')) -%}
    {%- for role in swapped + (['silver'] if has_other_feed else []) -%}
        {%- do assay.drop_table(dataset[role]) -%}
    {%- endfor -%}
    {%- do assay.commit_changes(dataset, plan, changes, obsolete) -%}
    {%- for role in swapped if load_relation(work[role]) -%}
        {%- do assay.rename_table(work[role], dataset[role]) -%}
    {%- endfor -%}

    {%- do assay.drop_old_tables(dataset) if plan.ledger.is_older -%}
    {%- do assay.sweep(dataset, plan, rejudged, current_run) -%}
    {#- Last, because while it is there the next run knows that this one did not finish. -#}
    {%- do assay.drop_table(changes) -%}
    {%- do assay.report_replay(dataset, plan, before) if before -%}
{% endmacro %}


{#-
    The dataset, with the tables that this run fills. A transaction can empty the usual ones. Without
    one, other columns need new tables beside those that are being read.
-#}
{% macro tables_to_fill(dataset, plan) %}
    {%- if assay.dialect().has_transactions -%}
        {%- for role in ['verdicts', 'rejections', 'spellings', 'evidence', 'selections', 'versions'] if plan.is_replay -%}
            {%- do assay.drop_table(dataset[role]) -%}
        {%- endfor -%}
    {%- elif (load_relation(dataset.verdicts) or load_relation(dataset.rejections))
        and not (plan.ledger.is_whole and plan.ledger.state.columns_fingerprint == dataset.columns_fingerprint) -%}
        {%- do return(dict(
            dataset, verdicts=assay.scratch_name(dataset.verdicts, 'new_' ~ plan.run),
            rejections=assay.scratch_name(dataset.verdicts, 'rejections_' ~ plan.run),
            versions=assay.scratch_name(dataset.verdicts, 'versions_' ~ plan.run), beside=dataset.verdicts,
        )) -%}
    {%- endif -%}
    {%- do return(dataset) -%}
{% endmacro %}


{#- Stages the dataset's row, and that of each delivery which has changed. Returns those deliveries. -#}
{% macro stage_deliveries(dataset, plan, changes, current_run) %}
    {%- set rows = [] -%}
    {%- for delivery in plan.deliveries -%}
        {%- for name in ['status', 'reason', 'rule_hold', 'history_hold', 'decision', 'precedence', 'published_at', 'replaced_at']
            + ['rows_added', 'rows_changed', 'rows_removed', 'rows_current', 'is_superseded', 'step'] * dataset.is_snapshot
            if (delivery.is_pending or delivery[name] != delivery.recorded[name]) and not (rows and rows[-1].sequence == delivery.sequence) -%}
            {%- do rows.append(dict(delivery, kind='delivery', delivery=delivery.sequence, format_version=none)) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do assay.stage_rows(changes, rows + [{
        'kind': 'dataset', 'format_version': assay.ledger_format_version(), 'last_run': plan.run, 'last_decision': plan.last_decision,
        'rules_fingerprint': dataset.fingerprint, 'columns_fingerprint': dataset.columns_fingerprint, 'lookups_fingerprint': plan.lookups,
        'last_replay': plan.run if plan.is_replay else plan.ledger.state.last_replay | int, 'current_run': current_run,
    }]) -%}
    {%- do return(rows | map(attribute='delivery') | list) -%}
{% endmacro %}


{#-
    Clears away rows that were judged again, and whatever a run that died has left. It follows the
    commit, after which no run that started earlier can still publish.
-#}
{% macro sweep(dataset, plan, rejudged, current_run) %}
    {%- set has_transactions, is_old = assay.dialect().has_transactions, ' where _batch < ' ~ assay.batch_of(plan.run, 0) -%}
    {%- set has_leftovers = rejudged or not has_transactions and (plan.is_replay or assay.old_scratch(dataset.verdicts, plan.run)) -%}
    {%- for table in [dataset.verdicts, dataset.rejections, dataset.evidence] if plan.ledger.state and has_leftovers -%}
        {%- do assay.run('clear away what no longer counts', 'delete from ' ~ table ~ is_old ~ ' and not ' ~ assay.is_committed(dataset)) -%}
    {%- endfor -%}
    {%- if current_run == plan.run and plan.ledger.state -%}
        {%- do assay.run('clear away the last silver', 'delete from ' ~ dataset.versions ~ ' where _current_in between 1 and ' ~ (plan.run - 1)) -%}
        {%- do assay.run('clear away what no longer counts', 'delete from ' ~ dataset.versions ~ ' where _ended_by < ' ~ assay.batch_of(plan.run, 0)
            ~ ' and _ended_by not in (select step from ' ~ dataset.ledger ~ ' where step is not null)') if has_leftovers or not assay.committed_length(
            plan, plan.deliveries | selectattr('status', '==', 'published') | sort(attribute='turn')) -%}
    {%- endif -%}
    {%- for table in [dataset.spellings, dataset.selections]
        if plan.ledger.state and load_relation(table) and plan.deliveries | selectattr('is_pending') | selectattr('state', '==', 'landed') | first -%}
        {%- set newest = plan.ledger.recorded.values() | selectattr('rows_read') | map(attribute='batch') | map('int') | max | default(0) -%}
        {%- do assay.run("clear away the last run's working", 'delete from ' ~ table ~ is_old
            ~ ('' if has_leftovers or plan.is_replay else ' and _batch >= ' ~ assay.batch_of(newest // 1000000, 0))) -%}
    {%- endfor -%}
    {%- do assay.drop_old_scratch(dataset.verdicts, plan.run) if not has_transactions -%}
{% endmacro %}
