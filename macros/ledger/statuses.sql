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
        {%- set column = dataset.columns | selectattr('name', '==', tally.column_name) | first -%}
        {#- The share is compared in whole numbers, as 0.29 * 100 is not 29. -#}
        {%- set hold = dict(
            assay[column.family ~ '_choice'](column) if column else {},
            code='evidence', finding=tally.finding, row=tally._source_row | int, column=tally.column_name, example=tally.spelling,
        ) if tally.finding else {'code': 'rule', 'rule': tally.rule, 'example': tally.rule_reason} if tally.rule else {
            'code': 'max_rejected', 'failed': invalid - not_data, 'rows': assay.counted(read - not_data, 'row is', 'rows are'),
            'limit': dataset.max_rejected | float, 'size': tally.size | int, 'example': tally.example, 'rules': tally.rules,
        } if (invalid - not_data) * 1000000000 > (dataset.max_rejected | float * 1e9) | round | int * (read - not_data) -%}
        {%- do delivery.update(rows_invalid=invalid, rows_not_data=not_data, own_hold=tojson(hold) if hold else none) -%}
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
    {%- for delivery in plan.deliveries -%}
        {%- for name in ['rows_invalid', 'rows_not_data', 'own_hold', 'rule_hold', 'history_hold'] -%}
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
        {%- do assay.settle_deliveries(dataset, plan, comparisons) -%}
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
{% macro settle_deliveries(dataset, plan, comparisons) %}
    {#- By path, the versions that nothing has replaced; and by column, the last published header with a unit. -#}
    {%- set unreplaced, units, first = {}, {}, plan.first_change -%}
    {%- for delivery in plan.deliveries if delivery.sequence < first -%}
        {%- do assay.settle(dataset, delivery, unreplaced, units) -%}
    {%- endfor -%}

    {%- set reopened = plan.deliveries | selectattr('sequence', '>=', first) | list -%}
    {%- set comparable = (unreplaced.values() | sum(start=[]) + reopened)
        | selectattr('state', '==', 'landed') | rejectattr('is_withdrawn') | sort(attribute='sequence') -%}
    {%- for name in ['resend_spans', 'overlaps', 'merged_keys'] if name not in comparisons -%}
        {%- do comparisons.update({name: assay[name](dataset, comparable, first, assay.is_current(dataset, plan))}) -%}
    {%- endfor -%}
    {%- for delivery in reopened -%}
        {%- set versions = unreplaced.get(assay.version_group(dataset, delivery), []) -%}
        {%- set hold = assay.unit_hold(dataset, delivery, units)
            or delivery.sequence in comparisons.merged_keys and assay.key_hold(dataset, delivery, comparisons.merged_keys[delivery.sequence])
            or versions and assay.resend_hold(dataset, delivery, versions, comparisons.resend_spans)
            or delivery.sequence in comparisons.overlaps and assay.overlap_hold(delivery, comparisons.overlaps[delivery.sequence]) -%}
        {%- do delivery.update(history_hold=tojson(hold) if hold else none) -%}
        {%- do assay.settle(dataset, delivery, unreplaced, units) -%}
    {%- endfor -%}

    {%- set by_sequence = dict(zip(plan.deliveries | map(attribute='sequence'), plan.deliveries)) -%}
    {%- for delivery in plan.deliveries if delivery.status == 'duplicate' -%}
        {%- set original = by_sequence.get(delivery.duplicate_of) -%}
        {%- do assay.give_status(delivery, 'duplicate', {
            'code': 'duplicate', 'other': assay.named(original) ~ ', which is ' ~ original.status if original else 'a delivery outside this build',
        }) -%}
    {%- endfor -%}
{% endmacro %}


{% macro settle(dataset, delivery, unreplaced, units) %}
    {%- set hold = delivery.own_hold or delivery.rule_hold or delivery.history_hold -%}
    {%- if delivery.is_withdrawn -%}
        {%- do assay.give_status(delivery, 'withdrawn', {'code': 'withdrawn', 'example': delivery.decision}) -%}
    {%- elif delivery.state != 'landed' -%}
        {%- do assay.give_status(delivery, delivery.state, {'code': 'refused', 'example': delivery.refusal}) -%}
    {%- elif hold and not delivery.decision -%}
        {%- do assay.give_status(delivery, 'held', fromjson(hold)) -%}
    {%- else -%}
        {%- do assay.give_status(delivery, 'published', {'code': 'released', 'example': delivery.decision} if hold else none) -%}
        {%- for column, header, _ in assay.header_units(dataset, delivery) -%}
            {%- do units.update({column.name: header}) -%}
        {%- endfor -%}
    {%- endif -%}

    {#- A resend keeps the precedence of what it replaces, so it does not override a later file. -#}
    {%- do delivery.update(precedence=delivery.sequence) -%}
    {%- if delivery.status in ['published', 'held', 'refused'] -%}
        {%- set versions = unreplaced.setdefault(assay.version_group(dataset, delivery), []) -%}
        {%- if delivery.status == 'published' and versions -%}
            {%- do delivery.update(precedence=versions[0].precedence) -%}
            {%- for version in versions -%}
                {%- do assay.give_status(version, 'replaced', {'code': 'replaced', 'other': delivery.delivery_id}) -%}
                {%- do version.update(replaced_by=delivery.sequence) -%}
            {%- endfor -%}
            {%- do versions.clear() -%}
        {%- endif -%}
        {%- do versions.append(delivery) -%}
    {%- endif -%}
{% endmacro %}


{#- Deliveries with the same group are versions of one another. -#}
{% macro version_group(dataset, delivery) %}
    {%- do return(delivery.sequence if dataset.on_resend == 'add' else delivery.source_file) -%}
{% endmacro %}
