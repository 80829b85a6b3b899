{#- Judges what is new and publishes it. Whatever the flags, it publishes all or nothing. -#}
{% materialization assay_verdicts, default %}
    {%- set dataset = assay.dataset(assay.own_dataset_name('verdicts')) -%}
    {%- do assay.check_yaml_text(dataset) -%}
    {%- do assay.refuse_partial_build() -%}
    {%- do assay.open_bronze(dataset) -%}
    {%- do assay.keep_quality_views(dataset) if not load_relation(dataset.ledger) and assay.old_ledger_query(dataset) -%}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {%- do adapter.execute('select 1', auto_begin=true) if assay.dialect().has_transactions -%}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}

    {%- set plan = assay.plan(dataset) -%}
    {%- do assay.show_bronze(dataset, plan) -%}
    {%- do assay.update_ledger(dataset, plan) if plan.has_work -%}
    {%- do assay.note_changes(dataset, none if plan.is_replay else plan.last_run) -%}
    {#- On Athena, a view that was made before the catalog had an erasure's fields does not read them. -#}
    {%- do assay.show_ledger(dataset) if plan.is_replay or (plan.has_work and plan.has_erasures) or not (load_relation(dataset.deliveries) and load_relation(dataset.rule_results)
        and load_relation(dataset.departed) and load_relation(dataset.erased)) -%}

    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {%- do adapter.commit() -%}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {%- do store_raw_result('main', message=assay.run_message(plan), code='OK',
        rows_affected=plan.deliveries | selectattr('is_pending') | list | length) -%}
    {%- do return({'relations': [dataset.verdicts.incorporate(type='table')]}) -%}
{% endmaterialization %}
