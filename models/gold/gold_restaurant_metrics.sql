with

orders as (

    select * from {{ ref('silver_orders') }}

),

statuses as (

    select * from {{ ref('order_statuses') }}

),

totals as (

    select
        orders.restaurant,
        orders.campus_zone,
        count(*) as order_count,
        sum(orders.order_total) as revenue,
        sum(orders.delivery_minutes) as delivery_minutes
    from orders
    inner join statuses on orders.status = statuses.status
    where statuses.counts_as_revenue
    group by orders.restaurant, orders.campus_zone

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
