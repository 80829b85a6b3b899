{#- Checking and rendering what is written under a rule's `arguments` and `config`. -#}

{% macro rule_arguments(declaration, type_name, type, given) %}
    {%- set at = declaration.at -%}
    {%- set kinds = dict(assay.common_rule_arguments(), column_name='text', **type.arguments) -%}
    {%- set elsewhere = {} -%}
    {%- if declaration.part -%}
        {%- do kinds.update(where='text') -%}
        {%- do elsewhere.update({}.fromkeys(['action', 'since', 'reason'], 'Put it on the outermost rule.')) -%}
    {%- endif -%}
    {%- if type.level == 'delivery' or given.get('action') == 'record' -%}
        {%- do elsewhere.update(threshold='Only a row rule that is judged has a share of rows to put one on.') -%}
    {%- endif -%}
    {%- for key in elsewhere -%}
        {%- do kinds.pop(key) -%}
    {%- endfor -%}
    {%- set rendered = {} -%}
    {%- for key, value in given.items() if not (key == 'column_name' and not value) -%}
        {%- do rendered.update({key: value if key in ['to', 'rules'] else assay.rendered_argument(at, value, declaration.nodes)}) -%}
    {%- endfor -%}
    {%- set arguments = assay.checked_settings(at, rendered, kinds, elsewhere) -%}
    {%- if type.needs and not type.needs | select('in', arguments) | list -%}
        {%- do assay.refuse(at[0], at[1], 'assay.' ~ type_name ~ ' needs `' ~ type.needs[:5] | join('` or `') ~ '` under `arguments`.') -%}
    {%- endif -%}
    {%- do return(arguments) -%}
{% endmacro %}


{% macro rule_threshold(declaration, threshold) %}
    {%- if threshold is not mapping or not threshold -%}
        {%- do return(assay.checked_value(declaration.at, 'threshold', threshold, 'share')) -%}
    {%- endif -%}
    {%- set condition = assay.metric_condition(declaration, assay.checked_settings(declaration.at, threshold, assay.condition_kinds('value'))) -%}
    {%- for limit in condition.limits if limit.number and limit.number | float > 1 and limit.operator in ['>', '>=', '='] -%}
        {%- do assay.checked_value(declaration.at, 'threshold', limit.value, 'share') -%}
    {%- endfor -%}
    {%- do return(condition) -%}
{% endmacro %}


{#- dbt accepts any key in a test's `config`, and would ignore an argument put there. -#}
{% macro check_rule_config(at, node, kinds) %}
    {%- set elsewhere = {}.fromkeys(kinds | list + ['assay'], "Put it under the rule's `arguments`.") -%}
    {%- for key in ['severity', 'warn_if', 'error_if', 'fail_calc'] -%}
        {%- do elsewhere.update({key: 'Use `action` (reject, warn or hold) and `threshold`, under `arguments`.'}) -%}
    {%- endfor -%}
    {%- set written = modules.re.sub('"(?:\\\\.|[^"])*"|\'(?:\\\\.|[^\'])*\'', '', node.raw_code.partition('config(')[2]) -%}
    {%- do assay.check_among_dbt_keys(at, modules.re.findall('(?:^|,)(\\w+)=', written), ['where', 'enabled'], elsewhere) -%}
    {%- for key in node.config.meta if key in elsewhere and key != 'severity' -%}
        {%- do assay.check_keys(at, {key: none}, [], elsewhere) -%}
    {%- endfor -%}
{% endmacro %}


{#- Renders an argument as dbt does for the test. -#}
{% macro rendered_argument(at, value, nodes) %}
    {%- if value is sequence and value is not string and value is not mapping -%}
        {%- set items = [] -%}
        {%- for item in value -%}
            {%- do items.append(assay.rendered_argument(at, item, nodes)) -%}
        {%- endfor -%}
        {%- do return(items) -%}
    {%- elif value is mapping -%}
        {%- do return(dict(zip(value, assay.rendered_argument(at, value.values() | list, nodes)))) -%}
    {%- elif value is not string -%}
        {%- do return(value) -%}
    {%- elif modules.re.fullmatch('\\s*(env_)?var\\s*[(].+[)]\\s*', value) -%}
        {%- do return(render('{{ ' ~ value ~ ' }}')) -%}
    {%- endif -%}
    {#- ref() works only in the node that declared it, and every rule's test renders this. -#}
    {%- set text = {'value': value} -%}
    {%- for call in modules.re.findall('[{][{]\\s*(?:ref|source)\\s*[(][^)]*[)]\\s*[}][}]', value) -%}
        {%- set relation = assay.lookup_relation(at, call, nodes) -%}
        {%- do text.update(value=text.value.replace(call, relation)) -%}
    {%- endfor -%}
    {%- do return(render(text.value) if '{' in text.value else text.value) -%}
{% endmacro %}
