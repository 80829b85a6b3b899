data_tests:
  - name: rows_reconcile
    description: >
      Every row is accounted for. Each delivery's counts add up to its rows read, and match what
      silver and rejected hold.
  - name: no_delivery_waits
    description: >
      No delivery is held, refused, or landed and not yet judged. dq_deliveries gives the reason
      for each. A failure never stops gold from being built.
