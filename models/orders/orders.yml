# The Campus Eats orders. Files arrive in inbox/orders/.
models:
  - name: silver_orders
    description: "One row per valid order, in its latest version. {{ doc('assay', 'rules') }}"
    config:
      meta:
        assay: {key: [order_id]}
    columns:
      - name: order_id
        description: The order's id. A later delivery with the same id updates the order.
        data_type: varchar
        data_tests:
          - assay.required:
              name: order_id_is_present
              description: Every order has an id.

      - name: ordered_at
        description: When the order was placed, in UTC.
        data_type: timestamp
        data_tests:
          - assay.required:
              name: ordered_at_is_present
              description: Every order has a time.

      - name: restaurant
        description: The restaurant that cooked the order.
        data_type: varchar
        data_tests:
          - assay.required:
              name: restaurant_is_present
              description: Every order names its restaurant.

      - name: campus_zone
        description: The part of the campus that the order went to.
        data_type: varchar
        data_tests:
          - assay.required:
              name: campus_zone_is_present
              description: Every order names its zone.

      - name: order_total
        description: What the order cost, in dollars.
        data_type: decimal(12, 2)
        config:
          meta:
            assay: {currency: $, aliases: [total]}
        data_tests:
          - assay.range:
              name: order_total_is_positive
              description: A missing, zero or negative total would distort revenue.
              arguments: {above: 0}

      - name: delivery_minutes
        description: Minutes from ordering to delivery.
        data_type: integer
        data_tests:
          - assay.range:
              name: delivery_minutes_is_positive
              description: A missing, zero or negative time would distort the average.
              arguments: {above: 0}

      - name: status
        description: How the order ended, in lower case.
        data_type: varchar
        config:
          meta:
            assay: {letter_case: lower}
        data_tests:
          - assay.exists_in:
              name: status_is_known
              description: The status, in any letter case, is in the seed order_statuses.
              arguments: {to: order_statuses, field: status}

      # The rest of this file only describes tables for the docs site.
      - &delivery_id {name: _delivery_id, description: "{{ doc('assay', 'delivery_id') }}"}
      - &source_file {name: _source_file, description: "{{ doc('assay', 'source_file') }}"}
      - &source_row {name: _source_row, description: "{{ doc('assay', 'source_row') }}"}
      - {name: _warnings, description: "{{ doc('assay', 'warnings') }}"}

  - name: rejected_orders
    description: One row per rejected record, with its raw text and every reason.
    columns:
      - &order_id {name: order_id, description: The id as it came.}
      - &ordered_at {name: ordered_at, description: The time as it came.}
      - &restaurant {name: restaurant, description: The restaurant as it came.}
      - &campus_zone {name: campus_zone, description: The zone as it came.}
      - &order_total {name: order_total, description: The total as it came.}
      - &delivery_minutes {name: delivery_minutes, description: The minutes as they came.}
      - &status {name: status, description: The status as it came.}
      - *delivery_id
      - *source_file
      - *source_row
      - &raw_record {name: _raw_record, description: "{{ doc('assay', 'raw_record') }}"}
      - {name: failure_reasons, description: "{{ doc('assay', 'failure_reasons') }}"}
      - {name: failure_reason, description: "{{ doc('assay', 'failure_reason') }}"}
      - {name: is_resolved, description: "{{ doc('assay', 'is_resolved') }}"}

sources:
  - name: bronze
    schema: "{{ target.schema if target.type == 'duckdb' else var('assay_bronze_schema') }}"
    tables:
      - name: bronze_orders
        description: One row per record as it came, with every source column as text.
        config:
          loaded_at_field: _landed_at
          freshness:
            warn_after: {count: 1, period: day}
            error_after: {count: 3, period: day}
        columns:
          - *order_id
          - *ordered_at
          - *restaurant
          - *campus_zone
          - *order_total
          - *delivery_minutes
          - *status
          - *delivery_id
          - *source_file
          - *source_row
          - {name: _landed_at, description: "{{ doc('assay', 'landed_at') }}"}
          - {name: _parse_error, description: "{{ doc('assay', 'parse_error') }}"}
          - *raw_record
