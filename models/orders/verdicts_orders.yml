# Descriptions only, for the docs site.
models:
  - name: verdicts_orders
    description: "{{ doc('assay', 'verdicts') }}"
    columns:
      - {name: kind, description: "`dataset`, `delivery`, `rule`, `measure` or `row`."}
      - {name: delivery, description: The delivery's number.}
      - {name: rule, description: "For a rule, its name."}
      - {name: source_row, description: "For a row, its number in the file."}
      - {name: delivery_id, description: "{{ doc('assay', 'delivery_id') }}"}
      - {name: source_file, description: "{{ doc('assay', 'source_file') }}"}
      - {name: sha256, description: The hash of the delivery's bytes.}
      - {name: landed_at, description: "{{ doc('assay', 'landed_at') }}"}
      - {name: status, description: "A delivery's status. For a rule, `held` if it holds the delivery."}
      - {name: reason, description: "Why a delivery has its status, or where a rule failed."}
      - {name: cause, description: "The reason again, with no cell's value in it."}
      - {name: own_hold, description: "What holds the delivery on its own rows, released or not."}
      - {name: rule_hold, description: "The delivery rule that holds it, released or not."}
      - {name: clash, description: "What holds it beside earlier deliveries, released or not."}
      - {name: decision, description: The withdrawal or release in force.}
      - {name: place, description: Its place in the order. A resend takes that of what it replaces.}
      - {name: batch, description: The run whose checked rows count for the delivery.}
      - {name: fingerprint, description: A hash of the rules and the reading that it was judged by.}
      - {name: outcome, description: "For a rule, `Passed` or `Failed`. For a row, `duplicate` or `conflict`."}
      - {name: rows_checked, description: "A delivery's rows, or those that a rule covers."}
      - {name: rows_failed, description: Those of them that are invalid.}
      - {name: metric, description: The share of them that comply with a rule.}
      - {name: expected_low, description: The least metric that an anomaly rule expected.}
      - {name: expected_high, description: The greatest.}
      - {name: valid_version, description: "For a rejected row, whether its key has a valid row that is later or earlier."}
      - {name: layout, description: A hash of the dataset's columns and types.}
      - {name: lookups, description: A hash of the tables that the rules read.}
      - {name: last_decision, description: The number of the newest decision that the ledger has seen.}
      - {name: format_version, description: The ledger's format.}
