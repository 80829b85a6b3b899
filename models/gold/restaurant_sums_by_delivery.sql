{{ config(materialized='assay_incremental') }}

with

orders as (

    select * from {{ ref('silver_orders') }}

),

statuses as (

    select * from {{ ref('order_statuses') }}

)

select
    orders._delivery_id,
    orders.restaurant,
    orders.campus_zone,
    count(*) as order_count,
    sum(orders.order_total) as revenue,
    sum(orders.delivery_minutes) as delivery_minutes
from orders
inner join statuses on orders.status = statuses.status
where statuses.counts_as_revenue
group by orders._delivery_id, orders.restaurant, orders.campus_zone
