{#-
    The ledger is the table `verdicts_<dataset>`. Rows of `checked_<dataset>` never change, and count
    only once the ledger names their batch, so one write to the ledger publishes a whole run.

    kind      one per                    holds
    dataset   ledger                     the fingerprints and the last batch
    delivery  delivery                   its marker: status, batch, and place in the order
    rule      delivery and rule          the rule's result
    measure   delivery and term          a metric, kept so that history needs no rows; source_row is the term's number
    row       row that shares its key    what comparing keys made of it, if anything
-#}

{% macro ledger_format_version() %}
    {%- do return(4) -%}
{% endmacro %}


{% macro ledger_columns() %}
    {%- do return({
        'kind': 'varchar', 'delivery': 'integer', 'rule': 'varchar', 'source_row': 'bigint',
        'delivery_id': 'varchar', 'source_file': 'varchar', 'sha256': 'varchar', 'landed_at': 'timestamp',
        'status': 'varchar', 'reason': 'varchar', 'cause': 'varchar', 'own_hold': 'varchar', 'rule_hold': 'varchar',
        'clash': 'varchar', 'decision': 'varchar',
        'place': 'integer', 'batch': 'bigint', 'fingerprint': 'varchar',
        'outcome': 'varchar', 'rows_checked': 'bigint', 'rows_failed': 'bigint', 'metric': 'double',
        'expected_low': 'double', 'expected_high': 'double',
        'valid_version': 'varchar',
        'layout': 'varchar', 'lookups': 'varchar', 'last_decision': 'integer', 'format_version': 'integer',
    }) -%}
{% endmacro %}


{#- The select list of a change to the ledger. The columns that identify a row are never NULL. -#}
{% macro ledger_select(values, is_removal='false') -%}
    {%- set values = dict({'delivery': '0', 'rule': "''", 'source_row': '0'}, **values) -%}
    {%- set stored_types = assay.dialect().stored_types -%}
select
    {%- for name, type in assay.ledger_columns().items() %}
    cast({{ values.get(name, 'null') }} as {{ stored_types.get(type, type) }}) as {{ name }},
    {%- endfor %}
    {{ is_removal }} as is_removal
{%- endmacro %}


{#- Stages dicts as new rows, in statements short enough for Athena. -#}
{% macro stage_rows(changes, rows, names) %}
    {%- set statements = [{'rows': [], 'size': 0}] -%}
    {%- for row in rows -%}
        {%- set values = [] -%}
        {%- for name in names -%}
            {%- set value = row.get(name) -%}
            {%- do values.append('null' if value is none else "'" ~ (value | string).replace("'", "''") ~ "'") -%}
        {%- endfor -%}
        {%- set text = '(' ~ values | join(', ') ~ ')' -%}
        {%- if statements[-1].size > 200000 -%}
            {%- do statements.append({'rows': [], 'size': 0}) -%}
        {%- endif -%}
        {%- do statements[-1].rows.append(text) -%}
        {%- do statements[-1].update(size=statements[-1].size + text.encode() | length) -%}
    {%- endfor -%}
    {%- for statement in statements if statement.rows -%}
        {%- do adapter.execute('insert into ' ~ changes ~ '\n' ~ assay.ledger_select(dict(zip(names, names)))
            ~ '\nfrom (values\n' ~ statement.rows | join(',\n') ~ '\n) as staged (' ~ names | join(', ') ~ ')') -%}
    {%- endfor -%}
{% endmacro %}


{#- Stages the removal of the ledger's rows of each kind, for the listed deliveries or (none) for all,
    and of the measured rules' outcomes in the deliveries that were `remeasured`. -#}
{% macro stage_removals(dataset, changes, deliveries_by_kind, remeasured) %}
    {%- set tests = [] -%}
    {%- if remeasured -%}
        {%- do tests.append("kind = 'rule' and " ~ assay.among('delivery', remeasured)
            ~ ' and rule in (' ~ assay.literals(dataset.measured | map(attribute='name')) | join(', ') ~ ')') -%}
    {%- endif -%}
    {%- for kind, deliveries in deliveries_by_kind.items() -%}
        {%- do tests.append("kind = '" ~ kind ~ "'" ~ ('' if deliveries is none else ' and ' ~ assay.among('delivery', deliveries))) -%}
    {%- endfor -%}
    {%- set identity = ['kind', 'delivery', 'rule', 'source_row'] -%}
    {%- do adapter.execute('insert into ' ~ changes ~ '\n' ~ assay.ledger_select(dict(zip(identity, identity)), 'true')
        ~ '\nfrom ' ~ dataset.verdicts ~ '\nwhere ' ~ tests | join('\n    or ')) -%}
{% endmacro %}


{#- The one write that readers can see. It fails if another run has written since this one planned. -#}
{% macro commit_changes(dataset, plan, changes) %}
    {%- set names = assay.ledger_columns() | list -%}
    {%- if plan.is_new -%}
        {%- do assay.drop_table(dataset.verdicts) if load_relation(dataset.verdicts) -%}
        {%- do assay.create_table(dataset.verdicts, 'select ' ~ names | join(', ') ~ ' from ' ~ changes, 'kind') -%}
        {%- do return(none) -%}
    {%- endif -%}
    {%- set guarded -%}
        select staged.*
        from {{ changes }} as staged
        cross join (select batch as last_batch from {{ dataset.verdicts }} where kind = 'dataset') as state
        where {{ assay.or_fail('last_batch = ' ~ plan.last_batch, 'cast(last_batch as varchar)',
            'Another run built ' ~ dataset.name ~ ' at the same time, so this one published nothing. Run it again.') }}
    {%- endset -%}
    {%- do assay.merge_changes(dataset.verdicts, guarded, names, 'kept.kind = if(changes.is_removal, changes.kind, null)'
        ~ ' and kept.delivery = changes.delivery and kept.rule = changes.rule and kept.source_row = changes.source_row') -%}
{% endmacro %}


{#- True for a checked row that a committed marker names. -#}
{% macro is_marked(dataset) %}
    {%- do return('_batch in (select batch * 1000000 + delivery from '
        ~ dataset.verdicts ~ " where kind = 'delivery')") -%}
{% endmacro %}


{#- True for the checked rows that will count once this run commits. -#}
{% macro is_current(dataset, plan) %}
    {%- if plan.is_replay -%}
        {%- do return('_batch = ' ~ plan.batch * 1000000 ~ ' + _delivery') -%}
    {%- endif -%}
    {%- set is_pending = assay.among('_delivery', plan.deliveries | selectattr('is_pending') | map(attribute='sequence')) -%}
    {%- do return('if(' ~ is_pending ~ ', _batch = ' ~ plan.batch * 1000000 ~ ' + _delivery, ' ~ assay.is_marked(dataset) ~ ')') -%}
{% endmacro %}


{#-
    Clears away rows that were judged again, and whatever a run that died has left. It follows the
    commit, after which no run that started earlier can still publish.
-#}
{% macro sweep(dataset, batch, has_leftovers) %}
    {%- set is_old = ' where _batch < ' ~ batch * 1000000 -%}
    {%- for table in [dataset.checked, dataset.rejections, dataset.evidence] if has_leftovers -%}
        {%- do assay.run('clear away what no longer counts', 'delete from ' ~ table ~ is_old ~ ' and not ' ~ assay.is_marked(dataset)) -%}
    {%- endfor -%}
    {%- do assay.drop_old_scratch(dataset.verdicts, batch) if not assay.dialect().has_transactions -%}
{% endmacro %}
