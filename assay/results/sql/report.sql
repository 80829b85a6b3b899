{#- By built dataset, what a report needs. `trend` gives each delivery's volume and pass rate, and their expected ranges. -#}
{%- set sources, width = {}, assay.anomaly_widths().medium -%}
{%- for name in assay.dataset_nodes() -%}
    {%- set dataset = assay.dataset(name) -%}
    {%- set ledger = assay.read_ledger(dataset) -%}
    {%- if ledger.is_whole and load_relation(dataset.silver) and load_relation(dataset.rejected) -%}
        {#- The view of the manifests may name a folder that has moved, and mending it would be a write. -#}
        {%- set dataset = dict(dataset, manifests='(' ~ assay.bronze_records(dataset, 'manifests') ~ ')') -%}
        {%- set counted = dataset.deliveries ~ " where status in ('published', 'held')" -%}
        {%- set trend -%}
with series as (

    select
        delivery,
        delivery_id,
        series,
        cast(if(series = 1, rows_read, rows_read - rows_erased - rows_rejected) as double)
            / if(series = 1, 1, nullif(rows_read - rows_erased - rows_not_data, 0)) as metric
    from (select * from {{ counted }}) as deliveries
    cross join (values (1), (2)) as measures (series)

),

{{ assay.pasts(dataset, 'sequence in (select delivery from ' ~ counted ~ ')', [], 0, assay.anomaly_window()) }},

{{ assay.expected_ranges([(1, width), (2, width)]) }}

select
    series.delivery_id,
    timeline.day,
    if(series.series = 1, 'rows_read', 'pass_rate') as measure,
    series.metric,
    low as expected_low,
    if(series.series = 2 and high > 1, 1, high) as expected_high,
    coalesce(series.metric not between low and high, false) as is_anomaly
from series
inner join timeline on timeline.delivery = series.delivery
left join expected on expected.delivery = series.delivery and expected.series = series.series

union all

-- A file that does not count, such as a refused one, has a day and no measure.
select delivery_id, {{ assay.file_day() }}, 'rows_read', null, null, null, false
from {{ dataset.manifests }} as manifests
where sequence not in (select delivery from timeline)
        {%- endset -%}
        {%- do sources.update({name: {
            'has_same_columns': ledger.state.columns_fingerprint == dataset.columns_fingerprint,
            'trend': trend,
        }}) -%}
    {%- endif -%}
{%- endfor -%}
{{ tojson(sources) }}
