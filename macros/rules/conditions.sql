{#- Conditions such as `above: 0`, which rules put on a value, a metric or a share. -#}

{#- The arguments of a condition whose bounds are of this kind. -#}
{% macro condition_kinds(kind) %}
    {%- do return(dict(
        {}.fromkeys(['above', 'at_least', 'below', 'at_most', 'exactly'], kind),
        **{}.fromkeys(['one_of', 'none_of', 'outside'], kind ~ 's')
    )) -%}
{% endmacro %}


{#- Its comparisons, and its words. Every comparison must hold, except that one of those marked `is_choice` will do. -#}
{% macro condition(at, arguments) %}
    {%- set limits, words = [], [] -%}
    {%- for key, operator in {'exactly': '=', 'above': '>', 'at_least': '>=', 'below': '<', 'at_most': '<='}.items()
        if key in arguments -%}
        {%- do limits.append({'key': key, 'operator': operator, 'value': arguments[key], 'is_choice': false}) -%}
        {%- do words.append(key.replace('_', ' ') ~ ' ' ~ arguments[key]) -%}
    {%- endfor -%}
    {%- for key in ['none_of', 'one_of', 'outside'] if key in arguments -%}
        {%- set values = arguments[key] -%}
        {%- if not values or key == 'outside' and (values | length != 2 or 'one_of' in arguments) -%}
            {%- do assay.refuse(at[0], at[1], '`outside` takes two bounds, as in [0, 10], and no `one_of` beside it.'
                if key == 'outside' else '`' ~ key ~ '` is empty. List the values.') -%}
        {%- endif -%}
        {%- for value in values -%}
            {%- set operator = {'none_of': '<>', 'one_of': '=', 'outside': '<=' if loop.first else '>='}[key] -%}
            {%- do limits.append({'key': key, 'operator': operator, 'value': value, 'is_choice': key != 'none_of'}) -%}
        {%- endfor -%}
        {%- do words.append('at most {} or at least {}'.format(*values) if key == 'outside'
            else ('one of ' if key == 'one_of' else 'other than ') ~ assay.listed(values)) -%}
    {%- endfor -%}
    {%- for low in ['above', 'at_least'] if low in arguments -%}
        {%- for high in ['below', 'at_most'] if arguments.get(high) is number and arguments[low] is number
            and arguments[low] > arguments[high] -%}
            {%- do assay.refuse(at[0], at[1], '`' ~ low ~ '` is more than `' ~ high ~ '`, so no row could pass. Swap them.') -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return({'limits': limits, 'words': words | join(' and ')}) -%}
{% endmacro %}


{#- A condition as SQL. `reader` names the macro that turns a bound into SQL. -#}
{% macro bounded(scene, arguments, value, wording, reader) %}
    {%- set condition = assay.condition(scene.at, arguments) -%}
    {%- set tests, choices = [], [] -%}
    {%- for limit in condition.limits -%}
        {%- do (choices if limit.is_choice else tests).append(
            value ~ ' ' ~ limit.operator ~ ' ' ~ assay[reader](scene, limit.key, limit.value)
        ) -%}
    {%- endfor -%}
    {%- do tests.append('(' ~ choices | join(' or ') ~ ')') if choices -%}
    {%- do return({'passes': tests | join(' and '), 'complaint': assay.complaint(wording.format(condition.words))}) -%}
{% endmacro %}


{% macro listed(values) %}
    {%- do return(values[:10] | join(', ') ~ (', ...' if values | length > 10 else '')) -%}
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
        {%- do return(assay.moment_literal(scene, key, value)) -%}
    {%- elif not assay.is_number(value) -%}
        {%- do assay.refuse(scene.at[0], scene.at[1], '`' ~ key ~ '` is ' ~ assay.literal(value) ~ ', and must be a number.') -%}
    {%- endif -%}
    {%- do scene.rule.numbers.append(value) -%}
    {#- The engines may turn a decimal literal into different doubles; text they read alike. -#}
    {%- do return("cast('" ~ value ~ "' as double)" if column.type == 'double' else value | string) -%}
{% endmacro %}


{% macro is_number(value) %}
    {%- do return(modules.re.fullmatch('-?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})?', value | string) is not none) -%}
{% endmacro %}


{% macro count_literal(scene, key, value) %}
    {%- do scene.rule.numbers.append(value) -%}
    {%- do return(value) -%}
{% endmacro %}


{#- A time on the calendar, or one that follows from the landing: now, now - 3 days, today 09:30. -#}
{% macro moment_literal(scene, key, value) %}
    {%- set found = modules.re.fullmatch('now(?: *([-+]) *(.+))?|today(?: ([01]?[0-9]|2[0-3]):([0-5][0-9]))?', value | string) -%}
    {%- if not found -%}
        {%- do return("timestamp '" ~ assay.checked_value(scene.at, key, value, 'moment') ~ "'") -%}
    {%- endif -%}
    {%- set sign, duration, hour, minute = found.groups() -%}
    {%- set now = assay.local_time('_landed_at', scene.column) -%}
    {%- set moment = assay.dialect().add_minutes.format(
        *(now, (sign ~ assay.minutes_in(scene.at, key, duration)) | int if sign else 0) if value.startswith('now')
        else ("date_trunc('day', " ~ now ~ ')', 60 * (hour or 0) | int + (minute or '0') | int(base=10))
    ) -%}
    {%- do return('cast(' ~ moment ~ ' as ' ~ scene.column.type ~ ')') -%}
{% endmacro %}


{#- In milliseconds. -#}
{% macro duration_literal(scene, key, value) %}
    {%- do return(60000 * assay.minutes_in(scene.at, key, value)) -%}
{% endmacro %}


{% macro minutes_in(at, key, duration) %}
    {%- set found = modules.re.fullmatch('([0-9]{1,7}) *(minute|hour|day)s?', duration | string) -%}
    {%- set minutes = found.group(1) | int * {'minute': 1, 'hour': 60, 'day': 1440}[found.group(2)] if found else none -%}
    {%- if minutes is none or minutes > 1440 * 365000 -%}
        {%- do assay.refuse(at[0], at[1], '`' ~ key ~ '` has ' ~ assay.literal(duration)
            ~ ', where it needs a whole number of minutes, hours or days, such as 3 days, under a thousand years.') -%}
    {%- endif -%}
    {%- do return(minutes) -%}
{% endmacro %}


{#- A condition on a metric. Each comparison gets a `number`, or `sql` over the `past` figures that it names. -#}
{% macro metric_condition(scene, arguments, units={}) %}
    {%- set condition = assay.condition(scene.at, arguments) -%}
    {%- for limit in condition.limits -%}
        {%- set sized = modules.re.fullmatch('([0-9.]+) *([A-Z]+)', limit.value | string | upper) -%}
        {%- if assay.is_number(limit.value) -%}
            {%- do limit.update(number=assay.count_literal(scene, limit.key, limit.value) | string) -%}
        {%- elif sized and sized.group(2) in units -%}
            {%- do limit.update(number=(sized.group(1) | float * units[sized.group(2)]) | string) -%}
        {%- else -%}
            {%- do limit.update(assay.dynamic_bound(scene.at, limit.key, limit.value)) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- do return(condition) -%}
{% endmacro %}
