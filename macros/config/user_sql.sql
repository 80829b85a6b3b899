{#- SQL that a user wrote in a rule: returns it ready to embed, with the columns that it names. -#}

{% macro user_sql(declaration, key, text) %}
    {%- set text = text | string | trim -%}
    {%- set code = assay.checked_code(declaration, key, text, 'condition') -%}
    {%- set words = modules.re.findall('(?<![\\w.])([a-z_]\\w*)\\b(?!\\s*[(])', code) -%}
    {%- set names = declaration.dataset.columns | map(attribute='name') | list -%}
    {%- set has_subquery = 'select' in words -%}
    {#- A subquery or a lambda brings names of its own, so the engine is left to check those. -#}
    {%- if has_subquery -%}
        {%- do assay.watch_tables(declaration, code, names) -%}
    {%- elif '->' not in code and 'lambda' not in words -%}
        {%- set unknown = words | reject('in', names) | reject('in', assay.sql_words()) | list -%}
        {%- do assay.named_columns(declaration.at, key, unknown, declaration.dataset.columns) -%}
    {%- endif -%}

    {#- try() makes an error in one row, such as a division by zero, that row's failure. -#}
    {%- set sql = ('(' if has_subquery else 'try(') ~ text ~ ('\n' if '--' in text else '') ~ ')' -%}
    {%- do declaration.rule.conditions.append(sql) if declaration.rule -%}
    {%- do return({
        'sql': sql,
        'has_subquery': has_subquery,
        'columns': declaration.dataset.columns | selectattr('name', 'in', words) | list,
    }) -%}
{% endmacro %}


{#- A query on the table `delivery`. -#}
{% macro user_query(declaration, key, text) %}
    {%- set text = text.strip().rstrip(';') -%}
    {%- set code = assay.checked_code(declaration, key, text, 'query') -%}
    {%- if not modules.re.match('[\\s(]*(select|with)\\b', code) -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], '`' ~ key ~ '` must be a query, such as: select count(*) from delivery') -%}
    {%- endif -%}
    {%- do assay.watch_tables(declaration, code, declaration.dataset.columns | map(attribute='name') | list + ['delivery']) -%}
    {%- do declaration.rule.update(has_query=true) -%}
    {%- do return(text ~ '\n') -%}
{% endmacro %}


{#- The SQL in lower case, without its comments, its quoted text, or any `from` that names no table. -#}
{% macro checked_code(declaration, key, text, kind) %}
    {%- set code = modules.re.sub("'[^']*'|--[^\\n]*|/[*].*?[*]/", ' ', text, flags=modules.re.S) | lower -%}
    {%- set clock = modules.re.search(
        '\\b(current_(date|time|timestamp)|localtime(stamp)?|(now|today|age|rand|random|uuid|get_current_\\w+|transaction_timestamp)\\s*[(])', code
    ) -%}
    {%- if clock -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], '`' ~ key ~ '` uses ' ~ clock.group().rstrip('( ')
            ~ ', so the same file could get another verdict on another day.'
            ~ ' Use _landed_at, the time in UTC at which the file landed.') -%}
    {%- elif ';' in code or code.count('(') != code.count(')') or "'" in code -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], '`' ~ key ~ '` must be one SQL ' ~ kind ~ ','
            ~ ' with its quotes and brackets closed and no semicolon.') -%}
    {%- endif -%}
    {%- do return(modules.re.sub('extract\\s*[(]\\s*\\w+\\s+from|distinct\\s+from', ' ', code)) -%}
{% endmacro %}


{#- A subquery may read only the dataset's lookups, since a change to any other table would go unnoticed. -#}
{% macro watch_tables(declaration, code, column_names) %}
    {%- set declared = modules.re.findall('(\\w+)"?\\s*(?:[(][^()]*[)]\\s*)?as\\s*[(]', code) -%}
    {%- for name in declaration.nodes.lookups -%}
        {%- set relation = assay.lookup_relation(declaration.at, name, declaration.nodes) -%}
        {%- do declared.append(assay.short_name(relation) | lower) -%}
        {%- do declaration.rule.lookups.append((relation, [])) if declared[-1] in code -%}
    {%- endfor -%}
    {%- for table in modules.re.findall('\\b(?:from|join)\\s+(?:(?:\\w+|"[^"]*")[.])*"?(\\w+)\\b(?![".]?\\s*[(.])', code)
        if table not in declared + column_names -%}
        {%- do assay.lookup_relation(declaration.at, table, {'lookups': {}, 'verdicts': declaration.nodes.verdicts}) -%}
    {%- endfor -%}
{% endmacro %}


{#- Words that may stand in a condition without being a declared column. -#}
{% macro sql_words() %}
    {%- do return('
        _landed_at _source_file _source_row _delivery_id
        and or not is null true false in between like ilike escape similar to distinct from for as
        case when then else end exists any all some array at zone with without both leading trailing
        interval year quarter month week day hour minute second millisecond dow doy
        years months weeks days hours minutes seconds day_of_week day_of_month day_of_year
        varchar char text integer int bigint smallint tinyint decimal numeric double precision real float
        boolean date time timestamp json
    '.split()) -%}
{% endmacro %}


{#- The relation behind `ref('x')`, `source('s', 'x')` or a bare `x`. -#}
{% macro lookup_relation(at, call, nodes) %}
    {%- set name = (modules.re.findall('[\'"]([^\'"]+)[\'"]', call) or [call])[-1] -%}
    {%- if name not in nodes.lookups -%}
        {%- do assay.refuse(at[0], at[1], 'it reads ' ~ name ~ ', which must be built first. In '
            ~ nodes.verdicts.original_file_path ~ ", name it: {{ assay.verdicts(lookups=[ref('" ~ name ~ "')]) }}") -%}
    {%- elif not nodes.lookups[name].relation_name -%}
        {%- do assay.refuse(at[0], at[1], name ~ ' is ephemeral. Make it a view or a table.') -%}
    {%- endif -%}
    {%- do return(nodes.lookups[name].relation_name) -%}
{% endmacro %}


{% macro short_name(relation) %}
    {%- do return(relation.split('.')[-1].strip('"')) -%}
{% endmacro %}


{% macro lookup_columns(dataset, name) %}
    {%- set relation = api.Relation.create(*modules.re.findall('"([^"]+)"', name)) -%}
    {%- set columns = adapter.get_columns_in_relation(relation) if load_relation(relation) else [] -%}
    {%- if not columns -%}
        {%- do exceptions.raise_compiler_error('The rules of ' ~ dataset.name ~ ' read ' ~ relation.identifier
            ~ ', which has not been built. Run `dbt seed` if it is a seed, or `dbt build`.') -%}
    {%- endif -%}
    {%- do return(columns) -%}
{% endmacro %}
