{{ assay.verdicts(lookups=[ref('order_statuses')]) }}
