macros:
  - name: test_required
    description: "`assay.required`: the value is not missing."
    arguments:
      - &action
        name: action
        type: string
        description: >
          What becomes of a row that breaks the rule. `reject` (the default); `warn`, to publish it
          with the rule's name in `_warnings`; or `hold`, to reject it and hold its delivery.
      - &threshold
        name: threshold
        type: float
        description: Hold the delivery if the share of rows that comply is below this.
      - &since
        name: since
        type: string
        description: Apply the rule only to deliveries that land from this time on, in UTC.

  - name: test_one_of
    description: "`assay.one_of`: the value is in a list."
    arguments:
      - {name: values, type: "list[any]", description: The values allowed.}
      - &ignore_case {name: ignore_case, type: bool, description: Compare text in any letter case.}
      - &allow_missing
        name: allow_missing
        type: bool
        description: Let a missing value pass. The default is true only for an `optional` column.
      - *action
      - *threshold
      - *since

  - name: test_range
    description: "`assay.range`: a number, date or timestamp is within bounds."
    arguments:
      - &above {name: above, type: any, description: "A lower bound, which itself fails."}
      - &at_least {name: at_least, type: any, description: "A lower bound, which itself passes."}
      - &below {name: below, type: any, description: "An upper bound, which itself fails."}
      - &at_most {name: at_most, type: any, description: "An upper bound, which itself passes."}
      - *allow_missing
      - *action
      - *threshold
      - *since

  - name: test_length
    description: "`assay.length`: the number of characters in a text is within bounds."
    arguments:
      - {name: exactly, type: integer, description: The only length allowed.}
      - *above
      - *at_least
      - *below
      - *at_most
      - *allow_missing
      - *action
      - *threshold
      - *since

  - name: test_pattern
    description: "`assay.pattern`: the whole text matches a regular expression."
    arguments:
      - {name: regex, type: string, description: "The expression, with no look-around or back-reference."}
      - *allow_missing
      - *action
      - *threshold
      - *since

  - name: test_unique_in_delivery
    description: >
      `assay.unique_in_delivery`: no other row of the same file has the value. Every copy fails, and
      a missing value passes.
    arguments:
      - {name: columns, type: "list[column]", description: Columns that are unique together.}
      - *action
      - *threshold
      - *since

  - name: test_exists_in
    description: "`assay.exists_in`: the value is in a column of another model, seed or source."
    arguments:
      - name: to
        type: string
        description: Its name. It must also be in the `lookups` of the dataset's verdicts model.
      - {name: field, type: string, description: Its column. By default the one of the same name.}
      - *ignore_case
      - *allow_missing
      - *action
      - *threshold
      - *since

  - name: test_expression
    description: >
      `assay.expression`: a SQL condition over the row's typed columns is true. NULL or an error fails.
    arguments:
      - name: expression
        type: string
        description: The condition. For the time, use `_landed_at` and not the clock.
      - *allow_missing
      - *action
      - *threshold
      - *since
