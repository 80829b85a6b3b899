{#-
    The queries of a profile. Columns of one type share a query, which counts each distinct value once and
    works from those counts. So every statistic is exact, and the SQL barely grows with the columns.

    Such a query gives facts: the column's number, the fact's name, a value as text, a number, a place and
    a band. assay/results/profiling/facts.py reads them.
-#}

{#- For `assay profile` and `assay report`: logs the queries as JSON. -#}
{% macro profile_dataset(name, raw=false) %}
    {%- set dataset = assay.dataset(name) -%}
    {%- if raw -%}
        {%- set columns = [] -%}
        {%- for column in dataset.columns if column.name in dataset.reader.columns | map(attribute='name') -%}
            {%- do columns.append(dict(column, type='varchar', family='text')) -%}
        {%- endfor -%}
        {%- set rows -%}
(
    select * from {{ dataset.bronze.identifier }}
    where _parse_error is null and _delivery_id in (
        select delivery_id from {{ dataset.verdicts }} where kind = 'delivery' and status in ('published', 'held')
    )
)
        {%- endset -%}
        {%- set plan = assay.profile_plan(dataset.bronze.identifier, rows, columns) -%}
    {%- else -%}
        {%- set plan = assay.profile_plan(dataset.silver.identifier, dataset.silver, dataset.columns) -%}
    {%- endif -%}
    {%- do log(tojson(plan), info=true) -%}
{% endmacro %}


{#- `rows` is what to select from. -#}
{% macro profile_plan(source, rows, columns, with_readings=true) %}
    {%- set types, groups, cells = {}, {}, [] -%}
    {%- for column in columns -%}
        {#- Empty text is missing, and so is what a derived column made infinite. -#}
        {%- set cell = dict(column, number=loop.index, sql={
            'varchar': "nullif({0}, '')",
            'double': 'if(' ~ assay.dialect().is_finite.format('{0}') ~ ', {0} + 0e0, null)',
        }.get(column.type, '{0}').format(column.sql)) -%}
        {%- do types.update({column.name: column.type}) -%}
        {%- do cells.append(cell) -%}
        {%- set alike = {'text': column.get('currency'), 'number': column.get('scale')}.get(column.family, column.type) -%}
        {%- do groups.setdefault((column.family, alike), []).append(cell) -%}
    {%- endfor -%}
    {%- set facts = [] -%}
    {%- for group in groups.values() -%}
        {%- for batch in group | batch(250) -%}
            {%- do facts.append(assay.column_facts(rows, batch, with_readings)) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- set correlated = (cells | selectattr('family', '==', 'number') | list)[:10] -%}
    {%- do return({
        'source': source,
        'types': types,
        'facts': facts,
        'correlated': correlated | map(attribute='name') | list,
        'totals': assay.rows_and_correlations(rows, correlated if correlated | length > 1 else []),
        'distinct_rows': 'select count(*) from (select distinct ' ~ cells | map(attribute='sql') | join(', ')
            ~ ' from ' ~ rows ~ ' as profiled) as distinct_rows',
    }) -%}
{% endmacro %}


{#- Each column is moved next to 0 and scaled to 1, which changes no coefficient and lets none overflow. -#}
{% macro rows_and_correlations(rows, columns) -%}
    {%- if not columns -%}
        {%- do return('select count(*) from ' ~ rows ~ ' as profiled') -%}
    {%- endif -%}
with bounds as (
    select
        {%- for column in columns %}
        min({{ column.sql }}) as _low_{{ loop.index }}, max({{ column.sql }}) as _high_{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ rows }} as profiled
),
scaled as (
    select
        {%- for column in columns %}
        {%- set low, high = '_low_' ~ loop.index, '_high_' ~ loop.index %}
        {%- set origin = assay.nearest_to_zero(low, high) %}
        cast({{ column.sql }} - {{ origin }} as double)
            / nullif(greatest(cast({{ high }} - {{ origin }} as double), -cast({{ low }} - {{ origin }} as double)), 0)
            as x{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ rows }} as profiled cross join bounds
)
select
    count(*)
    {%- for first in range(1, columns | length) %}{% for second in range(first + 1, columns | length + 1) %},
    corr(x{{ first }}, x{{ second }})
    {%- endfor %}{% endfor %}
from scaled
{%- endmacro %}


{#- Taking this from a value cannot overflow, and keeps the last digits of long numbers that lie close together. -#}
{% macro nearest_to_zero(low, high) -%}
case when {{ low }} > 0 then {{ low }} when {{ high }} < 0 then {{ high }} else {{ low }} - {{ low }} end
{%- endmacro %}
