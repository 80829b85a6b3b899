models:
  - name: silver_orders
    columns:
      - {name: order_id, data_tests: [not_null, unique]}
      - {name: ordered_at, data_tests: [not_null]}
      - {name: restaurant, data_tests: [not_null]}
      - {name: campus_zone, data_tests: [not_null]}
      - {name: order_total, data_tests: [not_null]}
      - {name: delivery_minutes, data_tests: [not_null]}
      - name: status
        data_tests:
          - accepted_values:
              arguments: {values: [delivered, cancelled]}
  - name: gold_restaurant_metrics
    columns:
      - {name: revenue, data_tests: [not_null]}
