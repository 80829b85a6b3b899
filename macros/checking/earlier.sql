{#- The metrics of earlier deliveries, for anomalies and for bounds such as 0.9 * avg(last(10)). -#}

{#- How many earlier deliveries a measure looks at. -#}
{% macro history_depth(measure) %}
    {%- do return(assay.anomaly_window() if measure.width else (measure.limits | map(attribute='depth', default=0) | list + [0]) | max) -%}
{% endmacro %}


{#-
    Steps up to `pasts`: for each later delivery and series, the metrics of those before it, from `age` 1 back.
    It needs `series (delivery, series, metric)`.

    counted:  SQL on `sequence`, true for the deliveries that count
    replaced: pairs of a delivery and the one that replaced it, after which it counts no more
-#}
{% macro pasts(dataset, counted, replaced, first, depth) -%}
timeline as (

    select
        sequence as delivery,
        row_number() over (order by sequence) as position,
        {{ assay.file_day() }} as day,
        replaced_by
    from {{ dataset.manifests }} as manifests
    left join (values {{ (replaced or [(0, 0)]) | join(', ') }}) as replaced (delivery, replaced_by)
        on replaced.delivery = manifests.sequence
    where {{ counted }}

),

pasts as (

    select
        later.delivery,
        later.day,
        series.series,
        series.metric,
        date_diff('day', earlier.day, later.day) as days_before,
        row_number() over (partition by later.delivery, series.series order by earlier.delivery desc) as age
    from timeline as later
    inner join timeline as earlier
        on earlier.position between later.position - {{ depth + replaced | length }} and later.position - 1
        and coalesce(earlier.replaced_by, later.delivery) >= later.delivery
    inner join series on series.delivery = earlier.delivery
    where later.delivery >= {{ first }}

)
{%- endmacro %}


{#- The day that a manifest's file is for. A batch of old files lands all at once, so a date in the name says it best. -#}
{% macro file_day() -%}
    {%- set dated = "'(20[0-9]{2})[-_./]?([01][0-9])[-_./]?([0-3][0-9])'" -%}
        coalesce(
            try_cast(
                regexp_extract(source_file, {{ dated }}, 1)
                || '-' || regexp_extract(source_file, {{ dated }}, 2)
                || '-' || regexp_extract(source_file, {{ dated }}, 3) as date
            ),
            cast(substr(modified_at, 1, 10) as date)
        )
{%- endmacro %}
