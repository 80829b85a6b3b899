{{ assay.rule_results() }}
