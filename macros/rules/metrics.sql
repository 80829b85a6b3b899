{% test row_count(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test column_count(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test completeness(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test min_length(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test max_length(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test minimum(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test maximum(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test sum(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test mean(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test standard_deviation(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test variance(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test correlation(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test uniqueness(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test unique_value_ratio(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test distinct_count(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test entropy(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test custom_sql(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test row_count_match(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test schema_match(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test aggregate_match(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test column_exists(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test column_names_match(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test file_size(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test file_uniqueness(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test file_freshness(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test file_match(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test anomaly(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}


{#-
    The delivery rules. Each puts a condition on one metric. Besides the fields in types.sql:

    source:   what `sql` reads. rows: the delivery's typed rows, as an aggregate. counts: how many
              `copies` each distinct value has (NULL for the missing one), as an aggregate.
              file: its manifest. query: the user's SQL
    sql:      the metric, with {0} and {1} for the columns. Without it, `<type>_measure` supplies it
    words:    what to call the metric
    if_empty: its value over no rows, where it has one
    is_exact: floating-point order cannot change it, so it is not rounded
    is_test:  `sql` is true or false, and the rule takes no condition
    suits_mends: a fixed condition on it means the same for a few rows as for their whole file
-#}
{% macro delivery_rule_types() %}
    {%- set any = ['text', 'number', 'time', 'boolean'] -%}
    {%- set statistic = {'source': 'rows', 'families': ['number']} -%}
    {%- set counts = {'source': 'counts', 'arguments': {'columns': 'texts'}, 'is_exact': true} -%}
    {%- set lengths = {'source': 'rows', 'families': any, 'reads_text': true, 'is_exact': true, 'suits_mends': true} -%}
    {%- set file = {'source': 'file', 'is_exact': true} -%}
    {%- set test = dict(file, is_test=true) -%}
    {%- set reference = dict(file, arguments={'to': 'text'}, needs=['to'], action='warn') -%}
    {%- set bounds = assay.condition_kinds('value') -%}
    {%- set once = 'cast(count_if(copies = 1) as double)' -%}
    {%- set types = {
        'row_count': dict(file, words='the row count', if_empty=0),
        'column_count': dict(file, words='the column count', sql=assay.dialect().size.format('_header')),
        'completeness': {
            'source': 'rows', 'families': any, 'words': 'the completeness of {}', 'is_exact': true, 'counts_missing': true, 'suits_mends': true,
        },
        'min_length': dict(lengths, words='the least length of {}', sql='min(length({0}))'),
        'max_length': dict(lengths, words='the greatest length of {}', sql='max(length({0}))'),
        'minimum': dict(statistic, words='the minimum of {}', sql='min({0})', is_exact=true, suits_mends=true),
        'maximum': dict(statistic, words='the maximum of {}', sql='max({0})', is_exact=true, suits_mends=true),
        'sum': dict(statistic, words='the sum of {}'),
        'mean': dict(statistic, words='the mean of {}'),
        'standard_deviation': dict(statistic, words='the standard deviation of {}', sql='stddev_pop({0})', is_squared=true),
        'variance': dict(statistic, words='the variance of {}', sql='var_pop({0})', is_squared=true),
        'correlation': {
            'source': 'rows', 'arguments': {'columns': 'texts'}, 'needs': ['columns'], 'width': 2,
            'words': 'the correlation of {}', 'sql': 'corr({0}, {1})', 'is_squared': true,
        },
        'uniqueness': dict(counts, words='the uniqueness of {}', sql=once ~ ' / sum(copies)', suits_mends=true),
        'unique_value_ratio': dict(counts, words='the unique value ratio of {}', sql=once ~ ' / nullif(count(copies), 0)'),
        'distinct_count': dict(counts, words='the number of distinct values of {}', sql='count(copies)', if_empty=0),
        'entropy': dict(
            counts, words='the entropy of {}', is_exact=false,
            sql='if(count(copies) = 1, 0, ln(sum(copies)) - sum(copies * ln(copies)) / sum(copies))',
        ),
        'custom_sql': {'source': 'query', 'arguments': {'sql': 'text'}, 'needs': ['sql'], 'words': "the query's answer", 'suits_mends': true},
        'row_count_match': reference,
        'schema_match': reference,
        'aggregate_match': {'source': 'rows', 'arguments': {'first': 'text', 'second': 'text'}, 'needs': ['first']},
        'column_exists': dict(test, says='the file has the column {column}', arguments={'column': 'text'}, needs=['column']),
        'column_names_match': dict(test, says="the file's headers match {regex}", arguments={'regex': 'text'}, needs=['regex']),
        'file_size': dict(file, words="the file's size in bytes", sql='_size_bytes', units={
            'B': 1, 'KB': 2 ** 10, 'MB': 2 ** 20, 'GB': 2 ** 30, 'TB': 2 ** 40,
        }),
        'file_uniqueness': dict(file, words='the share of files that came only once', action='warn'),
        'file_freshness': dict(test, says="the file's modification time is {bounds}", arguments=dict(bounds, time_zone='zone'), needs=bounds | list),
        'file_match': dict(test, says="the file's hash {does} one of {sha256}", arguments={'sha256': 'texts', 'negate': 'flag'}, needs=['sha256']),
    } -%}
    {%- for name, type in types.items() -%}
        {%- do types.update({name: dict(
            type, level='delivery', arguments=dict({} if type.is_test else bounds, **type.get('arguments', {})),
        )}) -%}
    {%- endfor -%}
    {%- set metrics, of_anomaly = [], {} -%}
    {%- for name, type in types.items() if not type.is_test -%}
        {%- do metrics.append(name) -%}
        {%- do of_anomaly.update(type.arguments.items() | rejectattr('0', 'in', bounds) | list) -%}
    {%- endfor -%}
    {%- do return(dict(types, anomaly={
        'says': 'in each file, {metric} is in the range that earlier files suggest', 'level': 'delivery', 'needs': ['metric'],
        'arguments': dict({'metric': metrics, 'sensitivity': assay.anomaly_widths() | list}, **of_anomaly),
    })) -%}
{% endmacro %}


{#- An anomaly rule is a rule of the type that `metric` names, with an expected range for its condition. -#}
{% macro anomaly_type(at, given) %}
    {%- set types = assay.rule_types() -%}
    {%- set name = assay.checked_value(at, 'metric', given.get('metric'), types.anomaly.arguments.metric) -%}
    {%- set arguments = {} -%}
    {%- for key, kind in types.anomaly.arguments.items() if key in ['metric', 'sensitivity'] or key in types[name].arguments -%}
        {%- do arguments.update({key: kind}) -%}
    {%- endfor -%}
    {%- do return(dict(types[name], arguments=arguments, action='warn', metric=name)) -%}
{% endmacro %}


{#-
    A measure is one thing to measure in each delivery, with the condition on it. It has the fields of
    its type, with `sql` and `words` filled in, and:

    where:   the rows that it covers. If that leaves none, a measure with no value passes
    limits:  its comparisons, and `wanted`, their words
    width:   for an anomaly, how many deviations its range reaches
-#}
{% macro metric_measure(declaration, type_name, type, arguments) %}
    {%- set rule = declaration.rule -%}
    {%- set columns = assay.rule_columns(declaration, arguments) if 'columns' in type.arguments else [declaration.column] if type.families else [] -%}
    {%- if type.width and columns | selectattr('family', '==', 'number') | list | length != type.width or type.width and columns | length != type.width -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], '`columns` must name two number columns.') -%}
    {%- endif -%}
    {%- set values = columns | map(attribute='sql') | list -%}
    {%- if not type.counts_missing and columns | selectattr('optional') | first -%}
        {%- do assay.narrow(rule, '(' ~ values | join(' is not null and ' if type.width else ' is not null or ') ~ ' is not null)') -%}
    {%- endif -%}

    {%- set measure = {
        'source': 'text' if rule.reads_text else type.source, 'where': rule.where, 'grouped': values, 'is_exact': type.is_exact is true,
        'words': (type.words or '').format(columns | map(attribute='name') | join(' and ')), 'if_empty': type.get('if_empty'),
        'is_test': type.is_test is true, 'suits_mends': type.suits_mends is true, 'limits': [], 'wanted': '', 'width': none,
    } -%}
    {%- if type.sql -%}
        {%- do measure.update(sql=assay.statistic(type, columns, rule.where)) -%}
    {%- else -%}
        {%- do measure.update(assay[(type.metric or type_name) ~ '_measure'](declaration, arguments)) -%}
    {%- endif -%}
    {%- if measure.source == 'query' and rule.where -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], '`where` has no effect here. Put the filter in `sql`.') -%}
    {%- elif measure.source == 'file' and rule.where_reads_rows -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], 'this rule does not look at single rows, so `where` may use only'
            ~ ' _source_file and _landed_at.') -%}
    {%- endif -%}

    {%- set condition = {'limits': []} if type.is_test else assay.metric_condition(declaration, arguments, type.units or {}) -%}
    {%- if type_name == 'anomaly' -%}
        {%- do measure.update(width=assay.anomaly_widths()[arguments.get('sensitivity', 'medium')]) -%}
    {%- elif type.is_test -%}
        {%- do measure.update(limits=[{'operator': '=', 'number': '1', 'is_choice': false}]) -%}
    {%- elif (rule.action == 'record') != (not condition.limits) -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], '`action: record` takes no condition. Remove one of them.' if condition.limits
            else 'assay.' ~ type_name ~ ' needs a condition under `arguments`, such as `above: 0`, or `action: record`.') -%}
    {%- else -%}
        {%- do measure.update(limits=condition.limits, wanted=condition.words) -%}
    {%- endif -%}
    {%- do return(measure) -%}
{% endmacro %}


{#- A row rule as a measure: the share of its rows that comply. -#}
{% macro share_measure(rule) %}
    {%- set threshold = rule.threshold if rule.threshold is mapping else {
        'limits': [{'operator': '>=', 'number': rule.threshold or '1', 'is_choice': false}],
        'words': 'at least {:g}'.format((rule.threshold or 1) | float),
    } -%}
    {%- set names = rule.columns | map(attribute='name') | unique | join(' and ') -%}
    {%- do return({
        'source': 'text' if rule.reads_text or rule.joins else 'rows', 'where': rule.where, 'is_share': true, 'is_exact': true,
        'sql': 'count_if(' ~ assay.breaks(rule) ~ ')', 'if_empty': 0, 'needs_rows': rule.get('needs_rows', false),
        'words': 'the share of rows that pass ' ~ rule.type ~ (' on ' ~ names if names else ''),
        'limits': [] if rule.action == 'record' else threshold.limits, 'wanted': threshold.words, 'width': none,
    }) -%}
{% endmacro %}
