{#- Bronze only grows. Where it has lost something that the ledger knows, a build would undo what was published. -#}

{% macro guard_bronze(dataset, bronze, ledger) %}
    {%- set losses = assay.bronze_losses(dataset, bronze, ledger) -%}
    {%- if losses -%}
        {%- do exceptions.raise_compiler_error(assay.printable(losses[0]) ~ ' Nothing was changed.'
            ~ (' `assay verify` lists ' ~ (losses | length - 1) ~ ' more.' if losses | length > 1 else '')) -%}
    {%- endif -%}
{% endmacro %}


{#- Each way in which Bronze differs from what the ledger was built from, with its fix. -#}
{% macro bronze_losses(dataset, bronze, ledger) %}
    {%- if not ledger.state -%}
        {%- do return([]) -%}
    {%- endif -%}
    {%- set table = dataset.verdicts.identifier -%}
    {%- set fix = ' Restore Bronze, or run with --full-refresh to rebuild from what is left.' -%}
    {%- set last = assay.last_built_decision(bronze.decisions, ledger.state) -%}
    {%- set built = assay.decisions_in_force(bronze.deliveries, bronze.decisions | selectattr('sequence', '<=', last)) -%}
    {%- set by_sequence = dict(zip(bronze.deliveries | map(attribute='sequence'), bronze.deliveries)) -%}
    {%- set losses = [] -%}
    {%- for sequence, marker in ledger.markers | dictsort -%}
        {%- set delivery = by_sequence.get(sequence) -%}
        {%- set decision = assay.standing_decision(built[marker.delivery_id]) if marker.delivery_id in built else none -%}
        {%- if not delivery -%}
            {%- do losses.append(marker.delivery_id ~ ' is in ' ~ table ~ ' and no longer in Bronze.' ~ fix) -%}
        {%- elif delivery.sha256 != marker.sha256
            or modules.datetime.datetime.fromisoformat(delivery.landed_at) != marker.landed_at -%}
            {%- do losses.append('{} is in {}, and Bronze now has another delivery with that id: {}, landed at {} UTC.{}'.format(
                assay.named(marker), table, delivery.source_file, delivery.landed_at[:19], fix)) -%}
        {%- elif decision != marker.decision -%}
            {%- do losses.append('Bronze has lost a decision on {}: {} knows that it is {}, and bronze/{}/decisions/ does not.{}'.format(
                assay.named(marker), table, marker.decision.split()[0] if marker.decision else 'no longer ' ~ decision.split()[0],
                dataset.name, fix)) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- if last and last not in bronze.decisions | map(attribute='sequence') -%}
        {%- do losses.append('{} was built with bronze/{}/decisions/{:06d}.json, which is now missing or empty.{}'.format(
            table, dataset.name, last, fix)) -%}
    {%- endif -%}
    {%- do return(losses) -%}
{% endmacro %}


{#- A ledger of format 3 does not say. Its batch number is the time of its last run, in milliseconds. -#}
{% macro last_built_decision(decisions, state) %}
    {%- if state.get('last_decision') is not none -%}
        {%- do return(state.last_decision | int) -%}
    {%- endif -%}
    {%- set built_at = modules.datetime.datetime(1970, 1, 1) + modules.datetime.timedelta(milliseconds=state.batch | int) -%}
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
{% macro keep_published_files(dataset, deliveries, markers) %}
    {%- for delivery in deliveries if delivery.state == 'refused' and not (delivery.decision or '').startswith('withdrawn')
        and markers.get(delivery.sequence, {}).get('status') == 'published' -%}
        {%- do exceptions.raise_compiler_error(assay.printable(dataset.file ~ ' would now refuse ' ~ assay.named(delivery)
            ~ ', which is published, so nothing was changed.' ~ (' The cause: ' ~ delivery.refusal if assay.shows_values() else '')
            ~ ' To take it out, withdraw it; to take out all such files, use --full-refresh.')) -%}
    {%- endfor -%}
{% endmacro %}


{#- For `assay verify`, `release` and `withdraw`: logs, by dataset, how Bronze and the ledger stand. It only reads. -#}
{% macro describe_ledger_state(names) %}
    {%- set described = {} -%}
    {%- for name in names -%}
        {%- set dataset = assay.dataset(name) -%}
        {%- set bronze, ledger = assay.read_bronze(dataset), assay.committed_ledger(dataset) -%}
        {%- set deliveries = {} -%}
        {%- for delivery in bronze.deliveries -%}
            {%- set marker = ledger.markers.get(delivery.sequence, {}) -%}
            {%- do deliveries.update({delivery.delivery_id: {
                'status': marker.get('status'),
                'in_force': delivery.in_force | list,
                'is_built': 'status' in marker and marker.decision == delivery.decision,
            }}) -%}
        {%- endfor -%}
        {%- do described.update({name: {
            'deliveries': deliveries,
            'losses': assay.bronze_losses(dataset, bronze, ledger),
            'has_ledger': ledger.state is not none,
            'is_upgrade': ledger.is_older,
        }}) -%}
    {%- endfor -%}
    {%- do log(tojson(described), info=true) -%}
{% endmacro %}
