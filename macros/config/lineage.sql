{#- What dbt's graph says that each model, seed, snapshot and test is made from. -#}

{#- The nodes that dbt builds or runs, by id. -#}
{% macro runnable_nodes() %}
    {%- set nodes = {} -%}
    {%- for id, node in graph.nodes.items() if node.resource_type in ['model', 'seed', 'snapshot', 'test'] -%}
        {%- do nodes.update({id: node}) -%}
    {%- endfor -%}
    {%- do return(nodes) -%}
{% endmacro %}


{#- The ids of the nodes that `assay run` leaves out, because the last run left nothing undone. assay/dbt/spared.py chooses them. -#}
{% macro spared_nodes() %}
    {%- do return(graph.get('assay_daily', {}).get('spared', [])) -%}
{% endmacro %}


{% macro parents_of(node) %}
    {%- do return(node.depends_on.get('nodes', []) | sort) -%}
{% endmacro %}


{#- Changes with a node's SQL or rows, its settings, and the macros and project variables that it names. -#}
{% macro node_definition(node, skipped_vars) %}
    {%- set texts, called = [node.raw_code], node.depends_on.macros | sort -%}
    {%- for id in called -%}
        {%- set package, name = id.split('.')[1:3] -%}
        {%- set found = none if package == 'assay' or package.partition('_')[0] == 'dbt' else context.get(package, {}).get(name) -%}
        {%- if found -%}
            {%- do texts.append(found.macro.macro_sql) -%}
            {%- do called.extend(found.macro.depends_on.macros | sort | reject('in', called) | list) -%}
        {%- endif -%}
    {%- endfor -%}

    {%- set settings, text = {}, texts | join('\n') -%}
    {%- for name, value in node.unrendered_config.items() if name not in ['docs', 'meta', 'tags'] -%}
        {%- do settings.update({name: value}) -%}
    {%- endfor -%}
    {#- A parent that the text does not name may come from a variable, which only the node itself may render. -#}
    {%- if modules.re.findall('\\b(?:ref|source)\\s*\\(', text) | length >= node.get('refs', []) | length + node.get('sources', []) | length -%}
        {%- for name in modules.re.findall('\\bvar\\s*\\(\\s*["\'](\\w+)', text) | reject('in', skipped_vars) -%}
            {%- do settings.update({'var ' ~ name: var(name, none) | string}) -%}
        {%- endfor -%}
    {%- endif -%}
    {%- do return(local_md5(node.checksum.checksum ~ node.relation_name ~ text ~ settings | dictsort)) -%}
{% endmacro %}
