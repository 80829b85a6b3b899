# Not part of the interface, and so left out of the docs site.
macros:
  - {name: summary_queries, config: &internal {docs: {show: false}}}
