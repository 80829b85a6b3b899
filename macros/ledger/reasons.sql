{#-
    Why a delivery has its status, in words. Until here a reason is a dict of a `code` and its arguments.
    Only `example` may quote a cell, so the same words without it are fit for logs and shared reports.
-#}

{% macro reason_in_words(reason, with_values) %}
    {%- set words = {
        'withdrawn': ('{example}', 'withdrawn by a recorded decision'),
        'released': ('{example}', 'released from a hold'),
        'refused': ('{example}', 'it could not be read'),
        'replaced': 'replaced by {other}',
        'duplicate': 'same bytes as {other}',
        'evidence': assay.findings().get(reason.finding, {}).holds,
        'rule': ('{rule}: {example}', 'it fails the rule {rule}'),
        'max_rejected': (
            '{failed:,} of its {rows} rejected, which is over max_rejected ({limit:g}). The commonest reason, in {size:,}: {example}',
            '{failed:,} of its {rows} rejected, which is over max_rejected ({limit:g}). The commonest reason, in {size:,}, is {rules}',
        ),
        'unit': 'its header "{header}" has another unit than "{other}". If both mean the same, list both under the `aliases` of {column}',
        'merged_keys': 'two ids would merge: the key of row {row} is spelt in another way in {other}, as 001 is beside 1, and reads'
            ~ ' the same. If they differ, set its `data_type` to varchar' ~ (', or its `time_zone` to UTC' if reason.has_zone else ''),
        'resend': 'it resends {file} without {lost:,} of the {items} there{example}. ' ~ {
            'held': 'If that held version was a mistake, withdraw it',
            'replace': 'If each such file adds to the last, set `on_resend: add`',
            'hold': 'If each such file stands in for the last, set `on_resend: replace`; if it adds to it, `on_resend: add`',
        }.get(reason.case, ''),
        'overlap': '{size:,} of its {rows} already in {other}, and would be counted twice',
    }[reason.code] -%}
    {%- set words = words if words is string else words[0 if with_values else 1] -%}
    {%- do return(words.format(**(reason if with_values else dict(reason, example='')))) -%}
{% endmacro %}


{% macro give_status(delivery, status, reason=none) %}
    {%- do delivery.update(
        status=status, reason_code=reason and reason.code, holding_rule=reason and reason.get('rule'),
        reason=reason and assay.reason_in_words(reason, true), cause=reason and assay.reason_in_words(reason, false),
    ) -%}
{% endmacro %}
