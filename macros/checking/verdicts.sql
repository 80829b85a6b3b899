{#- One row for each arrival, typed, with the rules that it breaks. -#}
{% macro verdicts_query(dataset) -%}
    {%- set sql = assay.dialect() -%}
    {%- set checks = {'broken': [], 'warned': []} -%}
    {%- for column in dataset.columns if column.expression or assay.problems(column) -%}
        {%- do checks.broken.append((assay.fault(column) ~ ' is null', assay.fault(column))) -%}
    {%- endfor -%}
    {%- for rule in dataset.rules -%}
        {%- do checks['warned' if rule.action == 'warn' else 'broken'].append(
            (rule.alias, 'if(' ~ rule.alias ~ ', null, ' ~ assay.literal(rule.name) ~ ')')
        ) -%}
    {%- endfor -%}
    {#- Athena limits the size of one expression, so a long list is made in parts. -#}
    {%- set lists = {'broken': [], 'warned': []} -%}
-- One row for each record of the deliveries being judged: its typed values, and the rules that it breaks.
with

{{ assay.typed_steps(dataset) }},
{{ assay.rule_steps(dataset, dataset.rules) }}
judged as (

    select
        *
        {%- for rule in dataset.rules %},
        {{ assay.passes(rule) }} as {{ rule.alias }}
        {%- endfor %}
    from {{ assay.typed_with_row_sets(dataset.rules) }}

),

-- A rule that comes out NULL has not been passed.
listed as (

    select
        *
        {%- for name, all in checks.items() %}
        {%- for part in all | batch(50) %}
        {%- do lists[name].append('_' ~ name ~ (loop.index if loop.length > 1 else '')) %},
        {{ assay.wrapped(['if(' ~ part[0][0]] + part[1:] | map('first') | list, ' and ', 12) }}, null, {{ sql.filter.format(
            'array[\n            ' ~ part | map('last') | join(',\n            ') ~ '\n        ]', sql['lambda'].format('name') ~ ' name is not null'
        ) }}) as {{ lists[name][-1] }}
        {%- endfor %}
        {%- endfor %}
    from judged

)

select
    _batch, _delivery, _source_row,
    {%- if sql.pays_for_scans %}
    _shelf,
    cast(_source_row / 256 as integer) as _row_high,
    cast(_source_row % 256 as integer) as _row_low,
    {%- endif %}
    {{ assay.wrapped(assay.stored_values(dataset), ', ', 4) }},
    _row_fault is null as _is_data,
    {{ (['_row_fault'] + lists.broken) | join(' is null and ') }} is null as _is_valid,
    if(_row_fault is null, {{ assay.whole_list(lists.broken) }}, array[_row_fault]) as _failure_reasons,
    {{ 'if(_row_fault is null, ' ~ assay.whole_list(lists.warned) ~ ', null)' if lists.warned else assay.whole_list([]) }} as _warnings
from listed
{%- endmacro %}


{% macro stored_values(dataset) %}
    {%- set values = [] -%}
    {%- for column in dataset.columns -%}
        {%- set value = assay.stored(column.sql, column.type) -%}
        {%- do values.append(value if value == column.sql else value ~ ' as ' ~ column.sql) -%}
        {%- do values.append(assay.lost(column)) if column.is_compared -%}
        {%- do values.append('if({0} is null, _{1}_result, null) as _{1}_result'.format(column.sql, column.name)) if column.expression -%}
    {%- endfor -%}
    {%- do return(values) -%}
{% endmacro %}


{#- Lists as one, which is NULL if they all are. -#}
{% macro whole_list(parts) -%}
    {%- if parts | length > 1 -%}
if(coalesce({{ parts | join(', ') }}) is null, null, coalesce({{ parts | join(', array[]) || coalesce(') }}, array[]))
    {%- else -%}
{{ parts[0] if parts else 'cast(null as ' ~ assay.dialect().text_array ~ ')' }}
    {%- endif -%}
{%- endmacro %}


{#-
    A verdict's `_source_row`, for queries over all of history. Athena's Parquet spends over a byte
    on each number of a rising series, and a tenth of that on its two halves, which repeat.
-#}
{% macro row_number() %}
    {%- do return('(cast(_row_high as bigint) * 256 + _row_low)' if assay.dialect().pays_for_scans else '_source_row') -%}
{% endmacro %}
