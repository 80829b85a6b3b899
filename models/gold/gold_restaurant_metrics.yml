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
  - name: gold_adds_deliveries_and_rounds_half_up
    description: Deliveries are added, zones are kept apart, and 20.25 becomes 20.3.
    model: gold_restaurant_metrics
    given:
      - input: ref('restaurant_sums_by_delivery')
        format: sql
        rows: |
          select * from (values
              ('Green Bowl', 'North', 3, 30.60, 60),
              ('Green Bowl', 'North', 1, 10.40, 21),
              ('Green Bowl', 'South', 1, 12.50, 30)
          ) as sums (restaurant, campus_zone, order_count, revenue, delivery_minutes)
    expect:
      format: csv
      rows: |
        restaurant,campus_zone,order_count,revenue,avg_delivery_minutes
        Green Bowl,North,4,41.00,20.3
        Green Bowl,South,1,12.50,30.0
