models:
  - name: restaurant_sums_by_delivery
    description: >
      One row per delivery, restaurant and campus zone, over the orders that count as revenue. A run
      works out only the rows of the deliveries that have changed.
    columns:
      - {name: _delivery_id, description: "{{ doc('assay', 'delivery_id') }}"}
      - {name: restaurant, description: The restaurant.}
      - {name: campus_zone, description: The zone that it delivered to.}
      - {name: order_count, description: The number of delivered orders.}
      - {name: revenue, description: "Their total, in dollars."}
      - {name: delivery_minutes, description: Their minutes to deliver added up.}

unit_tests:
  - name: sums_leave_out_cancelled_orders
    description: Cancelled orders are left out, and deliveries and zones are kept apart.
    model: restaurant_sums_by_delivery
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
              ('a', 'Green Bowl', 'North', 10.10, 20, 'delivered'),
              ('a', 'Green Bowl', 'North', 10.20, 21, 'delivered'),
              ('a', 'Green Bowl', 'North', 99.00, 99, 'cancelled'),
              ('a', 'Green Bowl', 'South', 12.50, 30, 'delivered'),
              ('b', 'Green Bowl', 'North', 10.40, 21, 'delivered')
          ) as orders (_delivery_id, restaurant, campus_zone, order_total, delivery_minutes, status)
    expect:
      format: csv
      rows: |
        _delivery_id,restaurant,campus_zone,order_count,revenue,delivery_minutes
        a,Green Bowl,North,2,20.30,41
        a,Green Bowl,South,1,12.50,30
        b,Green Bowl,North,1,10.40,21
