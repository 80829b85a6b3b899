{#-
    Slips that leave no trace in dbt's graph: keys that dbt drops, and 012, which YAML reads as 10.
    They need the file itself, which only DuckDB can read. Every pull request builds on DuckDB.
-#}

{% macro check_yaml_text(dataset) %}
    {%- set text = target.type == 'duckdb'
        and assay.fetch('select content from read_text(' ~ assay.local_path(dataset.file) ~ ')', 'read ' ~ dataset.file) | map(attribute='content') | first -%}
    {%- if not text -%}
        {%- do return(none) -%}
    {%- endif -%}
    {%- set misplaced = assay.misplaced_keys() -%}
    {%- set in_config = dict(misplaced, **{}.fromkeys(['data_tests', 'tests', 'columns', 'data_type'], 'Put it beside `config`.')) -%}
    {%- for entry in (fromyaml(text) or {}).get('models', []) if entry.name == 'silver_' ~ dataset.name -%}
        {%- set at = (dataset.file, 'the model ' ~ entry.name) -%}
        {%- do assay.check_among_dbt_keys(at, entry, ['columns', 'data_tests', 'tests', 'config', 'meta'], misplaced) -%}
        {%- do assay.check_among_dbt_keys(at, entry.get('config') or {}, ['meta'], in_config) -%}
        {%- do assay.check_test_keys(at, entry) -%}
        {%- for column in entry.get('columns', []) -%}
            {%- set at = (dataset.file, 'the column ' ~ column.name) -%}
            {%- do assay.check_among_dbt_keys(at, column.get('config') or {}, ['meta'], in_config) -%}
            {%- do assay.check_test_keys(at, column) -%}
            {%- if entry.columns | selectattr('name', '==', column.name) | list | length > 1 -%}
                {%- do assay.refuse(at[0], at[1], 'it is listed twice. Merge the two entries.') -%}
            {%- endif -%}
        {%- endfor -%}
    {%- endfor -%}

    {%- set compared = (dataset.all_rules + dataset.columns) | map(attribute='numbers') | select | sum(start=[]) -%}
    {%- set uncommented = modules.re.sub('(^|\\s)#.*|description:.*', '\\n', text) -%}
    {%- for spelling in modules.re.findall('[-:,[]\\s*(0[0-7]+|[1-9][0-9]*(?::[0-5]?[0-9])+)\\s*(?=[]},#\\n]|$)', uncommented) -%}
        {%- set number = fromyaml(spelling) -%}
        {%- if number in compared and number | string != spelling.lstrip('0') and number != 0 -%}
            {%- do assay.refuse(dataset.file, 'the value ' ~ spelling,
                'YAML reads it as the number ' ~ number ~ '. Put it in quotes, or write the number plainly.') -%}
        {%- endif -%}
    {%- endfor -%}
{% endmacro %}


{#- dbt takes any other key beside `arguments` for one more argument, which a later dbt will not. -#}
{% macro check_test_keys(at, owner) %}
    {%- for test in owner.get('data_tests') or owner.get('tests') or [] if test is mapping -%}
        {%- for name, body in test.items() if name.startswith('assay.') -%}
            {%- set own = assay.rule_types().get(name.removeprefix('assay.'), {}).get('arguments', {}) -%}
            {%- set elsewhere = {}.fromkeys(assay.common_rule_arguments() | list + own | list, "Put it under the rule's `arguments`.") -%}
            {%- do assay.check_among_dbt_keys(
                at, body or {}, ['name', 'arguments', 'config'], dict(elsewhere, where="Put it under the rule's `config`."),
            ) -%}
        {%- endfor -%}
    {%- endfor -%}
{% endmacro %}
