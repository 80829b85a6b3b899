-- A daily `assay run` reads silver only for the deliveries that it changed.
-- The others' sums were compared when they last changed. `dbt test` reads all.
with

parts as (

    select
        count(*) as order_count,
        sum(orders.order_total) as revenue
    from {{ assay.changed_rows('orders') }} as orders
    inner join {{ ref('order_statuses') }} as statuses
        on orders.status = statuses.status
    where statuses.counts_as_revenue

    union all

    select
        order_count,
        revenue
    from {{ ref('restaurant_sums_by_delivery') }}
    where not {{ assay.is_changed('orders') }}

),

silver as (

    select
        coalesce(sum(order_count), 0) as order_count,
        coalesce(sum(revenue), 0) as revenue
    from parts

),

gold as (

    select
        coalesce(sum(order_count), 0) as order_count,
        coalesce(sum(revenue), 0) as revenue
    from {{ ref('gold_restaurant_metrics') }}

)

select
    silver.order_count as orders_in_silver,
    gold.order_count as orders_in_gold,
    silver.revenue as revenue_in_silver,
    gold.revenue as revenue_in_gold
from silver
cross join gold
where silver.order_count != gold.order_count or silver.revenue != gold.revenue
