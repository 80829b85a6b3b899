select
    restaurant,
    campus_zone,
    count(*) as order_count,
    sum(order_total) as revenue,
    cast(
        round(cast(sum(delivery_minutes) * 10 as double) / count(*)) / 10
        as decimal(12, 1)
    ) as avg_delivery_minutes
from {{ ref('silver_orders') }}
where status = 'delivered'
group by restaurant, campus_zone
