# Not part of the interface, and so left out of the docs site.
macros:
  - {name: cause_of, config: &internal {docs: {show: false}}}
  - {name: published_in_production, config: *internal}
