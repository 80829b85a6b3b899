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
        'duplicate': 'same records as {other}',
        'copy': 'it has the same records as {other}. Release it if they belong in silver',
        'unordered': 'it disagrees with {other}, which was uploaded within a minute of it, and nothing says which is newer. Release it if'
            ~ ' it is the newer. To order such files, put dates in their names, set `file_date` to their pattern, or use `assay deliver`',
        'backfill': 'it disagrees with {other}, which has no date in its name, and was saved over a week after the date in this one.'
            ~ ' Release it if it is the newer. If not, withdraw it, or withdraw the other and deliver that under a name with its date',
        'removes': 'it would remove {removed:,} of the {rows} in silver, which is over max_removed ({limit:g}). It may be cut short',
        'unread_keys': 'it would remove {rows} from silver, and {unread} no key that can be read, so may be among them',
        'mixed_settings': 'it mends rows of files that `for_files` reads in different ways. Send back one file for each:'
            ~ ' `assay rejects --delivery`',
        'likely_key': '{rows} a value of {column} that is already in {other}. If {column} identifies a row, so that this file'
            ~ ' updates it, set `key: [{column}]`. If values may repeat, set `on_overlap: hold`',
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
        'overlap': '{size:,} of its {rows} already in {other}, and would be counted twice. If files overlap, set `on_overlap: skip`;'
            ~ ' if such rows are new, `on_overlap: add`',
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
