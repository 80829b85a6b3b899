{#-
    Why a model's rows might not each come from one delivery's, in words; or none if they surely do.

    If silver is read once, and nothing else is called `_delivery_id`, then that column runs unchanged from silver to
    the result. SQL's own rules then make each `group by` and `distinct` on the way keep deliveries apart.
    What is left to look for is the few clauses that reach across rows regardless.
-#}
{% macro why_not_by_delivery(sql, silver, parents) %}
    {%- set text = {'code': modules.re.sub("(?s)(')[^']*'|--[^\\n]*|/[*].*?[*]/", ' \\1 ', sql).replace(silver | string, ' silver__ ')} -%}
    {%- for relation, columns in parents.items() -%}
        {%- if not columns or '_delivery_id' in columns | map(attribute='name') | map('lower')
            or target.type == 'athena' and modules.re.search('(?i)array|map|struct|row', columns | map(attribute='dtype') | join(' ')) -%}
            {%- do return('it also reads ' ~ assay.short_name(relation)) -%}
        {%- endif -%}
        {%- do text.update(code=text.code.replace(relation, ' parent__ ')) -%}
    {%- endfor -%}
    {%- set code = modules.re.sub('extract ?[(] ?\\w+ from|is (not )?distinct from', '(', text.code.replace('"', '').lower().split() | join(' ')) -%}
    {%- set steps = modules.re.findall('(\\w+) as (?:(?:not )?materialized )?[(]', code) -%}

    {%- for name in ['silver__'] + steps
        if modules.re.findall('(?:\\bfrom|\\bjoin|,|[(]) ?' ~ name ~ '\\b(?! ?[.(]| as (?:(?:not )?materialized )?[(])', code) | length > 1 -%}
        {%- do return('it reads ' ~ (silver.identifier if loop.first else name) ~ ' more than once') -%}
    {%- endfor -%}
    {%- for name in modules.re.findall('\\b(?:from|join) (?![(0-9]|unnest\\b)([^ (),]+)', code) if name not in ['silver__', 'parent__'] + steps -%}
        {%- do return('it reads ' ~ name ~ ', which dbt does not know as a parent') -%}
    {%- endfor -%}
    {%- set item = '(?:\\w+[.])?' -%}
    {%- for pattern, words in {
        '\\bover\\b(?! ?[(] ?partition by (?:' ~ item ~ '\\w+, ?)*' ~ item ~ '_delivery_id(?: ?[,)]| order | rows ))': 'it has a window that is not partitioned by _delivery_id',
        '\\b(limit|offset|fetch|tablesample|using sample)\\b': 'it takes only some rows',
        '\\b(distinct on|union|intersect|except|rollup|cube|grouping|pivot|asof|positional|recursive|lateral|match_recognize)\\b': 'it uses `{}`',
        '\\b(?:from|join) \\w+(?: (?:as )?\\w+)? ?, (?!unnest)': 'it joins tables with a comma',
        '\\b(current_(?:date|time|timestamp)|localtime\\w*|(?:now|today|rand|random|uuid\\w*|gen_random_uuid|nextval|get_current_\\w+)(?= ?[(]))': 'it uses `{}`',
        '(?<![\\w.,(=])(?<![,(=] )(?<!select )(?<!distinct )(?<!\\bby )(?<!\\bon )(?<!\\band )(?<!where )_delivery_id\\b|_delivery_id ?:[^:]'
            ~ '|(?:[)] |\\bas |__ )(?!using|in\\b|over|filter|on\\b|and\\b|where)\\w+ ?[(][\\w, ]*_delivery_id': 'it gives another value the name _delivery_id',
    }.items() -%}
        {%- set found = modules.re.search(pattern, code) -%}
        {%- if found -%}
            {%- do return(words.format(found.group())) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- do return(none if 'silver__' in code else 'it does not read ' ~ silver.identifier ~ ' as it is') -%}
{% endmacro %}
