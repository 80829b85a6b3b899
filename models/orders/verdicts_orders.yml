# Descriptions only. Another dataset needs no copy of this file.
models:
  - name: verdicts_orders
    description: "{{ doc('assay', 'verdicts') }}"
    columns:
      - {name: _batch, description: "{{ doc('assay', 'batch') }}"}
      - {name: _delivery, description: "{{ doc('assay', 'delivery') }}"}
      - {name: _source_row, description: "{{ doc('assay', 'source_row') }}"}
      - {name: order_id, description: &typed "{{ doc('assay', 'typed') }}"}
      - {name: ordered_at, description: *typed}
      - {name: restaurant, description: *typed}
      - {name: campus_zone, description: *typed}
      - {name: order_total, description: *typed}
      - {name: delivery_minutes, description: *typed}
      - {name: status, description: *typed}
      - {name: _is_data, description: "{{ doc('assay', 'is_data') }}"}
      - {name: _is_valid, description: "{{ doc('assay', 'is_valid') }}"}
      - {name: _failure_reasons, description: "{{ doc('assay', 'failure_reasons') }}"}
      - {name: _warnings, description: "{{ doc('assay', 'warnings') }}"}
