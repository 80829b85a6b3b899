packages:
  # The `assay` command keeps this folder in step with itself. Commit it, and do not edit it.
  - local: vendor/assay
