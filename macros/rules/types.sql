{#-
    The row rules. Each type has an entry here, a `<type>_rule` macro below and a test in tests.sql.

    arguments:      its own arguments and their kinds, of which it `needs` at least one
    families:       the columns that it applies to; empty if it may also stand on the model
    judges_missing: a missing value breaks it, unless `allow_missing` is set or the column is optional
-#}
{% macro rule_types() %}
    {%- set any = ['text', 'number', 'time', 'boolean'] -%}
    {%- set bounds = ['above', 'at_least', 'below', 'at_most'] -%}
    {%- do return({
        'required': {'arguments': {}, 'families': any, 'judges_missing': false},
        'one_of': {
            'arguments': {'values': 'values', 'ignore_case': 'flag'},
            'needs': ['values'], 'families': any, 'judges_missing': true,
        },
        'range': {
            'arguments': {}.fromkeys(bounds, 'value'),
            'needs': bounds, 'families': ['number', 'time'], 'judges_missing': true,
        },
        'length': {
            'arguments': {}.fromkeys(bounds + ['exactly'], 'count'),
            'needs': bounds + ['exactly'], 'families': ['text'], 'judges_missing': true,
        },
        'pattern': {
            'arguments': {'regex': 'text'}, 'needs': ['regex'], 'families': ['text'], 'judges_missing': true,
        },
        'unique_in_delivery': {'arguments': {'columns': 'texts'}, 'families': [], 'judges_missing': false},
        'exists_in': {
            'arguments': {'to': 'text', 'field': 'text', 'ignore_case': 'flag'},
            'needs': ['to'], 'families': any, 'judges_missing': true,
        },
        'expression': {
            'arguments': {'expression': 'text'}, 'needs': ['expression'], 'families': [], 'judges_missing': false,
        },
    }) -%}
{% endmacro %}


{% macro required_rule(scene, arguments) %}
    {%- do return({'passes': scene.column.sql ~ ' is not null', 'complaint': "'is missing'"}) -%}
{% endmacro %}


{% macro one_of_rule(scene, arguments) %}
    {%- set values = arguments['values'] -%}
    {%- if not values -%}
        {%- do assay.refuse(scene.at[0], scene.at[1], '`values` is empty. List what is allowed.') -%}
    {%- endif -%}
    {%- set allowed = [] -%}
    {%- for value in values -%}
        {%- do allowed.append(assay.comparable(scene, arguments, assay.typed_literal(scene, 'values', value))) -%}
    {%- endfor -%}
    {%- do return({
        'passes': assay.comparable(scene, arguments, scene.column.sql) ~ ' in (' ~ allowed | join(', ') ~ ')',
        'complaint': assay.complaint('is not one of: ' ~ values[:10] | join(', ') ~ (', ...' if values | length > 10 else '')),
    }) -%}
{% endmacro %}


{% macro range_rule(scene, arguments) %}
    {%- do return(assay.bounded(scene, arguments, scene.column.sql, 'is not {}', true)) -%}
{% endmacro %}


{% macro length_rule(scene, arguments) %}
    {%- do return(assay.bounded(scene, arguments, 'length(' ~ scene.column.sql ~ ')', 'is not {} characters long', false)) -%}
{% endmacro %}


{% macro pattern_rule(scene, arguments) %}
    {%- set unescaped = modules.re.sub('\\\\[^1-9]', 'x', arguments.regex) -%}
    {%- if modules.re.search('[(][?]<?[=!]|\\\\[1-9]', unescaped) -%}
        {%- do assay.refuse(scene.at[0], scene.at[1],
            '`regex` has a look-around or a back-reference, which DuckDB cannot run. Rewrite it without.') -%}
    {%- endif -%}
    {%- set bare = modules.re.sub('\\[\\^?\\]?(?:\\[:\\w+:\\]|[^]])*\\]', '', unescaped) -%}
    {%- if '[' in bare or '\\' in bare or bare.count('(') != bare.count(')') -%}
        {%- do assay.refuse(scene.at[0], scene.at[1],
            '`regex` has a bracket that is not closed. To match a bracket itself, put a backslash before it.') -%}
    {%- endif -%}
    {%- do return({
        'passes': assay.matches(scene.column.sql, '\\A(?:' ~ arguments.regex ~ ')\\z'),
        'complaint': assay.complaint('does not match ' ~ arguments.regex),
    }) -%}
{% endmacro %}


{% macro unique_in_delivery_rule(scene, arguments) %}
    {%- set columns = ([scene.column] if scene.column else [])
        + assay.named_columns(scene.at, 'columns', arguments.get('columns', []), scene.dataset.columns) -%}
    {%- if not columns -%}
        {%- do assay.refuse(scene.at[0], scene.at[1], "put it under a column's `data_tests`, or list `columns` under `arguments`.") -%}
    {%- endif -%}
    {%- set repeats = 'repeats_' ~ local_md5(scene.dataset.name ~ scene.rule.name)[:8] -%}
    {%- do return({
        'passes': '_' ~ repeats ~ ' is null',
        'repeats': repeats,
        'unique': columns | map(attribute='sql') | list,
        'complaint': assay.complaint('is repeated in this file', columns, scene.column),
    }) -%}
{% endmacro %}


{% macro exists_in_rule(scene, arguments) %}
    {%- set relation = assay.lookup_relation(scene.at, arguments.to, scene.nodes) -%}
    {%- set field = arguments.get('field', scene.column.name) -%}
    {%- set quoted = adapter.quote(field.replace('"', '""')) -%}
    {%- set known = assay.comparable(scene, arguments, 'lookup.' ~ quoted) -%}
    {%- if scene.column.family == 'text' -%}
        {#- The lookup's text is tidied as the delivery's is, or a stray space there would reject good rows. -#}
        {%- set known = assay.comparable(scene, arguments, assay.tidy_text('cast(lookup.' ~ quoted ~ ' as varchar)')) -%}
    {%- endif -%}
    {%- do return({
        'passes': assay.comparable(scene, arguments, scene.column.sql)
            ~ ' in (select ' ~ known ~ ' from ' ~ relation ~ ' as lookup)',
        'lookups': {relation: [quoted]},
        'compares': {'relation': relation, 'field': quoted, 'is_text': scene.column.family == 'text'},
        'complaint': assay.complaint('is not in ' ~ relation.split('.')[-1].strip('"') ~ '.' ~ field),
    }) -%}
{% endmacro %}


{% macro expression_rule(scene, arguments) %}
    {%- set expression = assay.user_sql(scene, 'expression', arguments.expression) -%}
    {%- set since = expression.columns | map(attribute='since') | select | list -%}
    {%- do return({
        'passes': expression.sql,
        'since': (since + [scene.rule.since or '']) | max or none,
        'complaint': assay.complaint('breaks ' ~ scene.rule.name, expression.columns, scene.column),
    }) -%}
{% endmacro %}


{#- What the rules above share. -#}

{% macro bounded(scene, arguments, value, wording, is_typed) %}
    {%- set tests, words = [], [] -%}
    {%- for bound, operator in {'exactly': '=', 'above': '>', 'at_least': '>=', 'below': '<', 'at_most': '<='}.items()
        if bound in arguments -%}
        {%- set limit = assay.typed_literal(scene, bound, arguments[bound]) if is_typed else arguments[bound] -%}
        {%- do scene.rule.numbers.append(limit) if not is_typed -%}
        {%- do tests.append(value ~ ' ' ~ operator ~ ' ' ~ limit) -%}
        {%- do words.append(bound.replace('_', ' ') ~ ' ' ~ arguments[bound]) -%}
    {%- endfor -%}
    {%- for low in ['above', 'at_least'] if low in arguments -%}
        {%- for high in ['below', 'at_most'] if arguments.get(high) is number and arguments[low] is number
            and arguments[low] > arguments[high] -%}
            {%- do assay.refuse(scene.at[0], scene.at[1], '`' ~ low ~ '` is more than `' ~ high ~ '`, so no row could pass. Swap them.') -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return({
        'passes': tests | join(' and '), 'complaint': assay.complaint(wording.format(words | join(' and '))),
    }) -%}
{% endmacro %}


{% macro comparable(scene, arguments, value) %}
    {%- if arguments.get('ignore_case') and scene.column.family != 'text' -%}
        {%- do assay.refuse(scene.at[0], scene.at[1], '`ignore_case` applies only to text. Remove it.') -%}
    {%- endif -%}
    {%- do return('lower(' ~ value ~ ')' if arguments.get('ignore_case') else value) -%}
{% endmacro %}


{#- A value from YAML as a literal of the column's type. -#}
{% macro typed_literal(scene, key, value) %}
    {%- set column = scene.column -%}
    {%- if column.family == 'text' -%}
        {%- set text = assay.literal(assay.checked_value(scene.at, key, value, 'text').strip()) -%}
        {%- set text = text if text.isascii() else assay.dialect().normalize.format(text) -%}
        {%- do return(column.letter_case ~ '(' ~ text ~ ')' if column.letter_case else text) -%}
    {%- elif column.family == 'boolean' -%}
        {%- do return(assay.literal(assay.checked_value(scene.at, key, value, 'flag'))) -%}
    {%- elif column.family == 'time' -%}
        {%- do return("timestamp '" ~ assay.checked_value(scene.at, key, value, 'moment') ~ "'") -%}
    {%- elif not modules.re.fullmatch('-?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})?', value | string) -%}
        {%- do assay.refuse(scene.at[0], scene.at[1], '`' ~ key ~ '` is ' ~ assay.literal(value) ~ ', and must be a number.') -%}
    {%- endif -%}
    {%- do scene.rule.numbers.append(value) -%}
    {#- The engines may turn a decimal literal into different doubles; text they read alike. -#}
    {%- do return("cast('" ~ value ~ "' as double)" if column.type == 'double' else value | string) -%}
{% endmacro %}


{#- SQL for a complaint's words, followed by the text of any of `columns` other than the rule's own. -#}
{% macro complaint(words, columns=[], own=none) %}
    {%- set others = [] -%}
    {%- for column in columns[:5] if column != own -%}
        {%- do others.append("'" ~ column.name ~ " \"' || " ~ assay.excerpt(assay.raw(column), 100) ~ " || '\"'") -%}
    {%- endfor -%}
    {%- set text = assay.literal(words.split() | join(' ')) -%}
    {%- do return(text ~ " || ', with ' || " ~ others | join(" || ', ' || ") if others else text) -%}
{% endmacro %}
