data_tests:
  - name: gold_agrees_with_silver
    description: Gold's orders and revenue add up to those of the delivered orders in silver.
