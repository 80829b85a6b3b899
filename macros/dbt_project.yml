# Makes this folder a dbt package of its own, with none of the example's models.
name: assay
version: 0.1.0
require-dbt-version: [">=1.11.0", "<2.0.0"]
macro-paths: [api, ledger, checking, rules, values, config, sql]
model-paths: []
test-paths: []

on-run-end: "{{ assay.record_results(results) }}"
