{#- Bronze only grows. Where it has lost something that the ledger knows, a build would undo what was published. -#}

{% macro guard_bronze(dataset, bronze, ledger) %}
    {%- for gap in assay.bronze_gaps(dataset, bronze) if not ledger.state -%}
        {%- do exceptions.warn(gap) -%}
    {%- endfor -%}
    {%- set losses = assay.bronze_losses(dataset, bronze, ledger) -%}
    {%- if losses and not should_full_refresh() -%}
        {%- do exceptions.raise_compiler_error(assay.printable(losses[0]) ~ ' Nothing was changed.'
            ~ (' `assay verify` lists ' ~ (losses | length - 1) ~ ' more.' if losses | length > 1 else '')) -%}
    {%- endif -%}
{% endmacro %}


{#- Each way in which Bronze differs from what the ledger was built from, with its fix. -#}
{% macro bronze_losses(dataset, bronze, ledger) %}
    {%- if not ledger.state -%}
        {%- do return([]) -%}
    {%- endif -%}
    {%- set table = (dataset.verdicts if ledger.is_older else dataset.ledger).identifier -%}
    {%- set fix = ' Restore Bronze, or run with --full-refresh to rebuild from what is left.' -%}
    {%- set last = assay.last_built_decision(bronze.decisions, ledger.state) -%}
    {%- set built = assay.decisions_in_force(bronze.deliveries, bronze.decisions | selectattr('sequence', '<=', last)) -%}
    {%- set by_sequence = dict(zip(bronze.deliveries | map(attribute='sequence'), bronze.deliveries)) -%}
    {%- set losses, moment = [], modules.datetime.datetime.fromisoformat -%}
    {%- for sequence, recorded in ledger.recorded | dictsort -%}
        {%- set delivery = by_sequence.get(sequence) -%}
        {%- set decision = assay.decision_in_words(built[recorded.delivery_id]) if recorded.delivery_id in built else none -%}
        {%- if not delivery -%}
            {%- do losses.append(recorded.delivery_id ~ ' is in ' ~ table ~ ' and no longer in Bronze.' ~ fix) -%}
        {%- elif delivery.sha256 != recorded.sha256 or moment(delivery.landed_at) != moment(recorded.landed_at | string) -%}
            {%- do losses.append('{} is in {}, and Bronze now has another delivery with that id: {}, landed at {} UTC.{}'.format(
                assay.named(recorded), table, delivery.source_file, delivery.landed_at[:19], fix)) -%}
        {%- elif decision != recorded.decision -%}
            {%- do losses.append('Bronze has lost a decision on {}: {} knows that it is {}, and bronze/{}/decisions/ does not.{}'.format(
                assay.named(recorded), table, recorded.decision.split()[0] if recorded.decision else 'no longer ' ~ decision.split()[0],
                dataset.name, fix)) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- if last and last not in bronze.decisions | map(attribute='sequence') -%}
        {%- do losses.append('{} was built with bronze/{}/decisions/{:06d}.json, which is now missing or empty.{}'.format(
            table, dataset.name, last, fix)) -%}
    {%- endif -%}
    {%- do return(losses) -%}
{% endmacro %}


{#- A ledger of format 3 does not say. A run's number is its time, in milliseconds. -#}
{% macro last_built_decision(decisions, state) %}
    {%- if state.get('last_decision') is not none -%}
        {%- do return(state.last_decision | int) -%}
    {%- endif -%}
    {%- set built_at = modules.datetime.datetime(1970, 1, 1) + modules.datetime.timedelta(milliseconds=state.last_run | int) -%}
    {%- do return(decisions | selectattr('decided_at', '<=', built_at | string) | map(attribute='sequence') | max | default(0)) -%}
{% endmacro %}


{#- With no ledger to compare with, a loss still shows as a gap in the numbers. -#}
{% macro bronze_gaps(dataset, bronze) %}
    {%- set gaps = [] -%}
    {%- for path, records in {'manifests/' ~ dataset.name ~ '-': bronze.deliveries, 'decisions/': bronze.decisions}.items() -%}
        {%- for record in records if records[-1].sequence > records | length -%}
            {%- set expected = 1 if loop.first else loop.previtem.sequence + 1 -%}
            {%- do gaps.append('bronze/{}/{}{:06d}.json is missing, so the tables are built without it. Restore it from a backup.'.format(
                dataset.name, path, expected | int)) if record.sequence > expected -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return(gaps) -%}
{% endmacro %}


{#- One slip in the YAML could otherwise empty silver and gold. -#}
{% macro keep_published_files(dataset, deliveries, ledger) %}
    {%- for delivery in deliveries if delivery.state == 'refused' and not delivery.is_withdrawn and not should_full_refresh()
        and ledger.recorded.get(delivery.sequence, {}).get('status') == 'published' -%}
        {%- do exceptions.raise_compiler_error(assay.printable(dataset.file ~ ' would now refuse ' ~ assay.named(delivery)
            ~ ', which is published, so nothing was changed.' ~ (' The cause: ' ~ delivery.refusal if assay.shows_values() else '')
            ~ ' To take it out, withdraw it; to take out all such files, use --full-refresh.')) -%}
    {%- endfor -%}
{% endmacro %}


{#- A change of rule, setting or lookup, or of Assay, must not unpublish a file unasked. Trying one on dev or ci shows its effect. -#}
{% macro keep_published_rows(plan) %}
    {%- set lines = [] -%}
    {%- for delivery in plan.deliveries if (plan.cause or plan.is_replay) and not should_full_refresh() and target.name not in ['dev', 'ci'] -%}
        {%- set before = plan.ledger.recorded.get(delivery.sequence, {}) -%}
        {%- if before.status != 'published' or before.decision != delivery.decision -%}
        {%- elif delivery.status == 'held' -%}
            {%- do lines.append(assay.printable('{} is published, and would now be held: {}. To keep it: assay release {}'.format(
                assay.named(delivery), delivery.reason if assay.shows_values() else delivery.cause, delivery.delivery_id))) -%}
        {%- elif delivery.status == 'published' and delivery.own_hold -%}
            {#- Whoever released it had not seen this. -#}
            {%- for hold in [fromjson(delivery.own_hold)] if hold.finding and hold.finding != fromjson(before.get('own_hold') or '{}').get('finding') -%}
                {%- do lines.append(assay.printable('{} was released before this was found: {}. To take it out: assay withdraw {}'.format(
                    assay.named(delivery), assay.reason_in_words(hold, assay.shows_values()), delivery.delivery_id))) -%}
            {%- endfor -%}
        {%- endif -%}
    {%- endfor -%}
    {%- if lines -%}
        {%- do exceptions.raise_compiler_error(lines[:20] | join('\n') ~ '\nNothing was changed. To apply a change only to new files, give the rule'
            ~ ' a `since`, or put the setting under `for_files`. With --full-refresh, each such file is held unless it is released.') -%}
    {%- endif -%}
{% endmacro %}
