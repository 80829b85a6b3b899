models:
  - name: gold_restaurant_metrics
    description: One row per restaurant and campus zone, over the orders that count as revenue.
    columns:
      - {name: restaurant, description: The restaurant.}
      - {name: campus_zone, description: The zone that it delivered to.}
      - {name: order_count, description: The number of delivered orders.}
      - {name: revenue, description: "Their total, in dollars."}
      - name: avg_delivery_minutes
        description: Their mean minutes to deliver, to one decimal place, with a half rounded up.

unit_tests:
  - name: gold_counts_delivered_orders_and_rounds_half_up
    description: Cancelled orders are left out, zones are kept apart, and 20.25 becomes 20.3.
    model: gold_restaurant_metrics
    given:
      - input: ref('order_statuses')
        format: sql
        rows: |
          select * from (values ('delivered', true), ('cancelled', false))
              as statuses (status, counts_as_revenue)
      - input: ref('silver_orders')
        format: sql
        rows: |
          select * from (values
              ('Green Bowl', 'North', 10.10, 20, 'delivered'),
              ('Green Bowl', 'North', 10.20, 20, 'delivered'),
              ('Green Bowl', 'North', 10.30, 20, 'delivered'),
              ('Green Bowl', 'North', 10.40, 21, 'delivered'),
              ('Green Bowl', 'North', 99.00, 99, 'cancelled'),
              ('Green Bowl', 'South', 12.50, 30, 'delivered'),
              ('Pizza Lab', 'East', 18.00, 31, 'cancelled')
          ) as orders (restaurant, campus_zone, order_total, delivery_minutes, status)
    expect:
      format: csv
      rows: |
        restaurant,campus_zone,order_count,revenue,avg_delivery_minutes
        Green Bowl,North,4,41.00,20.3
        Green Bowl,South,1,12.50,30.0
