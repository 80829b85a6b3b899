{#- All of Bronze's `decisions`, and its `deliveries`, each with the decision in force. -#}
{% macro read_bronze(dataset) %}
    {%- set sql -%}
        select
            file, format_version, sequence, delivery_id, source_file, sha256, size_bytes, landed_at, state,
            reason as refusal, duplicate_of, completes, rows_read, rows_bytes, rows_sha256, separator, settings, reading,
            coalesce(records_sha256, sha256) as records, modified_at, is_upload_time, delivered_by, delivered_why,
            copy_sha256, coalesce(rows_erased, 0) as rows_erased, 0 as rows_to_erase,
            archive, is_left_out, coalesce(file_format, 'csv') <> 'csv' as has_typed_cells,
            coalesce({{ assay.dialect().size.format('parts') }} > 1, false) as has_sheets,
            {{ assay.dialect().join.format('mends', "','") }} as mends,
            {{ assay.dialect().join.format('"columns"', "','") }} as "columns",
            {{ assay.dialect().json_text.format('header') }} as header
        from ({{ assay.bronze_records(dataset, 'manifests') }}) as manifests
    {%- endset -%}
    {%- set deliveries = assay.fetch_many(sql, 'read the manifests') -%}
    {%- set sql -%}
        select
            file, format_version, sequence, delivery_id, sha256, action, is_undo, decided_at,
            'by ' || decided_by || ' at ' || substr(decided_at, 1, 16) || ' UTC' || coalesce(': ' || reason, '') as signature
        from ({{ assay.bronze_records(dataset, 'decisions') }}) as decisions
        order by sequence
    {%- endset -%}
    {%- set decisions = assay.fetch(sql, 'read the decisions') -%}

    {%- for record in deliveries + decisions -%}
        {%- if (record.format_version or 0) > 2 -%}
            {%- do exceptions.raise_compiler_error(record.file ~ ' was stored by a newer Assay. Upgrade this one.') -%}
        {%- elif not (record.format_version and record.sequence and record.delivery_id) -%}
            {%- do exceptions.raise_compiler_error(record.file ~ ' is damaged. Restore it from a backup, or delete it'
                ~ ' and run with --full-refresh to rebuild without it.') -%}
        {%- endif -%}
    {%- endfor -%}
    {%- set deliveries = deliveries | sort(attribute='sequence') -%}
    {%- for delivery in deliveries[:1] if not delivery.delivery_id.startswith(dataset.name ~ '-') -%}
        {%- do exceptions.raise_compiler_error('The Bronze of ' ~ dataset.name ~ ' holds ' ~ delivery.delivery_id
            ~ ", another dataset's delivery. Give its folder its old name back; a renamed dataset lands its files afresh.") -%}
    {%- endfor -%}

    {%- set in_force = assay.decisions_in_force(deliveries, decisions) -%}
    {%- set releases = decisions | selectattr('action', '==', 'release') | list -%}
    {%- set released_at = dict(zip(releases | map(attribute='delivery_id'), releases | map(attribute='decided_at'))) -%}
    {%- for delivery in deliveries -%}
        {%- set own = dict({'withdraw': 'by `members`, which leaves it out'} if delivery.is_left_out else {}, **in_force.get(delivery.delivery_id, {})) -%}
        {%- do delivery.update(
            header=fromjson(delivery.header or '[]'), in_force=own, is_withdrawn='withdraw' in own, decision=assay.decision_in_words(own) if own else none,
            sequence=delivery.sequence | int, released_at=released_at.get(delivery.delivery_id),
            mends=modules.re.findall('(?:^|,)' ~ dataset.name ~ '-([0-9]+)', delivery.mends) | map('int') | list if delivery.mends else [],
        ) -%}
    {%- endfor -%}
    {%- do return({'deliveries': deliveries, 'decisions': decisions}) -%}
{% endmacro %}


{#-
    By delivery id and action, the signature of the latest decision, unless that is an undo.
    A decision is about bytes. It never applies to others that have taken its delivery's id, and it
    follows a file that landed again because its manifest was lost.
-#}
{% macro decisions_in_force(deliveries, decisions) %}
    {%- set by_id = dict(zip(deliveries | map(attribute='delivery_id'), deliveries)) -%}
    {%- set in_force = {} -%}
    {%- for decision in decisions -%}
        {%- set own = by_id.get(decision.delivery_id) -%}
        {%- set sha256 = decision.sha256 or (own and own.sha256) -%}
        {%- set later = deliveries | selectattr('delivery_id', '>', decision.delivery_id) -%}
        {%- set heir = (later | selectattr('source_file', '==', own.source_file) if own
            else later | selectattr('sha256', '==', sha256)) | first -%}
        {%- for delivery in [own, heir] if delivery and delivery.sha256 == sha256 -%}
            {%- set actions = in_force.setdefault(delivery.delivery_id, {}) -%}
            {%- do actions.pop(decision.action, none) if decision.is_undo else actions.update({decision.action: decision.signature}) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return(in_force) -%}
{% endmacro %}


{#- A withdrawal outranks a release. -#}
{% macro decision_in_words(actions) %}
    {%- do return('withdrawn ' ~ actions.withdraw if 'withdraw' in actions
        else 'released ' ~ actions.release if 'release' in actions else none) -%}
{% endmacro %}


{#- An analyst or a pull request may build only the last few days of deliveries. -#}
{% macro recent_deliveries(deliveries) %}
    {%- set days = var('assay_recent_days', none) -%}
    {%- if not days or not deliveries -%}
        {%- do return(deliveries) -%}
    {%- elif target.type != 'athena' or target.name == 'prod' -%}
        {%- do exceptions.raise_compiler_error('assay_recent_days leaves deliveries out, so it is only for'
            ~ ' the dev and ci targets. Remove it to build ' ~ target.name ~ '.') -%}
    {%- endif -%}
    {%- set days = assay.checked_value(('--vars', 'the limit on deliveries'), 'assay_recent_days', days, 'count') -%}
    {%- set newest = modules.datetime.datetime.fromisoformat(deliveries[-1].landed_at) -%}
    {%- do return(deliveries | selectattr('landed_at', '>', (newest - modules.datetime.timedelta(days)) | string) | list) -%}
{% endmacro %}


{#- Bronze that was read under other settings will do, unless it lacks a column that every file must have. -#}
{% macro check_reader_settings(dataset, deliveries) %}
    {%- set stale = deliveries | rejectattr('state', '==', 'duplicate')
        | rejectattr('settings', '==', dataset.reader.fingerprint) | list -%}
    {%- for delivery in stale if not delivery.settings -%}
        {%- do exceptions.raise_compiler_error(assay.named(delivery) ~ ' is part way through being read again. Run `assay land` to finish.') -%}
    {%- endfor -%}
    {%- set message = dataset.file ~ ' has changed how files are read since '
        ~ assay.counted(stale | length, 'delivery', 'deliveries') ~ ' landed' -%}
    {%- for delivery in stale if delivery.state == 'landed' -%}
        {%- set present = (delivery.columns or '').split(',') -%}
        {%- for column in dataset.file_columns
            if column.name not in present and not column.optional and delivery.landed_at >= (column.since or '') -%}
            {%- do exceptions.raise_compiler_error(message ~ ', and Bronze has no column ' ~ column.name ~ ' for '
                ~ delivery.source_file ~ '. Run `assay land` to read them again. If the column is new, give it a `since`.') -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- if stale -%}
        {%- do exceptions.warn(message ~ '. Run `assay land` to read them again.') -%}
    {%- endif -%}
{% endmacro %}
