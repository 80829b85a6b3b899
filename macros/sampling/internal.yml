# Not part of the interface, and so left out of the docs site.
macros:
  - {name: boolean_evidence, config: &internal {docs: {show: false}}}
  - {name: currency_pattern, config: *internal}
  - {name: number_evidence, config: *internal}
  - {name: sample_cells, config: *internal}
  - {name: sample_clues, config: *internal}
  - {name: sample_dataset, config: *internal}
  - {name: sample_column, config: *internal}
  - {name: sample_is_plain, config: *internal}
  - {name: sample_objects, config: *internal}
  - {name: sample_read, config: *internal}
  - {name: sorted_cells, config: *internal}
  - {name: survey_sample, config: *internal}
  - {name: text_evidence, config: *internal}
  - {name: time_evidence, config: *internal}
  - {name: try_sample, config: *internal}
