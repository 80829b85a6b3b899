{#- What rules compare a row with: the values of a lookup, those that repeat in its file, or those that a query selects. -#}

{#- The CTEs that these rules read. They follow `typed`. -#}
{% macro rule_steps(dataset, rules) -%}
{{ assay.lookup_steps(rules) }}
    {%- for join in rules | map(attribute='joins') | sum(start=[]) %}
{{ join.name }} as (

    {% if join.query -%}
    select _batch as _{{ join.name }}, selected as _{{ join.name }}_1 from {{ dataset.selections }} where rule = '{{ join.name }}'
    {%- else -%}
    select _batch as _{{ join.name }}{% for value in join.on %}, {{ value }} as _{{ join.name }}_{{ loop.index }}{% endfor %}
    from typed
    where _row_fault is null{{ ' and ' ~ join.scope if join.scope }}
    group by _batch, {{ join.on | join(', ') }}
    having count(*) > 1
    {%- endif %}

),
{% endfor %}
{%- endmacro %}


{% macro lookup_steps(rules) -%}
    {%- for name, sql in dict(rules | map(attribute='steps') | sum(start=[])) | dictsort %}
{{ name }} as (

    {{ sql }}

),
{% endfor %}
{%- endmacro %}


{% macro typed_with_row_sets(rules) -%}
typed
    {%- for join in rules | map(attribute='joins') | sum(start=[]) %}
    left join {{ join.name }} on _{{ join.name }} = _batch
        {%- for value in join.on %} and _{{ join.name }}_{{ loop.index }} = {{ value }}{% endfor %}
    {%- endfor %}
{%- endmacro %}


{#- Fills `selections_<dataset>` with a hash of each row that a `selected_by` query returns. -#}
{% macro store_selections(dataset, run, deliveries) %}
    {%- set rules = dataset.all_rules | selectattr('joins') | selectattr('has_query') | list -%}
    {%- if not rules -%}
        {%- do return(none) -%}
    {%- endif -%}
    {%- set typed = assay.create_scratch('type the rows for the queries', dataset.beside or dataset.verdicts, 'typed_' ~ run, 'with ' ~ assay.typed_steps(dataset)
        ~ '\nselect _delivery, _source_row, ' ~ assay.stored_values(dataset) | join(', ') ~ ' from typed where _row_fault is null') -%}
    {%- for rule in rules -%}
        {%- for join in rule.joins if join.query -%}
            {%- set queries = [] -%}
            {%- for delivery in deliveries or [{'batch': 0, 'sequence': 0, 'is_withdrawn': true, 'landed_at': '2000-01-01', 'source_file': '', 'delivery_id': ''}] -%}
                {%- do queries.append("select distinct cast({} as bigint) as _batch, '{}' as rule, {} as selected\nfrom ({}) as found{}".format(
                    delivery.batch, join.name, join.on[0], assay.on_delivery(dataset, join.query, typed ~ ' where _delivery = ' ~ delivery.sequence, delivery),
                    ' where false' if delivery.is_withdrawn else '',
                )) -%}
            {%- endfor -%}
            {%- for sql in assay.unions(queries) -%}
                {%- do assay.append('run the query of the rule ' ~ rule.name, dataset.selections, sql) -%}
            {%- endfor -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do assay.drop_table(typed) -%}
{% endmacro %}
