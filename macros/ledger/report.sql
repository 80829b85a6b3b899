{#- What a run of the ledger tells the user. -#}

{% macro run_message(plan) %}
    {%- set pending = plan.deliveries | selectattr('is_pending') | list -%}
    {%- set parts = ['judged ' ~ assay.counted(pending | length, 'delivery', 'deliveries') if pending else 'nothing new'] -%}
    {%- set statuses = plan.deliveries | map(attribute='status' if plan.has_work else 'recorded.status') | list -%}
    {%- for status in ['held', 'refused'] if status in statuses -%}
        {%- do parts.append(statuses.count(status) ~ ' ' ~ status) -%}
    {%- endfor -%}
    {%- do return(parts | join(', ')) -%}
{% endmacro %}


{% macro remember_silver(dataset, plan) %}
    {%- if not plan.ledger.is_older or load_relation(dataset.silver) -%}
        {%- do return(assay.create_scratch('remember which rows are in silver', dataset.verdicts, 'before_' ~ plan.run,
            'select _delivery_id, _source_row from ' ~ dataset.silver if plan.ledger.is_older
            else 'select deliveries.delivery_id as _delivery_id, _source_row\n' ~ assay.accepted_rows(dataset))) -%}
    {%- endif -%}
    {%- do return(none) -%}
{% endmacro %}


{#- Rows of deliveries that are new in this run would have entered anyway, and are not counted. -#}
{% macro report_replay(dataset, plan, before) %}
    {%- set sql -%}
select count_if(earlier._source_row is null) as entered, count_if(later._source_row is null) as gone
from {{ before }} as earlier
full join (
    select deliveries.delivery_id as _delivery_id, _source_row
    {{ assay.accepted_rows(dataset) | indent(4) }} and {{ assay.among('_delivery', plan.ledger.recorded) }}
) as later on later._delivery_id = earlier._delivery_id and later._source_row = earlier._source_row
    {%- endset -%}
    {%- set moves = assay.fetch(sql, 'count the rows that entered and left silver')[0] -%}
    {%- do assay.drop_table(before) -%}
    {%- do log('Assay judged the history of {} again, because {}: {} entered silver and {:,} left.'.format(
        dataset.name, plan.cause, assay.counted((moves.entered or 0) | int, 'row'), (moves.gone or 0) | int
    ), info=true) -%}
{% endmacro %}
