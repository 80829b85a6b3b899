{#- The query that finds every row with this key, in any delivery. -#}
{%- set dataset = assay.dataset(arguments.name) -%}
{%- set readings, cells, typed, written = [], [], [], [] -%}
{%- for column, value in zip(dataset.key, arguments.key) -%}
    {#- The key is read as it would be in a file, with and without its cleaning steps. -#}
    {%- set both = [dict(column, name='cleaned_' ~ loop.index), dict(column, name='bare_' ~ loop.index, cleaning=none, formats=none, round=none)] -%}
    {%- set tests = [] -%}
    {%- for reading in both -%}
        {%- do readings.append(reading) -%}
        {%- do cells.append("(0, ',', '{}', cast({} as varchar))".format(reading.name, assay.literal(value))) -%}
        {%- do tests.append(column.sql ~ ' = ' ~ assay[column.family ~ '_cast'](column, "nullif(wanted_" ~ readings | length ~ ", '')")) -%}
    {%- endfor -%}
    {%- do typed.append('(' ~ tests | join(' or ') ~ ')') -%}
    {#- A key that could not be read, or a record that could not be split, has only its text. -#}
    {%- do written.append('(trim(' ~ column.sql ~ ') = ' ~ assay.literal(value) ~ ' or ' ~ assay.matches(
        '_raw_record', '(^|[,;|\\t" ])' ~ assay.regex_for(value) ~ '($|[,;|\\t" ])'
    ) ~ ')') -%}
{%- endfor -%}
{%- set sql -%}
with

asked (_batch, _separator, column_name, spelling) as (values {{ cells | join(', ') }}),

{{ assay.spelling_steps(readings, 'asked') }},

wanted as (

    select {% for reading in readings %}max(if(column_name = '{{ reading.name }}', plain, null)) as wanted_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
    from spellings

),

found as (

    select _batch, _source_row, _is_valid, _warnings from {{ dataset.verdicts }} cross join wanted where {{ typed | join(' and ') }}
    union
    select _batch, _source_row, false, _warnings from {{ dataset.rejections }} where failure_reasons is not null and {{ written | join(' and ') }}

)

select
    deliveries.delivery_id,
    found._source_row as source_row,
    {%- if dataset.is_snapshot %}
    if(kept._delivery is null, 'duplicate', null) as key_outcome,
    remover.delivery_id as removed_by,
    {%- else %}
    shared.key_outcome,
    {%- endif %}
    coalesce(invalid.failure_reason, rejected.failure_reason) as failure_reason,
    found._warnings as warnings
from found
inner join {{ dataset.deliveries }} as deliveries on deliveries.batch = found._batch
left join {{ dataset.ledger }} as shared
    on shared.kind in ('key', 'mend') and shared.key_outcome is not null and shared.delivery = deliveries.delivery and shared.source_row = found._source_row
{%- if dataset.is_snapshot %}
left join (select verdicts._delivery, verdicts._source_row {{ assay.accepted_rows(dataset) }}) as kept
    on kept._delivery = deliveries.delivery and kept._source_row = found._source_row
left join (
    select _delivery, _source_row, steps.delivery_id
    from {{ dataset.versions }}
    inner join (select step as _step, delivery_id from {{ dataset.ledger }} where kind = 'delivery') as steps on _step = _ended_by
    where _is_removed
) as remover on remover._delivery = deliveries.delivery and remover._source_row = found._source_row
{%- endif %}
left join {{ dataset.rejections }} as invalid
    on invalid._batch = found._batch and invalid._source_row = found._source_row and not found._is_valid
left join ({{ assay.rejected_rows(dataset, []) }}) as rejected
    on rejected._delivery_id = deliveries.delivery_id and rejected._source_row = found._source_row
order by deliveries.delivery, found._source_row
{%- endset -%}
{{ tojson(sql) }}
