{#- Files that have the same records as an earlier one. `originals` has the earlier ones that were not duplicates. -#}

{#- A resend that needed a release may lack the rows of the earlier versions, so each of those `is_overwritten`. -#}
{% macro note_overwritten(dataset, plan) %}
    {%- set released = plan.deliveries | selectattr('in_force.release', 'defined') | rejectattr('is_withdrawn') | selectattr('state', '==', 'landed') | list -%}
    {%- set last = dict(zip(released | map(attribute='source_file'), released | map(attribute='sequence'))) -%}
    {%- for delivery in plan.deliveries -%}
        {%- do delivery.update(is_overwritten=dataset.on_resend != 'add' and delivery.sequence < last.get(delivery.source_file, 0)) -%}
    {%- endfor -%}
    {#- So whether a released copy is published turns on decisions about later files. -#}
    {%- for copy in released if not plan.is_replay and dataset.on_resend != 'add' and plan.last_decision != plan.ledger.state.last_decision
        and (plan.deliveries | selectattr('records', '==', copy.records) | first).sequence < copy.sequence -%}
        {%- do plan.update(first_change=[plan.first_change, copy.sequence] | min) -%}
    {%- endfor -%}
{% endmacro %}


{#- The earlier delivery that makes this one a duplicate, or holds it. None if it is judged on its own. -#}
{% macro original_of(delivery, originals) %}
    {%- set same = originals.get(delivery.records) -%}
    {%- if not same or delivery.source_file in same.paths -%}
        {%- do return(none) -%}
    {%- endif -%}
    {#- Under another date, the supplier says that the same is true on that day too. -#}
    {%- set earlier = same.dates.get(delivery.file_date, []) + same.dates.get(none, []) if delivery.file_date else same.all -%}
    {%- set waiting = earlier | selectattr('status', 'in', ['held', 'refused']) | selectattr('sha256', '==', delivery.sha256) -%}
    {%- do return(earlier | selectattr('status', '==', 'published') | sort(attribute='is_overwritten') | first or waiting | first
        or earlier | selectattr('status', 'in', ['withdrawn', 'replaced']) | first or none) -%}
{% endmacro %}


{% macro note_original(delivery, originals) %}
    {%- set same = originals.setdefault(delivery.records, {'all': [], 'dates': {}, 'paths': {}}) -%}
    {%- do same.all.append(delivery) -%}
    {%- do same.dates.setdefault(delivery.file_date, []).append(delivery) -%}
    {%- do same.paths.update({delivery.source_file: true}) -%}
{% endmacro %}


{#-
    A copy of rows that are no longer published may be a mistake, or the only way back for them. An empty file is neither.
    So may a copy of any but the newest `snapshot`, unless its date says which it is.
-#}
{% macro is_duplicate(delivery, original, snapshot) %}
    {%- set goes_back = snapshot and snapshot.records != delivery.records and not (delivery.file_date or delivery.mends) -%}
    {%- set is_released = 'release' in delivery.in_force -%}
    {%- do return(original.status == 'published' and not (goes_back or is_released and original.is_overwritten) or not delivery.rows_read
        or original.status in ['held', 'refused'] and not is_released) -%}
{% endmacro %}


{% macro copy_reason(code, original) %}
    {%- do return({'code': code, 'other': assay.named(original) ~ ', which is ' ~ original.status if original else 'a delivery outside this build'}) -%}
{% endmacro %}


{#- Words each duplicate's reason, now that its original's status is final. One whose rows would be nowhere is held after all. -#}
{% macro settle_duplicates(deliveries) %}
    {%- set by_sequence = dict(zip(deliveries | map(attribute='sequence'), deliveries)) -%}
    {%- set published = set(deliveries | selectattr('status', '==', 'published') | map(attribute='records')) -%}
    {%- for delivery in deliveries if delivery.status == 'duplicate' -%}
        {%- set original = by_sequence.get(delivery.duplicate_of) -%}
        {%- set is_lost = delivery.rows_read and original.status == 'replaced'
            and (not original.published_at or original.is_overwritten and delivery.records not in published) -%}
        {%- do assay.give_status(delivery, 'held' if is_lost else 'duplicate', assay.copy_reason('copy' if is_lost else 'duplicate', original)) -%}
    {%- endfor -%}
{% endmacro %}
