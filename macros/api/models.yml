macros:
  - name: verdicts
    description: >
      The whole of `verdicts_<dataset>.sql`. Casts and judges the deliveries that are new, or whose
      rules have changed, and publishes the result in one write.
    arguments:
      - name: lookups
        type: list[relation]
        description: Every model, seed or source that a rule reads, as `[ref('restaurants')]`.
  - name: silver
    description: >
      The whole of `silver_<dataset>.sql`: the current valid rows, typed. That model's YAML declares
      the dataset's columns, settings and rules.
  - name: rejected
    description: The whole of `rejected_<dataset>.sql`. Rejected records, with raw text and reasons.
  - name: deliveries
    description: The whole of `dq_deliveries.sql`. It covers the datasets in the var `assay_datasets`.
  - name: rule_results
    description: The whole of `dq_rule_results.sql`. It covers the datasets in the var `assay_datasets`.
  - name: refuse_partial_build
    description: >
      A pre-hook that refuses `--empty` and `--sample`, except on the `dev` and `ci` targets. It also
      refuses to read a seed whose values dbt has rounded to fit the types of an earlier load.
  - name: rows_reconcile
    description: >
      The whole of a singular test. It fails if a delivery's counts do not add up, or differ from
      what silver and rejected hold.
  - name: no_delivery_waits
    description: >
      The whole of a singular test. It fails while a delivery is held, refused or not yet judged. On
      the `ci` target it fails only for a delivery that production has published.
  - name: changed_rows
    description: >
      For a test, in place of `ref('silver_<dataset>')`. In a daily `assay run` it has only the rows
      of the deliveries that the run changed. Otherwise it is all of silver.
    arguments:
      - {name: name, type: string, description: The dataset.}
  - name: is_changed
    description: A condition that is true for the id of a delivery that `changed_rows` covers.
    arguments:
      - {name: name, type: string, description: The dataset.}
      - {name: column, type: string, description: "What holds the id, if not `_delivery_id`."}
  - name: materialization_assay_table_athena
    description: >
      `materialized: assay_table`. An Iceberg table whose rows are replaced in one commit, so that a
      reader finds it missing only for a moment when its columns change.
  - name: materialization_assay_incremental_default
    description: >
      `materialized: assay_incremental`. Plain SQL over one silver table that selects `_delivery_id`. Only the rows of
      changed deliveries are worked out again. The table `<model>__built` beside it notes what it was built from.
