seeds:
  - name: order_statuses
    description: One row per status that an order may have. An order with any other is rejected.
    config:
      column_types: {status: varchar, counts_as_revenue: boolean}
    columns:
      - name: status
        description: The status, in lower case.
      - name: counts_as_revenue
        description: Whether gold counts orders that have this status.
