{{ config(materialized='view') }}

with typed as (

    select
        filename,
        nullif(trim(order_id), '') as order_id,
        try_cast(ordered_at as timestamp) as ordered_at,
        nullif(trim(restaurant), '') as restaurant,
        nullif(trim(campus_zone), '') as campus_zone,
        try_cast(replace(order_total, '$', '') as decimal(12, 2))
            as order_total,
        try_cast(delivery_minutes as integer) as delivery_minutes,
        lower(trim(status)) as status
    from {{ ref('bronze_orders') }}

)

select
    *,
    case
        when order_id is null then 'no id'
        when ordered_at is null then 'bad time'
        when restaurant is null then 'no restaurant'
        when campus_zone is null then 'no zone'
        when coalesce(order_total, 0) <= 0 then 'bad total'
        when coalesce(delivery_minutes, 0) <= 0 then 'bad minutes'
        when coalesce(status, '') not in ('delivered', 'cancelled')
            then 'bad status'
    end as failure_reason
from typed
