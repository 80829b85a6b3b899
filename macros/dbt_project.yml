# Makes this folder a dbt package of its own, with none of the example's models.
name: assay
version: 0.1.0
require-dbt-version: [">=1.11.0", "<2.0.0"]
macro-paths: [dataset, engines, judging, ledger, measuring, models, reporting, rules, summary, tests, values]
model-paths: []
test-paths: []

on-run-end: "{{ assay.record_results(results) }}"
