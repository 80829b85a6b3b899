name: assay
version: 0.1.0
profile: assay
require-dbt-version: [">=1.11.0", "<2.0.0"]

flags:
  send_anonymous_usage_stats: false
  # A key that is written twice would silently drop the first one's rules.
  warn_error_options:
    error: [DuplicateYAMLKeysDeprecation]

vars:
  # Every dataset, by the name that follows silver_. The quality models and tests cover these.
  assay_datasets:
    - orders
  # The Glue database that holds Bronze on AWS.
  assay_bronze_schema: assay_bronze

clean-targets: [target]

seeds:
  assay:
    # Otherwise dbt keeps a seed's first columns and types, and would round a later 2.5 to 3.
    +full_refresh: true

models:
  assay:
    +pre-hook: "{{ assay.refuse_partial_build() }}"
    gold:
      # dbt-athena's own table is missing for a moment in each rebuild.
      +materialized: "{{ 'assay_table' if target.type == 'athena' else 'table' }}"
      +s3_data_dir: "{{ 's3://' ~ env_var('ASSAY_GOLD_BUCKET') ~ '/' if target.type == 'athena' and target.name == 'prod' else '' }}"

# The package's own hook, which records what each run built and tested.
on-run-end: "{{ assay.record_results(results) }}"
