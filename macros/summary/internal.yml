# Not part of the interface, and so left out of the docs site.
macros:
  - {name: printable, config: &internal {docs: {show: false}}}
  - {name: shows_values, config: *internal}
  - {name: summary_queries, config: *internal}
