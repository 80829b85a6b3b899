{#- Ways in which a delivery can contradict those before it, beside resends and overlaps. -#}

{#- Headers match by their letters, so Price ($) and Price (¥) are one column. `units` has the last published of each. -#}
{% macro unit_hold(dataset, delivery, units) %}
    {%- for column, header, unit in assay.header_units(dataset, delivery) if header not in column.aliases -%}
        {%- set known = [units[column.name]] if column.name in units else column.aliases + [column.currency or ''] -%}
        {%- set known_units = assay.unit_of(known | join) -%}
        {%- if known_units and not unit | select('in', known_units) | list | length == unit | length -%}
            {%- do return({'code': 'unit', 'header': header, 'other': known | select | join('" or "'), 'column': column.name}) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- do return(none) -%}
{% endmacro %}


{#- Each declared column whose header has a unit, with that header and unit. -#}
{% macro header_units(dataset, delivery) %}
    {%- set found = [] -%}
    {%- if delivery.state == 'landed' and assay.unit_of(delivery.header | join) -%}
        {%- for name, header in zip(delivery.columns.split(','), delivery.header) -%}
            {%- for column in dataset.file_columns if column.name == name and assay.unit_of(header) -%}
                {%- do found.append((column, header.strip(), assay.unit_of(header))) -%}
            {%- endfor -%}
        {%- endfor -%}
    {%- endif -%}
    {%- do return(found) -%}
{% endmacro %}


{% macro unit_of(header) %}
    {%- do return(modules.re.findall('[$%¢-¥‰֏؋৳฿₠-⃀﷼]', header.translate({65284: '$', 65285: '%', 65505: '£', 65509: '¥'})) | unique | list) -%}
{% endmacro %}


{#- By delivery from `first` on, the deliveries that spell one of its keys in another way: 001 and 1, or two instants of one local time. -#}
{% macro merged_keys(dataset, deliveries, first, is_current) %}
    {%- set lost = [] -%}
    {%- for column in dataset.key if column.is_compared -%}
        {%- do lost.append(assay.lost(column)) -%}
    {%- endfor -%}
    {%- if not lost or not deliveries or deliveries[-1].sequence < first -%}
        {%- do return({}) -%}
    {%- endif -%}
    {%- set key = dataset.key | map(attribute='sql') | list -%}
    {%- set sql -%}
with keyed as {{ assay.dialect().inlined }}(

    select _delivery, _source_row, {{ (key + lost) | join(', ') }}
    from {{ dataset.verdicts }}
    where _is_valid and {{ is_current }} and {{ assay.among('_delivery', deliveries | map(attribute='sequence')) }}

),

odd as (

    select _delivery, min(_source_row) as _source_row, {{ (key + lost) | join(', ') }}
    from keyed
    where {{ lost | join(' is not null or ') }} is not null
    group by _delivery, {{ (key + lost) | join(', ') }}

)

select
    greatest(odd._delivery, keyed._delivery) as delivery,
    least(odd._delivery, keyed._delivery) as earlier,
    min(if(odd._delivery > keyed._delivery, odd._source_row, keyed._source_row)) as source_row
from odd
inner join keyed on {% for name in key %}odd.{{ name }} = keyed.{{ name }} and {% endfor %}greatest(odd._delivery, keyed._delivery) >= {{ first }}
where {% for name in lost %}odd.{{ name }} is distinct from keyed.{{ name }}{{ ' or ' if not loop.last }}{% endfor %}
group by 1, 2
order by 1, 2
    {%- endset -%}
    {%- set by_sequence = dict(zip(deliveries | map(attribute='sequence'), deliveries)) -%}
    {%- set found = {} -%}
    {%- for pair in assay.fetch(sql, 'find different ids that read as one key') -%}
        {%- do found.setdefault(pair.delivery, []).append({'earlier': by_sequence[pair.earlier], 'row': pair.source_row | int}) -%}
    {%- endfor -%}
    {%- do return(found) -%}
{% endmacro %}


{% macro key_hold(dataset, delivery, merges) %}
    {%- for merge in merges if merge.earlier.sequence == delivery.sequence
        or not dataset.is_snapshot and merge.earlier.status == 'published' and assay.version_group(dataset, merge.earlier) != assay.version_group(dataset, delivery) -%}
        {%- do return({
            'code': 'merged_keys', 'row': merge.row, 'has_zone': dataset.key | selectattr('time_zone') | list | length > 0,
            'other': 'this file' if merge.earlier.sequence == delivery.sequence else assay.named(merge.earlier),
            'other_id': none if merge.earlier.sequence == delivery.sequence else merge.earlier.delivery_id,
        }) -%}
    {%- endfor -%}
    {%- do return(none) -%}
{% endmacro %}
