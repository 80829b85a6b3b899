with

totals as (

    select
        restaurant,
        campus_zone,
        cast(sum(order_count) as bigint) as order_count,
        sum(revenue) as revenue,
        sum(delivery_minutes) as delivery_minutes
    from {{ ref('restaurant_sums_by_delivery') }}
    group by restaurant, campus_zone

)

select
    restaurant,
    campus_zone,
    order_count,
    cast(revenue as decimal(18, 2)) as revenue,
    -- Counted in tenths, a tie is an exact half, which both engines round up.
    cast(
        round(cast(delivery_minutes * 10 as double) / order_count) / 10
        as decimal(12, 1)
    ) as avg_delivery_minutes
from totals
order by revenue desc
