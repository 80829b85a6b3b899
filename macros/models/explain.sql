{#- For `assay explain`: logs the query that finds every row with this key, in any delivery. -#}
{% macro explain_query(name, values) %}
    {%- set dataset = assay.dataset(name) -%}
    {%- set typed, written = [], [] -%}
    {%- for column, value in zip(dataset.key, values) -%}
        {%- set text = assay.tidy_text('(' ~ assay.literal(value) ~ ')') -%}
        {%- set as_type = {'number': 'decimal(38, 9)' if column.scale is not none else 'double', 'time': 'timestamp'} -%}
        {%- do typed.append(column.sql ~ ' = ' ~ (
            'try_cast(' ~ text ~ ' as ' ~ as_type.get(column.family, column.type) ~ ')' if column.family != 'text'
            else column.letter_case ~ '(' ~ text ~ ')' if column.letter_case else '(' ~ text ~ ')'
        )) -%}
        {#- A key that could not be read, or a record that could not be split, has only its text. -#}
        {%- do written.append('(trim(_raw[' ~ column.number ~ ']) = ' ~ assay.literal(value) ~ ' or ' ~ assay.matches(
            '_raw[' ~ (dataset.columns | length + 1) ~ ']', '(^|[,;|\\t" ])' ~ assay.regex_for(value) ~ '($|[,;|\\t" ])'
        ) ~ ')') -%}
    {%- endfor -%}
    {%- set sql -%}
select
    marker.delivery_id,
    marker.source_file,
    found._source_row as source_row,
    marker.status,
    marker.reason as delivery_reason,
    found._is_valid as is_valid,
    shared.outcome,
    coalesce(found._failure_reason, rejected.failure_reason) as failure_reason,
    {{ assay.dialect().join.format('found._warnings', "', '") }} as warnings
from (
    select * from {{ dataset.checked }}
    where ({{ typed | join(' and ') }}) or (not _is_valid and {{ written | join(' and ') }})
) as found
inner join {{ dataset.verdicts }} as marker
    on marker.kind = 'delivery' and marker.delivery = found._delivery and marker.batch = found._batch
left join {{ dataset.verdicts }} as shared
    on shared.kind = 'row' and shared.delivery = found._delivery and shared.source_row = found._source_row
left join ({{ assay.rejected_rows(dataset, []) }}) as rejected
    on rejected._delivery_id = marker.delivery_id and rejected._source_row = found._source_row
order by marker.delivery, found._source_row
    {%- endset -%}
    {%- do log(tojson(sql), info=true) -%}
{% endmacro %}
