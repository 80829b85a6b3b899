{#-
    The rule types. All of a type is in one file: values.sql, rows.sql, composites.sql or metrics.sql.
    There it has a dbt test, an entry in that file's catalogue and, for a row rule, a macro `<type>_rule`.
    The tests take any argument, so that a misspelt one gets a message that names the fix.

    says:           the rule in words, for the docs site
    arguments:      its own arguments and their kinds (see config/checks.sql), of which it `needs` at least one
    families:       the columns that it applies to; empty if it may also stand on the model
    judges_missing: a missing value breaks it, unless `allow_missing` is set or the column is optional
    reads_text:     it sees a column of any other type as the text that came
    action:         its default, if not the usual one
-#}
{% macro rule_types() %}
    {%- set memo = assay.memo() -%}
    {%- do memo.update(rule_types=dict(
        dict(assay.value_rule_types(), **assay.row_rule_types()), **dict(assay.composite_rule_types(), **assay.delivery_rule_types())
    )) if 'rule_types' not in memo -%}
    {%- do return(memo.rule_types) -%}
{% endmacro %}
