{#- Small pieces of SQL that read the same on every engine, built on `dialect()`. -#}

{% macro dialect() %}
    {%- set memo = assay.memo() -%}
    {%- if 'dialect' not in memo -%}
        {%- do memo.update(dialect=adapter.dispatch('dialect', 'assay')()) -%}
    {%- endif -%}
    {%- do return(memo.dialect) -%}
{% endmacro %}


{% macro default__dialect() %}
    {%- do exceptions.raise_compiler_error(
        'Assay runs on DuckDB and Athena, and this target is ' ~ target.type ~ '.'
    ) -%}
{% endmacro %}


{% macro literal(value) %}
    {%- if value is none -%}
        {%- do return('null') -%}
    {%- elif value is string -%}
        {%- do return("'" ~ value.replace("'", "''") ~ "'") -%}
    {%- endif -%}
    {%- do return(value | string | lower) -%}
{% endmacro %}


{% macro literals(values) %}
    {%- set quoted = [] -%}
    {%- for value in values -%}
        {%- do quoted.append(assay.literal(value)) -%}
    {%- endfor -%}
    {%- do return(quoted) -%}
{% endmacro %}


{% macro matches(value, pattern) %}
    {%- do return(assay.dialect().matches.format(value, assay.literal(pattern))) -%}
{% endmacro %}


{#- `replacement` names groups as \1 to \9. -#}
{% macro replace_matches(value, pattern, replacement='') %}
    {%- set sql = assay.dialect() -%}
    {%- do return(sql.replace_matches.format(
        value, assay.literal(pattern), assay.literal(replacement.replace('\\', sql.group_sign))
    )) -%}
{% endmacro %}


{#- Athena takes 254 elements in an array literal. -#}
{% macro array_of(items, separator=', ') %}
    {%- set parts = [] -%}
    {%- for part in items | batch(250) -%}
        {%- do parts.append('array[' ~ part | join(separator) ~ ']') -%}
    {%- endfor -%}
    {%- do return(parts[0] if parts | length == 1 else '(' ~ parts | join(' || ') ~ ')') -%}
{% endmacro %}


{#- A value that is equal for equal rows, bar a 64-bit collision. -#}
{% macro hash_of(columns) %}
    {%- do return(adapter.dispatch('hash_of', 'assay')(columns)) -%}
{% endmacro %}


{#- `column` is the id of one of these deliveries, which are given by number. -#}
{% macro among_ids(column, dataset_name, sequences) %}
    {%- do return(assay.among(column, sequences, "'" ~ dataset_name ~ "-{:06d}'")) -%}
{% endmacro %}


{#- `column` is one of these whole numbers. Runs become ranges, to keep the query short. -#}
{% macro among(column, numbers, spelling='{}') %}
    {%- set runs = [] -%}
    {%- for number in numbers | map('int') | sort -%}
        {%- if runs and runs[-1].last == number - 1 -%}
            {%- do runs[-1].update(last=number) -%}
        {%- else -%}
            {%- do runs.append({'first': number, 'last': number}) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- set tests, singles = [], [] -%}
    {%- for run in runs -%}
        {#- A long chain of `or` overflows Trino's parser, and a long list does not. -#}
        {%- if run.last - run.first >= 2 and tests | length < 50 -%}
            {%- do tests.append(column ~ ' between ' ~ spelling.format(run.first) ~ ' and ' ~ spelling.format(run.last)) -%}
        {%- else -%}
            {%- for number in range(run.first, run.last + 1) -%}
                {%- do singles.append(spelling.format(number)) -%}
            {%- endfor -%}
        {%- endif -%}
    {%- endfor -%}
    {%- if singles -%}
        {%- do tests.append(column ~ ' in (' ~ singles | join(', ') ~ ')') -%}
    {%- endif -%}
    {%- do return('(' ~ tests | join(' or ') ~ ')' if tests else 'false') -%}
{% endmacro %}


{#- Iceberg tables store microseconds, while Athena's views take only milliseconds. -#}
{% macro stored(value, type) %}
    {%- set stored_type = assay.dialect().stored_types.get(type) -%}
    {%- do return('cast(' ~ value ~ ' as ' ~ stored_type ~ ')' if stored_type else value) -%}
{% endmacro %}


{% macro shown(value, type) %}
    {%- set is_widened = type in assay.dialect().stored_types -%}
    {%- do return('cast(' ~ value ~ ' as ' ~ type ~ ')' if is_widened else value) -%}
{% endmacro %}


{#- A condition that stops the query with `message` unless `test` holds. Naming a text column stops it being run early. -#}
{% macro or_fail(test, column, message, then='true') %}
    {%- set error = assay.dialect()['raise'].format(assay.literal(message) ~ ' || substr(' ~ column ~ ', 1, 0)') -%}
    {%- do return('if(' ~ test ~ ', ' ~ then ~ ', cast(' ~ error ~ ' as boolean))') -%}
{% endmacro %}


{#- Texts as one, leaving out NULLs. -#}
{% macro joined(texts, separator) %}
    {%- do return('concat_ws(' ~ separator ~ ', ' ~ texts | join(', ') ~ ')' if texts | length < 100
        else assay.dialect().join.format(assay.array_of(texts), separator)) -%}
{% endmacro %}


{#- A list of items on as few lines as a reader can take in. -#}
{% macro wrapped(items, separator=', ', depth=8, width=100) %}
    {%- set lines = [''] -%}
    {%- for item in items -%}
        {%- set text = item ~ ('' if loop.last else separator) -%}
        {%- do lines.append(text if lines[-1] and (lines[-1] ~ text) | length > width - depth else lines.pop() ~ text) -%}
    {%- endfor -%}
    {%- do return(lines | map('trim') | join('\n' ~ ' ' * depth)) -%}
{% endmacro %}


{#- Remembers work for the rest of this invocation: every rule's test needs its whole dataset. -#}
{% macro memo() %}
    {%- do return(graph.setdefault('assay_' ~ invocation_id, {})) -%}
{% endmacro %}


{#- The queries, joined into unions that are small enough for Athena. -#}
{% macro unions(queries) %}
    {%- set size = [[150000 // (queries | map('length') | max if queries else 1), 1] | max, 25] | min -%}
    {%- do return(queries | batch(size) | map('join', '\nunion all\n') | list) -%}
{% endmacro %}


{#- By way of text, since the engines may turn a decimal into different doubles. -#}
{% macro as_double(number) %}
    {%- do return('cast(cast(' ~ number ~ ' as varchar) as double)') -%}
{% endmacro %}


{#- To 12 significant digits: the last few depend on the order in which an engine adds. NULL if not finite. -#}
{% macro rounded(number) %}
    {%- set sql = assay.dialect() -%}
    {%- do return('if({}, cast({} as double), null)'.format(sql.is_finite.format(number), sql.printf.format("'%.11e'", number))) -%}
{% endmacro %}


{#- The value below which this share of an array's numbers lie. NULL if it has none. -#}
{% macro quantile(numbers, share) %}
    {%- set sql = assay.dialect() -%}
    {%- set rank = share ~ ' * ' ~ sql.size.format('sorted') -%}
    {%- do return('{}(array[array_sort({})], {} if({} > 0, (sorted[cast(ceil({rank}) as integer)] + sorted[cast(floor({rank}) as integer) + 1]) / 2, null))[1]'.format(
        sql.transform, numbers, sql['lambda'].format('sorted'), sql.size.format('sorted'), rank=rank
    )) -%}
{% endmacro %}
