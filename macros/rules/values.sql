{#- The row rules that look at one value. Each returns the fields of `plain_rule` that it sets. -#}

{% test required(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test one_of(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test none_of(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test range(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test length(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test pattern(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test data_type(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test freshness(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}


{% macro value_rule_types() %}
    {%- set any = ['text', 'number', 'time', 'boolean'] -%}
    {%- set value, bounds = {'families': any, 'judges_missing': true}, assay.condition_kinds('value') -%}
    {%- set text, read_as = dict(value, reads_text=true), {'read_as': ['text', 'number', 'timestamp']} -%}
    {%- set listing = dict(value, arguments=dict(read_as, values='values', ignore_case='flag'), needs=['values']) -%}
    {%- do return({
        'required': {'says': '{subject} has a value', 'arguments': {}, 'families': any},
        'one_of': dict(listing, says='{subject} is one of {values}'),
        'none_of': dict(listing, says='{subject} is none of {values}'),
        'range': dict(value, says='{subject} is {bounds}', arguments=dict(bounds, **read_as), needs=bounds | list, families=['number', 'time']),
        'length': dict(text, says='the length of {subject} is {bounds}', arguments=assay.condition_kinds('count'), needs=bounds | list),
        'pattern': dict(text, says='{subject} {does} the pattern {regex}', arguments={'regex': 'text', 'negate': 'flag'}, needs=['regex']),
        'data_type': dict(
            text, says='the text of {subject} {does} the type {types}',
            arguments={'types': 'texts', 'format': 'text', 'negate': 'flag'}, needs=['types'],
        ),
        'freshness': dict(
            value, says='the age of {subject} at landing is {bounds}', arguments=bounds, needs=bounds | list, families=['time', 'text'],
        ),
    }) -%}
{% endmacro %}


{% macro required_rule(declaration, arguments) %}
    {%- do return({'passes': declaration.column.sql ~ ' is not null', 'complaint': assay.complaint('is missing')}) -%}
{% endmacro %}


{% macro one_of_rule(declaration, arguments) %}
    {%- set values = arguments['values'] -%}
    {%- if not values and not arguments.get('allow_missing') and not arguments.get('allow_spaces') -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], '`values` is empty. List what is allowed.') -%}
    {%- endif -%}
    {%- do return({
        'passes': assay.is_listed(declaration, arguments),
        'complaint': assay.complaint('is not one of: ' ~ assay.listed(values) if values else 'is not empty'),
    }) -%}
{% endmacro %}


{% macro none_of_rule(declaration, arguments) %}
    {%- do return({
        'passes': declaration.column.sql ~ ' is not null and not ' ~ assay.is_listed(declaration, arguments),
        'complaint': assay.complaint('is not allowed'),
    }) -%}
{% endmacro %}


{% macro is_listed(declaration, arguments) %}
    {%- set listed = [] -%}
    {%- for value in arguments['values'] -%}
        {%- do listed.append(assay.comparable(declaration, arguments, assay.typed_literal(declaration, 'values', value))) -%}
    {%- endfor -%}
    {%- do return(assay.comparable(declaration, arguments, declaration.column.sql) ~ ' in (' ~ listed | join(', ') ~ ')' if listed else 'false') -%}
{% endmacro %}


{% macro comparable(declaration, arguments, value) %}
    {%- if arguments.get('ignore_case') and declaration.column.family != 'text' -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], '`ignore_case` applies only to text. Remove it.') -%}
    {%- endif -%}
    {%- do return('lower(' ~ value ~ ')' if arguments.get('ignore_case') else value) -%}
{% endmacro %}


{% macro range_rule(declaration, arguments) %}
    {%- do return(assay.bounded(declaration, arguments, declaration.column.sql, 'is not {}', 'typed_literal')) -%}
{% endmacro %}


{% macro length_rule(declaration, arguments) %}
    {%- do return(assay.bounded(declaration, arguments, 'length(' ~ declaration.column.sql ~ ')', 'is not {} characters long', 'count_literal')) -%}
{% endmacro %}


{% macro freshness_rule(declaration, arguments) %}
    {%- set column = assay.column_read_as(declaration, declaration.column, 'timestamp') -%}
    {%- set age = "date_diff('millisecond', cast({} as timestamp), {})".format(column.sql, assay.local_time('_landed_at', column)) -%}
    {%- do return(assay.bounded(declaration, arguments, age, 'is not {} old', 'duration_literal')) -%}
{% endmacro %}


{% macro pattern_rule(declaration, arguments) %}
    {%- set test = assay.matches(declaration.column.sql, '\\A(?:' ~ assay.checked_pattern(declaration.at, 'regex', arguments.regex).regex ~ ')\\z') -%}
    {%- do return({
        'passes': ('not ' if arguments.negate else '') ~ test,
        'complaint': assay.complaint(('matches ' if arguments.negate else 'does not match ') ~ arguments.regex),
    }) -%}
{% endmacro %}


{% macro data_type_rule(declaration, arguments) %}
    {%- set text, fits = declaration.column.sql, [] -%}
    {%- for name in arguments.types -%}
        {%- set type = assay.column_type(declaration.at, name) -%}
        {#- An offset changes which time it is, and not whether it is one. -#}
        {%- set local = assay.replace_matches(text, '(:[0-9.]+)[-+](?:0[0-9]|1[0-8]):?[0-5][0-9]$', '\\1') if type.type == 'timestamp' else text -%}
        {%- do fits.append((assay.time_in_format(declaration.at, text, arguments['format'])
            if 'format' in arguments and type.family == 'time' else assay.plain_cast(local, type.type)) ~ ' is not null') -%}
    {%- endfor -%}
    {%- do return({
        'passes': (text ~ ' is not null and not ' if arguments.negate else '') ~ '(' ~ (fits | join(' or ') or 'false') ~ ')',
        'complaint': assay.complaint(('reads as ' if arguments.negate else 'does not read as ') ~ arguments.types | join(' or ')
            ~ (' in the format ' ~ arguments['format'] if 'format' in arguments else '')),
    }) -%}
{% endmacro %}


{#- Text as a value of this type if a cast in Spark would read it, and otherwise NULL. -#}
{% macro plain_cast(text, type) %}
    {%- set date = '[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}' -%}
    {%- set time = '[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]+)?)?' -%}
    {%- set number = '[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)' -%}
    {%- set shape = {
        'varchar': '(?s)(.*)',
        'integer': '([-+]?[0-9]+)(?:[.]0*)?',
        'bigint': '([-+]?[0-9]+)(?:[.]0*)?',
        'double': '(' ~ number ~ '(?:[eE][-+]?[0-9]{1,3})?)',
        'date': '(' ~ date ~ ')(?:' ~ time ~ '.*)?',
        'timestamp': '(' ~ date ~ '(?:' ~ time ~ ')?)Z?',
    }.get(type, '(' ~ number ~ ')') -%}
    {%- if type == 'boolean' -%}
        {%- do return('if(' ~ assay.matches(text, '(?i)^(t|true|y|yes|1|f|false|n|no|0)$') ~ ', '
            ~ assay.matches(text, '(?i)^[ty1]') ~ ', null)') -%}
    {%- endif -%}
    {%- set plain = 'regexp_extract(' ~ text ~ ', ' ~ assay.literal('^' ~ shape ~ '$') ~ ', 1)' -%}
    {%- do return('try_cast(' ~ ("replace(substr(" ~ plain ~ ", 1, 23), 'T', ' ')" if type == 'timestamp' else plain) ~ ' as ' ~ type ~ ')') -%}
{% endmacro %}


{#- The column as a rule with `read_as` sees it. `given` is NULL where the value counts as missing. -#}
{% macro column_read_as(declaration, column, kind) %}
    {%- set family = {'text': 'text', 'number': 'number', 'timestamp': 'time'}[kind] -%}
    {%- if column.family == family -%}
        {%- do return(column) -%}
    {%- endif -%}
    {%- set text = column.sql if column.family == 'text' else '(' ~ assay.tidy_text(assay.shown_text(column)) ~ ')' -%}
    {%- do declaration.rule.update(reads_text=true) if column.family != 'text' -%}
    {%- set type = {'text': 'varchar', 'number': 'double', 'timestamp': 'timestamp'}[kind] -%}
    {%- do return(dict(
        column, sql=text if kind == 'text' else assay.plain_cast(text, type), given=text, family=family, type=type, letter_case=none,
    )) -%}
{% endmacro %}


{#-
    A double takes any number, and keeps 15 digits. So the rule compares decimals where the text fits one, which is sized to
    have a whole digit more than the rule's own numbers.
-#}
{% macro compare_exactly(declaration, arguments) %}
    {%- set rule, text = declaration.rule, declaration.column.given -%}
    {%- set whole, places = [0], [0] -%}
    {%- for number in rule.numbers | map('string') | map('lower') -%}
        {%- set before, _, after = number.lstrip('-').partition('.') -%}
        {%- do whole.append(38 if 'e' in number else before | length) -%}
        {%- do places.append(after | length) -%}
    {%- endfor -%}
    {%- set scale = 37 - whole | max -%}
    {%- if scale >= places | max -%}
        {%- set type = 'decimal(38, ' ~ scale ~ ')' -%}
        {%- set column = dict(declaration.column, type=type, sql=assay.plain_cast(text, type)) -%}
        {%- set exact = assay[rule.type ~ '_rule'](dict(declaration, column=column, rule={'numbers': []}), arguments) -%}
        {%- do rule.update(passes='if({} is null or {}, {}, {})'.format(
            column.sql, assay.matches(text, '[.][0-9]{' ~ scale ~ '}0*[1-9]'), rule.passes, exact.passes
        )) -%}
    {%- endif -%}
{% endmacro %}
