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
{% macro bounded(declaration, arguments, value, wording, reader) %}
    {%- set condition = assay.condition(declaration.at, arguments) -%}
    {%- set tests, choices = [], [] -%}
    {%- for limit in condition.limits -%}
        {%- do (choices if limit.is_choice else tests).append(
            value ~ ' ' ~ limit.operator ~ ' ' ~ assay[reader](declaration, limit.key, limit.value)
        ) -%}
    {%- endfor -%}
    {%- do tests.append('(' ~ choices | join(' or ') ~ ')') if choices -%}
    {%- do return({'passes': tests | join(' and '), 'complaint': assay.complaint(wording.format(condition.words))}) -%}
{% endmacro %}


{% macro listed(values) %}
    {%- do return(values[:10] | join(', ') ~ (', ...' if values | length > 10 else '')) -%}
{% endmacro %}


{% macro count_literal(declaration, key, value) %}
    {%- do declaration.rule.numbers.append(value) -%}
    {%- do return(value) -%}
{% endmacro %}


{#- In milliseconds. -#}
{% macro duration_literal(declaration, key, value) %}
    {%- do return(60000 * assay.minutes_in(declaration.at, key, value)) -%}
{% endmacro %}


{#- A condition on a metric. Each comparison gets a `number`, or `sql` over the `past` figures that it names. -#}
{% macro metric_condition(declaration, arguments, units={}) %}
    {%- set condition = assay.condition(declaration.at, arguments) -%}
    {%- for limit in condition.limits -%}
        {%- set sized = modules.re.fullmatch('([0-9.]+) *([A-Z]+)', limit.value | string | upper) -%}
        {%- if assay.is_number(limit.value) -%}
            {%- do limit.update(number=assay.count_literal(declaration, limit.key, limit.value) | string) -%}
        {%- elif sized and sized.group(2) in units -%}
            {%- do limit.update(number=(sized.group(1) | float * units[sized.group(2)]) | string) -%}
        {%- else -%}
            {%- do limit.update(assay.dynamic_bound(declaration.at, limit.key, limit.value)) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- do return(condition) -%}
{% endmacro %}
