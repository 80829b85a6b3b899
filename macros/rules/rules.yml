# The arguments are in the descriptions: dbt warns of any under `arguments` that a signature lacks.
macros:
  - name: test_required
    description: |
      `assay.required`: the value is not missing.

      {{ doc('assay', 'row_arguments') }}

  - name: test_one_of
    description: |
      `assay.one_of`: the value is in a list.

      - `values`: The values allowed.
      - `ignore_case`: Compare text in any letter case.
      {{ doc('assay', 'row_arguments') }}

  - name: test_range
    description: |
      `assay.range`: a number, date or timestamp is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'row_arguments') }}

  - name: test_length
    description: |
      `assay.length`: the number of characters in a text is within bounds.

      - `exactly`: The only length allowed.
      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'row_arguments') }}

  - name: test_pattern
    description: |
      `assay.pattern`: the whole text matches a regular expression.

      - `regex`: The expression, with no look-around or back-reference.
      {{ doc('assay', 'row_arguments') }}

  - name: test_unique_in_delivery
    description: |
      `assay.unique_in_delivery`: no other row of the same file has the value. Every copy fails, and
      a missing value passes.

      - `columns`: Columns that are unique together.
      - `missing`: What a missing part does: `pass` (the default), `compare` or `fail`.
      {{ doc('assay', 'row_arguments') }}

  - name: test_exists_in
    description: |
      `assay.exists_in`: the value is in a column of another model, seed or source.

      - `to`: Its name. It must also be in the `lookups` of the dataset's verdicts model.
      - `field`: Its column. By default the one of the same name.
      - `ignore_case`: Compare text in any letter case.
      {{ doc('assay', 'row_arguments') }}

  - name: test_expression
    description: |
      `assay.expression`: a SQL condition over the row's typed columns is true. NULL or an error
      fails.

      - `expression`: The condition. For the time, use `_landed_at` and not the clock.
      {{ doc('assay', 'row_arguments') }}

  - name: test_none_of
    description: |
      `assay.none_of`: the value is not in a list.

      - `values`: The values refused.
      - `ignore_case`: Compare text in any letter case.
      {{ doc('assay', 'row_arguments') }}

  - name: test_data_type
    description: |
      `assay.data_type`: the text would cast to a type.

      - `types`: The types, of which any may fit.
      - `format`: For a date or a time, its strftime format.
      - `negate`: Pass the values that do not fit.
      {{ doc('assay', 'row_arguments') }}

  - name: test_freshness
    description: |
      `assay.freshness`: the value's age at landing is within bounds such as `3 days`.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'row_arguments') }}

  - name: test_referential_integrity
    description: |
      `assay.referential_integrity`: the columns, together, are found in a lookup. It warns by
      default.

      - `to`: The lookup.
      - `columns`: The columns.
      - `fields`: The lookup's columns, if their names differ.
      {{ doc('assay', 'row_arguments') }}

  - name: test_dataset_match
    description: |
      `assay.dataset_match`: a row of a lookup has the same values, missing ones too. It warns by
      default.

      - `to`: The lookup.
      - `columns`: The columns.
      - `fields`: The lookup's columns, if their names differ.
      {{ doc('assay', 'row_arguments') }}

  - name: test_selected_by
    description: |
      `assay.selected_by`: a query returns the row's values.

      - `sql`: A query on the table `delivery`.
      - `columns`: The columns.
      {{ doc('assay', 'row_arguments') }}

  - name: test_all_of
    description: |
      `assay.all_of`: every one of several rules passes.

      - `rules`: The parts, each a type with its arguments.
      - `judge`: Combine the parts for each of the `rows`, or over the whole `delivery`.
      {{ doc('assay', 'row_arguments') }}

  - name: test_any_of
    description: |
      `assay.any_of`: at least one of several rules passes.

      - `rules`: The parts, each a type with its arguments.
      - `judge`: Combine the parts for each of the `rows`, or over the whole `delivery`.
      {{ doc('assay', 'row_arguments') }}

  - name: test_row_count
    description: |
      `assay.row_count`: the number of rows in a delivery is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_column_count
    description: |
      `assay.column_count`: the number of columns in the file is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_completeness
    description: |
      `assay.completeness`: the share of rows that have a value is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_min_length
    description: |
      `assay.min_length`: the shortest text's length is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_max_length
    description: |
      `assay.max_length`: the longest text's length is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_minimum
    description: |
      `assay.minimum`: the least value is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_maximum
    description: |
      `assay.maximum`: the greatest value is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_sum
    description: |
      `assay.sum`: the total is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_mean
    description: |
      `assay.mean`: the average is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_standard_deviation
    description: |
      `assay.standard_deviation`: the population standard deviation is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_variance
    description: |
      `assay.variance`: the population variance is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_file_size
    description: |
      `assay.file_size`: the file's size is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_file_uniqueness
    description: |
      `assay.file_uniqueness`: the share of the dataset's files that came only once is within
      bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_file_freshness
    description: |
      `assay.file_freshness`: the file's modification time is within bounds.

      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_correlation
    description: |
      `assay.correlation`: Pearson's correlation of two columns is within bounds.

      - `columns`: The columns.
      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_uniqueness
    description: |
      `assay.uniqueness`: the share of rows whose value occurs once is within bounds.

      - `columns`: The columns.
      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_unique_value_ratio
    description: |
      `assay.unique_value_ratio`: the share of distinct values that occur once is within bounds.

      - `columns`: The columns.
      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_distinct_count
    description: |
      `assay.distinct_count`: the number of distinct values is within bounds.

      - `columns`: The columns.
      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_entropy
    description: |
      `assay.entropy`: the entropy, in nats, is within bounds.

      - `columns`: The columns.
      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_custom_sql
    description: |
      `assay.custom_sql`: the number that a query returns is within bounds.

      - `sql`: A query on the table `delivery`.
      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_row_count_match
    description: |
      `assay.row_count_match`: the row count over a lookup's is within bounds.

      - `to`: The lookup.
      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_schema_match
    description: |
      `assay.schema_match`: the share of columns that a lookup also has, by name and type, is within
      bounds.

      - `to`: The lookup.
      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_aggregate_match
    description: |
      `assay.aggregate_match`: one total or average over another is within bounds.

      - `first`: Such as `sum(total)`.
      - `second`: Such as `sum(ledger.total)`.
      {{ doc('assay', 'bounds') }}
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_column_exists
    description: |
      `assay.column_exists`: the file has a column.

      - `column`: Its header, or its name in Bronze.
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_column_names_match
    description: |
      `assay.column_names_match`: every header has a match for a regular expression.

      - `regex`: The expression.
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_file_match
    description: |
      `assay.file_match`: the file's checksum is in a list.

      - `sha256`: The checksums.
      - `negate`: Pass the files that are not in it.
      {{ doc('assay', 'delivery_arguments') }}

  - name: test_anomaly
    description: |
      `assay.anomaly`: a metric is in the range that earlier deliveries lead one to expect. It warns
      by default.

      - `metric`: A delivery rule's type, such as `row_count` or `mean`.
      - `sensitivity`: `low`, `medium` (the default) or `high`.
      {{ doc('assay', 'delivery_arguments') }}
