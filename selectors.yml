selectors:
  - name: modified
    description: >
      Use in place of `--select state:modified+`. A rule is a test, so dbt sees no model change when
      one is edited, and nothing when one is deleted. This adds every dataset; one whose rules are as
      they were judges no row again.
    definition:
      union:
        - state:modified+
        - config.materialized:assay_verdicts+
