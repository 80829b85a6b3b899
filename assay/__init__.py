"""The `assay` command. Rules are evaluated by the dbt macros, never here."""
