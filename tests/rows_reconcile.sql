{{ assay.rows_reconcile() }}
