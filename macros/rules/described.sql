{#- The rules of a dataset, from its `assay.*` tests. -#}

{% macro common_rule_arguments() %}
    {%- do return({
        'action': ['reject', 'warn', 'hold', 'record'], 'threshold': 'value', 'allow_missing': 'flag', 'allow_spaces': 'flag',
        'since': 'moment', 'reason': 'text',
    }) -%}
{% endmacro %}


{#- `all_rules`, and of those the `rules` that route rows, and the ones that are `measured`. -#}
{% macro described_rules(dataset, nodes) %}
    {%- if not nodes.rules -%}
        {%- do assay.refuse(dataset.file, 'the model ' ~ nodes.silver.name,
            'the dataset has no rules, so nothing would be checked. Add one under `data_tests`, such as assay.required.') -%}
    {%- endif -%}
    {%- set reserved = ['row_is_well_formed', 'row_is_data', 'key_is_consistent', 'key_is_unique'] -%}
    {%- for column in dataset.columns -%}
        {%- do reserved.extend([column.name ~ '_is_readable', column.name ~ '_is_unambiguous', column.name ~ '_completes_the_key']) -%}
    {%- endfor -%}

    {%- set rules = {} -%}
    {%- for node in nodes.rules -%}
        {%- if node.name in rules or node.name in reserved or not modules.re.fullmatch('[^|\\n]+', node.name) -%}
            {%- do assay.refuse(node.original_file_path, 'the rule ' ~ node.name,
                'that name is taken, or holds a bar. Give the rule a `name` of its own.') -%}
        {%- endif -%}
        {%- do rules.update({node.name: assay.described_rule(dataset, nodes, node)}) -%}
    {%- endfor -%}

    {#- A row with no key could never be corrected, so the key is required whether or not a rule says so. -#}
    {%- for column in dataset.key -%}
        {%- set is_covered = rules.values() | selectattr('column', '==', column.number) | selectattr('rejects_missing') | first -%}
        {%- if not is_covered -%}
            {%- set name = column.name ~ '_completes_the_key' -%}
            {%- do rules.update({name: dict(
                assay.plain_rule(name, column), passes=column.sql ~ ' is not null', complaint=assay.complaint('is missing'), holds=false,
            )}) -%}
        {%- endif -%}
    {%- endfor -%}
    {#- The graph's order depends on what dbt parsed last. -#}
    {%- set sorted = rules.values() | sort(attribute='column,name') | list -%}
    {%- set taken = dataset.columns | map(attribute='name') | list -%}
    {%- for rule in sorted -%}
        {#- In the query a rule is a column, beside the dataset's own. -#}
        {%- set alias = rule.name | lower -%}
        {%- do taken.append(alias ~ ' ' ~ loop.index if alias in taken or alias.startswith('_') else alias) -%}
        {%- set inputs = rule.pop('columns') | map(attribute='name') | list -%}
        {%- do rule.update(alias=assay.identifier(taken[-1]), inputs=[] if rule.reads_text else inputs) -%}
    {%- endfor -%}
    {%- do return({
        'all_rules': sorted,
        'rules': sorted | selectattr('level', '==', 'row') | rejectattr('action', '==', 'record') | list,
        'measured': sorted | selectattr('measures') | list,
    }) -%}
{% endmacro %}


{#-
    level:      row or delivery
    passes:     for a row rule, SQL over the typed columns that is true for a row that complies
    complaint:  the words after the quoted value, in a rejected row's reason
    threshold:  a share as text, or a condition
    reads_text: `passes` needs the text that came, which is not stored for valid rows
    joins:      the sets of rows that `passes` needs
    steps:      the named queries of lookups that it needs
    conditions: the SQL that a user wrote in it
    lookups:    relations that it reads, each with the columns read (empty for all)
    compares:   the lookups' columns whose type must agree with ours
    columns:    the columns that it reads
    numbers:    numbers as YAML gave them
    measures:      what is measured per delivery, unless counting the rule's failures is enough
    silent_if:  the conditions under all of which it passes only because an optional value is missing
    outcome:    for a composite, SQL that combines those of its measures
-#}
{% macro plain_rule(name, column) %}
    {%- do return({
        'name': name, 'level': 'row', 'column': column.number if column else 0, 'action': 'reject', 'threshold': none,
        'where': none, 'since': column.since if column else none, 'reason': none, 'reads_text': false,
        'joins': [], 'steps': [], 'conditions': [], 'lookups': [], 'compares': [], 'columns': [column] if column else [], 'numbers': [], 'measures': [],
    }) -%}
{% endmacro %}


{% macro described_rule(dataset, nodes, node) %}
    {%- set at = (node.original_file_path, 'the rule ' ~ node.name) -%}
    {%- set type_name, given = node.test_metadata.name, dict(node.test_metadata.kwargs) -%}
    {%- do assay.check_rule_config(at, node, dict(assay.common_rule_arguments(), **assay.rule_types()[type_name].arguments)) -%}
    {%- do given.pop('model', none) -%}
    {%- set declaration = {'at': at, 'dataset': dataset, 'nodes': nodes, 'name': node.name, 'part': 0, 'where': node.config.where} -%}
    {%- set rule = assay.described_part(declaration, type_name, given) -%}

    {%- if rule.level == 'row' and rule.action == 'record' -%}
        {%- do rule.update(measures=[assay.share_measure(rule)]) -%}
    {%- elif rule.level == 'row' and (rule.measures or rule.threshold is mapping) -%}
        {#- Its own failures are counted from the rows' verdicts. -#}
        {%- set own = dict(assay.share_measure(rule), source='verdicts', words='the share that complies') -%}
        {%- do rule.measures.append(dict(own, limits=[]) if rule.measures else own) -%}
    {%- endif -%}
    {%- do rule.update(holds=rule.action == 'hold' or rule.action == 'reject' and (rule.threshold is not none or rule.has_thresholds is true)) -%}
    {%- do return(rule) -%}
{% endmacro %}


{#- A whole rule, or one part of a composite, whose `where` it shares. -#}
{% macro described_part(declaration, type_name, given) %}
    {%- set at = declaration.at -%}
    {%- set type = assay.anomaly_type(at, given) if type_name == 'anomaly' else assay.rule_types()[type_name] -%}
    {%- set arguments = assay.rule_arguments(declaration, type_name, type, given) -%}
    {%- set column_name = arguments.get('column_name') -%}
    {%- set column = assay.named_columns(at, 'column_name', [column_name.strip('"')], declaration.dataset.columns)[0] if column_name else none -%}

    {%- set rule = assay.plain_rule(declaration.name, column) -%}
    {%- do rule.update(type=type_name, level=type.level or 'row', action=arguments.get('action'), since=[rule.since or '', arguments.get('since', '')] | max or none) -%}
    {%- do rule.update(reason=arguments.reason.split() | join(' ') | truncate(300)) if 'reason' in arguments -%}
    {%- set declaration = dict(declaration, rule=rule) -%}
    {%- set read_as = 'text' if type.reads_text else arguments.get('read_as') -%}
    {%- do declaration.update(column=assay.column_read_as(declaration, column, read_as) if column and read_as else column) -%}
    {%- if type.families and not (column and declaration.column.family in type.families) -%}
        {%- do assay.refuse(at[0], at[1], 'assay.' ~ type_name ~ (
            ' does not apply to a ' ~ column.type ~ " column. Check the column's `data_type`." if column
            else ' checks one column. ' ~ ('Give it a `column_name`.' if declaration.part else "Put it under that column's `data_tests`.")
        )) -%}
    {%- endif -%}
    {%- for text in [declaration.where, arguments.get('where')] if text -%}
        {%- set filter = assay.user_sql(declaration, 'where', text) -%}
        {%- do assay.narrow(rule, filter.sql) -%}
        {%- do rule.update(scope_reads_lookups=true) if filter.has_subquery -%}
        {%- do rule.update(where_reads_rows=true) if filter.columns or '_source_row' in text -%}
    {%- endfor -%}
    {%- do rule.update(threshold=assay.rule_threshold(declaration, arguments.threshold)) if 'threshold' in arguments -%}

    {%- if rule.level == 'delivery' -%}
        {%- do rule.measures.append(assay.metric_measure(declaration, type_name, type, arguments)) -%}
    {%- else -%}
        {%- do rule.update(assay[type_name ~ '_rule'](declaration, arguments)) -%}
        {%- do assay.compare_exactly(declaration, arguments) if read_as == 'number' and column.family != 'number' -%}
    {%- endif -%}
    {%- do rule.update(action=rule.action or rule.default_action or type.action or ('reject' if rule.level == 'row' else 'hold')) -%}
    {%- if rule.level == 'delivery' and rule.action == 'reject' -%}
        {%- do assay.refuse(at[0], at[1], 'it measures a whole delivery, so it has no rows to reject. Set `action` to hold or warn.') -%}
    {%- endif -%}
    {%- do assay.settle_missing(declaration, type, arguments) -%}
    {%- do return(rule) -%}
{% endmacro %}


{#- What a missing value, and a cell of only spaces, do to a row rule. -#}
{% macro settle_missing(declaration, type, arguments) %}
    {%- set rule, column = declaration.rule, declaration.column -%}
    {%- for key in ['allow_missing', 'allow_spaces'] if key in arguments and (not column or rule.type == 'required' or rule.level != 'row') -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], '`' ~ key ~ '` has no effect on this rule. Remove it.') -%}
    {%- endfor -%}
    {%- set allows_missing = arguments.get('allow_missing', column and column.optional and type.judges_missing) -%}
    {%- if allows_missing -%}
        {%- set is_missing = (column.given or column.sql) ~ ' is null' -%}
        {%- do rule.update(passes=is_missing ~ ' or ' ~ rule.passes) -%}
        {%- do rule.update(silent_if=[is_missing]) if 'allow_missing' not in arguments and 'allow_spaces' not in arguments -%}
    {%- endif -%}
    {%- if 'allow_spaces' in arguments -%}
        {%- do rule.update(reads_text=true, passes="if({0} <> '' and ({1}) is null, {2}, {3})".format(
            assay.raw(column), assay.tidy_text(assay.raw(column)), assay.literal(arguments.allow_spaces), rule.passes
        )) -%}
    {%- endif -%}
    {%- do rule.update(rejects_missing=(type.judges_missing or rule.type == 'required') and not allows_missing and not rule.reads_text
        and rule.action in ['reject', 'hold'] and not rule.where and not rule.since) -%}
{% endmacro %}


{% macro narrow(rule, condition) %}
    {%- do rule.update(where=rule.where ~ ' and ' ~ condition if rule.where else condition) -%}
{% endmacro %}


{#- A rule applies only once all of its columns do. -#}
{% macro start_with(rule, columns) %}
    {%- do rule.columns.extend(columns) -%}
    {%- do rule.update(since=(columns | map(attribute='since') | select | list + [rule.since or '']) | max or none) -%}
{% endmacro %}


{#- True for the rows that the rule applies to, or none if that is all of them. -#}
{% macro rule_scope(rule) %}
    {%- set tests = ["_landed_at >= timestamp '" ~ rule.since ~ "'" if rule.since else none, rule.where] -%}
    {%- do return(tests | select | join(' and ') or none) -%}
{% endmacro %}


{#- True for a row that breaks the rule. A test that comes out NULL has not been passed. -#}
{% macro breaks(rule) %}
    {%- set scope = assay.rule_scope(rule) -%}
    {%- do return((scope ~ ' and ' if scope else '') ~ 'not coalesce(' ~ rule.passes ~ ', false)') -%}
{% endmacro %}


{% macro passes(rule) %}
    {%- set scope = assay.rule_scope(rule) -%}
    {%- do return('not coalesce(' ~ scope ~ ', false) or ' ~ rule.passes if scope else rule.passes) -%}
{% endmacro %}
