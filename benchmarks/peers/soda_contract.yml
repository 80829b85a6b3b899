dataset: duckdb/main/orders
columns:
  - {name: order_id, checks: [missing: {}]}
  - {name: ordered_at, checks: [missing: {}]}
  - {name: restaurant, checks: [missing: {}]}
  - {name: campus_zone, checks: [missing: {}]}
  - {name: order_total, checks: [invalid: {valid_min: 0.01}]}
  - {name: delivery_minutes, checks: [invalid: {valid_min: 1}]}
  - {name: status, checks: [invalid: {valid_values: [delivered, Delivered, cancelled]}]}
