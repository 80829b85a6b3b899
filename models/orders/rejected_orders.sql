{{ assay.rejected() }}
