# Not part of the interface, and so left out of the docs site.
macros:
  - {name: report_sources, config: &internal {docs: {show: false}}}
  - {name: append_builds, config: *internal}
  - {name: builds_format_version, config: *internal}
  - {name: builds_table, config: *internal}
  - {name: dataset_lineage, config: *internal}
  - {name: describe_standing, config: *internal}
  - {name: has_outside_input, config: *internal}
  - {name: node_definition, config: *internal}
  - {name: node_inputs, config: *internal}
  - {name: parents_of, config: *internal}
  - {name: read_builds, config: *internal}
  - {name: record_results, config: *internal}
  - {name: runnable_nodes, config: *internal}
