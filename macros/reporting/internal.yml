# Not part of the interface, and so left out of the docs site.
macros:
  - {name: append_builds, config: &internal {docs: {show: false}}}
  - {name: builds_format_version, config: *internal}
  - {name: builds_table, config: *internal}
  - {name: describe_standing, config: *internal}
  - {name: node_inputs, config: *internal}
  - {name: read_builds, config: *internal}
  - {name: record_results, config: *internal}
  - {name: report_sources, config: *internal}
