{{ assay.silver() }}
