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


{#- A table of silver's rows as they are, and a `hash` of the values in the columns that will stay. -#}
{% macro remember_silver(dataset, plan) %}
    {%- set old = dataset.silver if plan.ledger.is_older else dataset.verdicts -%}
    {%- if not load_relation(old) -%}
        {%- do return(none) -%}
    {%- endif -%}
    {%- set values = ["''"] -%}
    {%- for was in adapter.get_columns_in_relation(old) -%}
        {%- for column in dataset.columns if column.name == was.name | lower -%}
            {#- A value that only gets a wider type has not changed. -#}
            {%- set family = {'whole': 'number', 'fraction': 'number', 'date': 'time', 'timestamp': 'time'}.get(assay.kind_of_type(was.dtype)) -%}
            {%- set type = {'number': 'double', 'time': 'timestamp'}.get(family if family == column.family else none, 'varchar') -%}
            {%- do values.append('cast(verdicts.' ~ column.sql ~ ' as ' ~ type ~ ')') -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- set hash = assay.hash_of(values) -%}
    {%- set sql = 'select _delivery_id, _source_row, ' ~ hash ~ ' as _content from ' ~ old ~ ' as verdicts' if plan.ledger.is_older
        else 'select deliveries.delivery_id as _delivery_id, _source_row, ' ~ hash ~ ' as _content\n'
        ~ assay.accepted_rows(dict(dataset, is_snapshot=plan.ledger.state.current_run)) -%}
    {%- do return({'hash': hash, 'table': assay.create_scratch('remember the rows of silver', dataset.verdicts, 'before_' ~ plan.run, sql)}) -%}
{% endmacro %}


{#- Rows of deliveries that are new in this run would have entered anyway, and are not counted. -#}
{% macro report_replay(dataset, plan, before) %}
    {%- set sql -%}
select
    count_if(earlier._source_row is null) as entered,
    count_if(later._source_row is null) as gone,
    count_if(later._content <> earlier._content) as changed
from {{ before.table }} as earlier
full join (
    select deliveries.delivery_id as _delivery_id, _source_row, {{ before.hash }} as _content
    {{ assay.accepted_rows(dataset) | indent(4) }} and {{ assay.among('_delivery', plan.ledger.recorded) }}
) as later on later._delivery_id = earlier._delivery_id and later._source_row = earlier._source_row
    {%- endset -%}
    {%- set moves = assay.fetch(sql, 'count the rows that entered silver, left it or changed')[0] -%}
    {%- do assay.drop_table(before.table) -%}
    {%- do log('Assay judged the history of {} again, because {}: {} entered silver and {:,} left, and {} changed.'.format(
        dataset.name, plan.cause, assay.counted((moves.entered or 0) | int, 'row'), (moves.gone or 0) | int,
        assay.counted((moves.changed or 0) | int, "row's values", "rows' values"),
    ), info=true) -%}
{% endmacro %}
