{#- With no key, only its rows can show that a file has been sent before under another name. -#}

{#- By delivery from `first` on, the earlier deliveries that have over half of its valid rows. -#}
{% macro overlaps(dataset, deliveries, first, is_current) %}
    {%- set later = deliveries | selectattr('sequence', '>=', first) | list -%}
    {%- set groups = deliveries | map(attribute='sequence' if dataset.on_resend == 'add' else 'source_file') -%}
    {%- if dataset.key or not later or groups | unique(case_sensitive=true) | list | length < 2 -%}
        {%- do return({}) -%}
    {%- endif -%}
    {%- set sql -%}
with contents as {{ assay.dialect().inlined }}(

    select _delivery, {{ assay.content_hash(dataset) }} as content
    from {{ dataset.verdicts }}
    where _is_valid and {{ is_current }} and {{ assay.among('_delivery', deliveries | map(attribute='sequence')) }}

),

shared as (

    select _delivery, content, count(*) as copies
    from contents
    where {{ assay.dialect().one_of_few.format('content in (select content from contents ' ~ (
        'where _delivery >= ' ~ first if assay.is_small_part(later, deliveries) else 'group by content having min(_delivery) < max(_delivery)'
    ) ~ ')') }}
    group by _delivery, content

)

select later._delivery as delivery, earlier._delivery as earlier, sum(later.copies) as size
from shared as later
inner join shared as earlier on earlier.content = later.content and earlier._delivery < later._delivery
where later._delivery >= {{ first }}
group by later._delivery, earlier._delivery
order by 1, 3 desc, 2
    {%- endset -%}
    {%- set by_sequence = dict(zip(deliveries | map(attribute='sequence'), deliveries)) -%}
    {%- set found = {} -%}
    {%- for pair in assay.fetch(sql, 'find rows that were sent before') -%}
        {%- set delivery, earlier = by_sequence[pair.delivery], by_sequence[pair.earlier] -%}
        {%- if 2 * pair.size > delivery.rows_read - delivery.rows_invalid
            and assay.version_group(dataset, delivery) != assay.version_group(dataset, earlier) -%}
            {%- do found.setdefault(pair.delivery, []).append({'earlier': earlier, 'size': pair.size | int}) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- do return(found) -%}
{% endmacro %}


{% macro overlap_hold(delivery, overlaps) %}
    {%- for overlap in overlaps if overlap.earlier.status != 'replaced' -%}
        {%- do return({
            'code': 'overlap', 'size': overlap.size, 'other': assay.named(overlap.earlier),
            'rows': assay.counted((delivery.rows_read - delivery.rows_invalid) | int, 'valid row is', 'valid rows are'),
        }) -%}
    {%- endfor -%}
    {%- do return(none) -%}
{% endmacro %}
