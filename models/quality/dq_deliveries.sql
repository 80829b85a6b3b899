{{ assay.deliveries() }}
