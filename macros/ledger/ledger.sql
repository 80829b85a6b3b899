{#-
    The table `ledger_<dataset>` says what counts. The other tables only grow, and a row of theirs counts
    once the ledger names its batch. So one write to the ledger publishes a whole run.
-#}

{% macro ledger_format_version() %}
    {%- do return(4) -%}
{% endmacro %}


{#- By kind of row, the columns that it fills. -#}
{% macro ledger_kinds() %}
    {%- set result = {
        'delivery': 'integer', 'rule': 'varchar', 'part': 'integer', 'outcome': 'varchar', 'rows_checked': 'bigint',
        'rows_failed': 'bigint', 'metric': 'double', 'expected_low': 'double', 'expected_high': 'double',
        'holds_file': 'boolean', 'rule_reason': 'varchar',
    } -%}
    {%- do return({
        'dataset': {
            'format_version': 'integer', 'last_run': 'bigint', 'last_decision': 'integer',
            'rules_fingerprint': 'varchar', 'columns_fingerprint': 'varchar', 'lookups_fingerprint': 'varchar',
            'last_replay': 'bigint', 'current_run': 'bigint',
        },
        'delivery': {
            'delivery': 'integer', 'delivery_id': 'varchar', 'source_file': 'varchar', 'sha256': 'varchar',
            'landed_at': 'timestamp', 'batch': 'bigint', 'judged_under': 'varchar', 'rows_read': 'bigint',
            'rows_invalid': 'bigint', 'rows_not_data': 'bigint', 'own_hold': 'varchar', 'rule_hold': 'varchar',
            'history_hold': 'varchar', 'decision': 'varchar', 'status': 'varchar', 'precedence': 'bigint',
            'reason_code': 'varchar', 'holding_rule': 'varchar', 'reason': 'varchar', 'cause': 'varchar',
            'file_date': 'timestamp', 'is_late': 'boolean', 'delivered_by': 'varchar', 'delivered_why': 'varchar',
            'published_at': 'varchar', 'replaced_at': 'varchar', 'first_day': 'varchar', 'last_day': 'varchar',
            'rows_added': 'bigint', 'rows_changed': 'bigint', 'rows_removed': 'bigint',
            'rows_current': 'bigint', 'rows_in_conflict': 'bigint', 'is_superseded': 'boolean', 'step': 'bigint',
            'rows_erased': 'bigint', 'rows_to_erase': 'bigint',
        },
        'rule': result,
        'measure': result,
        'key': {'delivery': 'integer', 'source_row': 'bigint', 'key_outcome': 'varchar', 'valid_version': 'varchar'},
        'mend': {'delivery': 'integer', 'source_row': 'bigint', 'key_outcome': 'varchar'},
        'erase': {'delivery': 'integer', 'source_row': 'bigint', 'erased_by': 'varchar'},
        'change': {'delivery': 'integer', 'changed_in': 'bigint'},
    }) -%}
{% endmacro %}


{% macro ledger_columns() %}
    {%- set columns = {'kind': 'varchar'} -%}
    {%- for own in assay.ledger_kinds().values() -%}
        {%- do columns.update(own) -%}
    {%- endfor -%}
    {%- do return(columns) -%}
{% endmacro %}


{#- An empty table for this run's changes: rows to add to the ledger, and rows to remove from it. -#}
{% macro start_changes(dataset, plan) %}
    {%- do return(assay.create_scratch('start the list of changes to the ledger', dataset.verdicts, 'changes_' ~ plan.run,
        assay.no_rows(dict(assay.ledger_columns(), is_removal='boolean'), is_stored=true))) -%}
{% endmacro %}


{% macro stage(job, changes, columns, sql, is_removal='false') %}
    {%- do assay.run(job, 'insert into {} (is_removal, {})\nselect {}, {}\nfrom (\n{}\n) as staged'.format(
        changes, columns | join(', '), is_removal, columns | join(', '), sql)) -%}
{% endmacro %}


{#- Stages dicts as rows of the ledger, in statements short enough for Athena. It is slow to plan a long `values`, so they go as JSON. -#}
{% macro stage_rows(changes, rows) %}
    {%- set kinds = assay.ledger_kinds() -%}
    {%- set types = {} -%}
    {%- for name, type in dict(kinds.dataset, kind='varchar', **kinds.delivery).items()
        if rows | map(attribute=name) | select('defined') | reject('none') | first is defined -%}
        {%- do types.update({name: type}) -%}
    {%- endfor -%}
    {%- set statements = [{'rows': [], 'size': 0}] -%}
    {%- for row in rows -%}
        {%- set values = [] -%}
        {%- for name in types -%}
            {%- do values.append(none if row.get(name) is none else row[name] | string) -%}
        {%- endfor -%}
        {%- do statements.append({'rows': [], 'size': 0}) if statements[-1].size > 200000 -%}
        {%- do statements[-1].rows.append(tojson(values).replace("'", "''")) -%}
        {%- do statements[-1].update(size=statements[-1].size + statements[-1].rows[-1] | length) -%}
    {%- endfor -%}
    {%- for statement in statements -%}
        {%- set sql -%}
select
    {%- for name, type in types.items() %}
    cast(cells[{{ loop.index }}] as {{ assay.dialect().stored_types.get(type, type) }}) as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
from unnest({{ assay.dialect().json_rows.format("'[\n    " ~ statement.rows | join(',\n    ') ~ "\n]'") }}) as written (cells)
        {%- endset -%}
        {%- do assay.stage("note each file's status", changes, types | list, sql) -%}
    {%- endfor -%}
{% endmacro %}


{#- The one write that readers can see. It fails if another run has written since this one planned. -#}
{% macro commit_changes(dataset, plan, changes, obsolete) %}
    {%- set names, identity = assay.ledger_columns() | list, {'delivery': 0, 'rule': "''", 'part': 0, 'source_row': 0} -%}
    {%- if plan.is_new -%}
        {%- do assay.drop_table(dataset.ledger) -%}
        {%- do return(assay.create_table('publish', dataset.ledger, 'select ' ~ names | join(', ') ~ ' from ' ~ changes, 'kind')) -%}
    {%- endif -%}
    {%- set mark = {'kind': "'change'", 'delivery': 'delivery', 'changed_in': plan.run} -%}
    {%- set guarded -%}
with staged as (

    select is_removal, {{ names | join(', ') }} from {{ changes }}
    union all
    select true, {{ names | join(', ') }} from {{ dataset.ledger }}
    where {{ obsolete | join('\n        or ') }}

)

select marked.*
from (
    select * from staged
    {%- if not plan.is_replay %}
    union all
    -- A delivery whose rows in silver may change gets a new mark in place of its last, for incremental models.
    select steps.is_removal{% for name in names %}, {{ mark.get(name, 'null') }}{% endfor %}
    from (select distinct delivery from staged where kind in ('delivery', 'key', 'mend')) as touched
    cross join (values (true), (false)) as steps (is_removal)
    {%- endif %}
) as marked
cross join (select last_run as run_now from {{ dataset.ledger }} where kind = 'dataset') as state
where {{ assay.or_fail('run_now = ' ~ plan.last_run, 'cast(run_now as varchar)',
    'Another run built ' ~ dataset.name ~ ' at the same time, so this one published nothing. Run it again.') }}
    {%- endset -%}
    {%- set is_same = ['kept.kind = if(changes.is_removal, changes.kind, null)'] -%}
    {%- for name, blank in identity.items() -%}
        {%- do is_same.append('coalesce(kept.{0}, {1}) = coalesce(changes.{0}, {1})'.format(name, blank)) -%}
    {%- endfor -%}
    {%- do assay.merge_changes('publish', dataset.ledger, guarded, names, is_same | join('\n    and ')) -%}
{% endmacro %}


{#- The ledger's `state`, and what it has `recorded` of each delivery. -#}
{% macro read_ledger(dataset) %}
    {%- set sql = 'select * from ' ~ dataset.ledger ~ " where kind in ('dataset', 'delivery')" if load_relation(dataset.ledger)
        else assay.old_ledger_query(dataset) -%}
    {%- set rows = assay.fetch_many(sql, 'read the ledger') if sql else [] -%}
    {%- set state = rows | selectattr('kind', '==', 'dataset') | first | default(none) -%}
    {%- set recorded = rows | selectattr('kind', '==', 'delivery') | list -%}
    {%- set tables = [dataset.verdicts, dataset.rejections, dataset.spellings, dataset.evidence] + ([dataset.versions] if state and state.get('current_run') else []) -%}
    {%- set missing = [] -%}
    {%- for table in tables if not load_relation(table) -%}
        {%- do missing.append(table) -%}
    {%- endfor -%}
    {%- do return({
        'state': state,
        'recorded': dict(zip(recorded | map(attribute='delivery'), recorded)),
        'is_older': state is not none and state.format_version < assay.ledger_format_version(),
        'is_whole': state is not none and state.format_version == assay.ledger_format_version() and not missing,
    }) -%}
{% endmacro %}


{#- True for a stored row that the ledger names. -#}
{% macro is_committed(dataset) %}
    {%- do return('_batch in (select batch from ' ~ dataset.ledger ~ " where kind = 'delivery')") -%}
{% endmacro %}


{#- True for the verdicts that will count once this run commits. -#}
{% macro is_current(dataset, plan) %}
    {%- set is_own = '_batch = ' ~ assay.batch_of(plan.run, 0) ~ ' + _delivery' -%}
    {%- set is_pending = assay.among('_delivery', plan.deliveries | selectattr('is_pending') | map(attribute='sequence')) -%}
    {%- do return(is_own if plan.is_replay else 'if(' ~ is_pending ~ ', ' ~ is_own ~ ', ' ~ assay.is_committed(dataset) ~ ')') -%}
{% endmacro %}
