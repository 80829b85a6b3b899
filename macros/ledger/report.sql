{#- What a run of the ledger tells the user. -#}

{% macro run_message(plan) %}
    {%- set pending = plan.deliveries | selectattr('is_pending') | list -%}
    {%- set parts = ['judged ' ~ assay.counted(pending | length, 'delivery', 'deliveries') if pending else 'nothing new'] -%}
    {%- set statuses = plan.deliveries | map(attribute='status' if plan.has_work else 'marker.status') | list -%}
    {%- for status in ['held', 'refused'] if status in statuses -%}
        {%- do parts.append(statuses.count(status) ~ ' ' ~ status) -%}
    {%- endfor -%}
    {%- do return(parts | join(', ')) -%}
{% endmacro %}


{% macro remember_silver(dataset, plan) %}
    {%- set rows = assay.accepted_rows(dict(dataset, checked=plan.old_checked)) -%}
    {%- do return(assay.create_scratch(dataset.verdicts, 'before_' ~ plan.batch, 'select _delivery, _source_row ' ~ rows)) -%}
{% endmacro %}


{#- Rows of deliveries that are new in this run would have entered anyway, and are not counted. -#}
{% macro report_replay(dataset, plan, before) %}
    {%- set sql -%}
        select count_if(earlier._delivery is null) as entered, count_if(later._delivery is null) as gone
        from {{ before }} as earlier
        full join (
            select _delivery, _source_row {{ assay.accepted_rows(dataset) }} and {{ assay.among('_delivery', plan.markers) }}
        ) as later
            on later._delivery = earlier._delivery and later._source_row = earlier._source_row
    {%- endset -%}
    {%- set moves = assay.fetch(sql)[0] -%}
    {%- do assay.drop_table(before) -%}
    {%- do log('Assay judged the history of {} again, because {}: {} entered silver and {:,} left.'.format(
        dataset.name, plan.cause, assay.counted((moves.entered or 0) | int, 'row'), (moves.gone or 0) | int
    ), info=true) -%}
{% endmacro %}
