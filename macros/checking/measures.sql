{#- Measuring the pending deliveries. Each measure's metric is stored once, as a ledger row of kind `measure`. -#}

{% macro measure_queries(dataset, pending) %}
    {%- set scans, queries, found = {}, [], [] -%}
    {%- for rule in dataset.measured -%}
        {%- for measure in rule.measures -%}
            {%- set measure = dict(measure, rule=rule.name, part=loop.index, since=rule.since or '') -%}
            {%- if measure.source == 'query' -%}
                {%- do queries.append(measure) -%}
            {%- elif measure.source != 'verdicts' -%}
                {#- Measures over the same rows share a scan. -#}
                {%- set key = [measure.source, measure.grouped, measure.where] if measure.source == 'counts' else [measure.source] -%}
                {%- do scans.setdefault(tojson(key), []).append(measure) -%}
            {%- endif -%}
        {%- endfor -%}
    {%- endfor -%}
    {#- Athena limits the stages of one query. -#}
    {%- for some in scans.values() | batch(20) -%}
        {%- do found.append(('measure each file', assay.measure_rows(dataset, pending, some))) -%}
    {%- endfor -%}

    {%- for measure in queries -%}
        {%- set answers = [] -%}
        {%- for delivery in pending if delivery.landed_at >= measure.since and not delivery.is_withdrawn -%}
            {%- do answers.append('select {} as delivery, count(*) as size, max(try_cast(answer as double)) as metric\nfrom ({}) as answers (answer)'
                .format(delivery.sequence, assay.on_delivery(dataset, measure.query, assay.data_rows(dataset, [delivery]), delivery))) -%}
        {%- endfor -%}
        {%- for union in assay.unions(answers) -%}
            {%- do found.append(('run the query of the rule ' ~ measure.rule, assay.result_select({
                'kind': "'measure'", 'delivery': 'delivery', 'rule': assay.literal(measure.rule), 'part': measure.part,
                'metric': 'if(size = 1, ' ~ assay.rounded('metric') ~ ', null)',
                'rule_reason': "if(size = 1, null, 'the query gave ' || cast(size as varchar) || ' rows, and must give one number')",
            }) ~ '\nfrom (' ~ union ~ ') as answered')) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return(found) -%}
{% endmacro %}


{% macro measure_rows(dataset, pending, scans) -%}
    {%- set measures = [] -%}
    {%- for scan in scans -%}
        {%- set number = loop.index -%}
        {%- for measure in scan -%}
            {%- do measures.append('(' ~ assay.literals([
                measure.rule, measure.part, number, loop.index, measure.since, measure.if_empty, measure.is_exact,
                measure.is_share is true, measure.where is not none, measure.needs_rows is true,
            ]) | join(', ') ~ ')') -%}
        {%- endfor -%}
    {%- endfor -%}
with {{ assay.lookup_steps(dataset.measured) }}
deliveries as (

    {{ assay.delivery_facts(dataset, pending) | indent(4) }}

),

measures (rule, part, scan, place, since, if_empty, is_exact, is_share, is_filtered, needs_rows) as (

    values
        {{ measures | join(',\n        ') }}

),

scans as (
{% for scan in scans %}
    {{ 'union all\n\n    ' if not loop.first }}{{ assay.scan(dataset, pending, scan, loop.index) }}
{% endfor %}
),

measured as (

    select
        measures.*,
        _id as delivery,
        _rows_read > 0 and sizes is null as has_no_good_row,
        coalesce(sizes[place], 0) as size,
        coalesce(metrics[place], cast(if_empty as double)) as found
    from deliveries
    inner join measures on _landed_at_text >= measures.since
    left join scans on scans._delivery = _id and scans.scan = measures.scan

)

{{ assay.result_select({
    'kind': "'measure'",
    'delivery': 'delivery',
    'rule': 'rule',
    'part': 'part',
    'rows_checked': 'size',
    'rows_failed': 'cast(if(is_share, found, null) as bigint)',
    'metric': 'case when is_share then (size - found) / nullif(size, 0) when is_exact then found else ' ~ assay.rounded('found') ~ ' end',
    'outcome': "case when size > 0 then null when is_share then if(has_no_good_row or needs_rows, 'Failed', 'Passed')"
        ~ " when is_filtered and found is null then 'Passed' end",
}) }}
from measured
{%- endmacro %}


{#- One row per delivery, with the measures' metrics and the number of rows that each covers. -#}
{% macro scan(dataset, pending, measures, number) -%}
    {%- set first = measures[0] -%}
    {%- set metrics, sizes = [], [] -%}
    {%- for measure in measures -%}
        {%- set sql = assay.schema_match_sql(dataset, measure.schema_of) if measure.schema_of
            else measure.sql.replace('{manifests}', dataset.manifests | string) if measure.reads_manifests
            else 'if(' ~ measure.sql ~ ', 1, 0)' if measure.is_test else measure.sql -%}
        {%- if measure.source == 'file' -%}
            {%- do metrics.append('cast(' ~ assay.filtered(sql, measure.where) ~ ' as double)') -%}
            {%- do sizes.append(assay.filtered('_rows_read', measure.where)) -%}
        {%- else -%}
            {%- do metrics.append(assay.as_double(sql)) -%}
            {%- do sizes.append('cast(sum(covered) as bigint)' if measure.source == 'counts' else 'count(' ~ assay.filtered(1, measure.where) ~ ')') -%}
        {%- endif -%}
    {%- endfor -%}
    {%- set rows = assay.data_rows(dataset, pending, 'inner join deliveries on _id = _delivery') -%}
select
        {{ '_id' if first.source == 'file' else '_delivery' }} as _delivery,
        {{ number }} as scan,
        {{ assay.array_of(metrics, ',\n            ') }} as metrics,
        {{ assay.array_of(sizes) }} as sizes
    {%- if first.source == 'file' %}
    from deliveries
    {%- elif first.source == 'counts' %}
    from (
        select _delivery, count(*) as covered, nullif(count_if({{ first.grouped | join(' is not null or ') }} is not null), 0) as copies
        from {{ rows }}{{ ' and ' ~ first.where if first.where }}
        group by _delivery, {{ first.grouped | join(', ') }}
    ) as counted
    group by _delivery
    {%- elif first.source == 'text' %}
    -- Valid rows do not keep their text, so these measures read Bronze.
    from (
        with {{ assay.typed_steps(dataset) }},
        {{ assay.rule_steps(dataset, dataset.measured) }}
        found as (select * from {{ assay.typed_with_row_sets(dataset.measured) }})
        select * from found where _row_fault is null and {{ assay.in_batches(pending) }}
    ) as records
    group by _delivery
    {%- else %}
    from {{ rows }}
    group by _delivery
    {%- endif %}
{%- endmacro %}


{% macro data_rows(dataset, deliveries, join='') -%}
{{ dataset.verdicts }} as verdicts {{ join }} where {{ assay.in_batches(deliveries) }} and _is_data
{%- endmacro %}


{#- What rules may know of these deliveries. Every name starts with `_`, so that none hides a column. -#}
{% macro delivery_facts(dataset, deliveries) -%}
select
    sequence as _id,
    delivery_id as _delivery_id,
    source_file as _source_file,
    cast(landed_at as timestamp) as _landed_at,
    landed_at as _landed_at_text,
    cast(modified_at as timestamp) as _modified_at,
    rows_read - coalesce(rows_not_data, 0) as _rows_read,
    size_bytes as _size_bytes,
    sha256 as _sha256,
    header as _header,
    "columns" as _columns
from (
    {{ assay.bronze_records(dataset, 'manifests', deliveries | map(attribute='delivery_id') | list) }}
) as manifests
left join (
    select _batch, count(*) as rows_not_data from {{ dataset.evidence }} where not is_data and {{ assay.in_batches(deliveries) }} group by _batch
) as set_aside on _batch % 1000000 = sequence
where {{ assay.among('sequence', deliveries | map(attribute='sequence')) }}
{%- endmacro %}


{#- A user's query, with one delivery's `rows` as its table. Lineage is there only if asked for, so that `select *` is the file's columns. -#}
{% macro on_delivery(dataset, query, rows, delivery) -%}
    {%- set columns = [] -%}
    {%- for column in dataset.columns -%}
        {%- do columns.append(assay.shown(column.sql, column.type) ~ (' as ' ~ column.sql if column.type == 'timestamp' else '')) -%}
    {%- endfor -%}
    {%- set lineage = {}.fromkeys(['_source_row', '_landed_at', '_source_file', '_delivery_id']) -%}
    {%- do lineage.update(
        _landed_at="timestamp '" ~ delivery.landed_at ~ "'", _source_file=assay.literal(delivery.source_file),
        _delivery_id=assay.literal(delivery.delivery_id),
    ) if delivery -%}
    {%- for name, value in lineage.items() if name in query | lower -%}
        {%- do columns.append((value or name) ~ ' as ' ~ name) -%}
    {%- endfor -%}
with delivery as {{ assay.dialect().inlined }}(select {{ columns | join(', ') }} from {{ rows }})
select * from ({{ query }}) as user_query
{%- endmacro %}
