{#- The SQL of the metrics that take more than a line in metrics.sql. -#}

{#- A type's `sql` over these columns. Rules with different filters share a scan, so the filter goes inside. -#}
{% macro statistic(type, columns, where) %}
    {%- set values, too_large = [], [] -%}
    {%- for column in columns -%}
        {%- set value = assay.filtered(column.sql, where) -%}
        {#- Squaring a huge double would stop the build on DuckDB. -#}
        {%- if type.is_squared and column.type == 'double' -%}
            {%- do too_large.append('max(abs(' ~ value ~ ')) >= 1e100') -%}
            {%- set value = 'if(abs(' ~ value ~ ') < 1e100, ' ~ value ~ ', null)' -%}
        {%- endif -%}
        {%- do values.append('cast(' ~ value ~ ' as double)' if type.is_squared else value) -%}
    {%- endfor -%}
    {%- set sql = type.sql.format(*values) -%}
    {%- do return('if(' ~ too_large | join(' or ') ~ ', null, ' ~ sql ~ ')' if too_large else sql) -%}
{% endmacro %}


{% macro filtered(value, where) %}
    {%- do return('if(' ~ where ~ ', ' ~ value ~ ', null)' if where else value) -%}
{% endmacro %}


{% macro row_count_measure(declaration, arguments) %}
    {%- set where = declaration.rule.where -%}
    {#- A filter on the file's name or landing chooses files, and the others have no count to judge. -#}
    {%- do return({'source': 'rows', 'sql': 'count_if(' ~ where ~ ')'} if declaration.rule.where_reads_rows
        else {'sql': '_rows_read', 'if_empty': none}) -%}
{% endmacro %}


{% macro completeness_measure(declaration, arguments) %}
    {%- set where = declaration.rule.where -%}
    {%- do return({'sql': 'cast(count({}) as double) / nullif(count({}), 0)'.format(
        assay.filtered(declaration.column.sql, where), assay.filtered(1, where)
    )}) -%}
{% endmacro %}


{% macro sum_measure(declaration, arguments) %}
    {%- do return({'sql': assay.total('sum', declaration.column, declaration.rule.where), 'is_exact': declaration.column.type != 'double'}) -%}
{% endmacro %}


{% macro mean_measure(declaration, arguments) %}
    {%- do return({'sql': assay.total('avg', declaration.column, declaration.rule.where)}) -%}
{% endmacro %}


{#- A sum or an average as a double. Exact types are added exactly, unless 38 digits could overflow. -#}
{% macro total(function, column, where) %}
    {%- set value = assay.filtered(column.sql, where) -%}
    {%- set digits = (modules.re.findall('[0-9]+', column.type) or [0])[0] | int -%}
    {%- set type = 'double' if column.type == 'double' or digits > 28 else 'decimal(19, 0)' if column.type == 'bigint' else none -%}
    {%- set sum = assay.as_double('sum(' ~ ('cast(' ~ value ~ ' as ' ~ type ~ ')' if type else value) ~ ')') -%}
    {%- do return(sum if function == 'sum' else sum ~ ' / nullif(count(' ~ value ~ '), 0)') -%}
{% endmacro %}


{% macro custom_sql_measure(declaration, arguments) %}
    {%- do return({'query': assay.user_query(declaration, 'sql', arguments.sql)}) -%}
{% endmacro %}


{% macro row_count_match_measure(declaration, arguments) %}
    {%- set relation = assay.watch_fields(declaration, arguments.to, [])[0] -%}
    {%- set own = assay.row_count_measure(declaration, arguments) -%}
    {%- do return(dict(
        own, sql=assay.ratio(own.sql, '(select count(*) from ' ~ relation ~ ')'),
        words='the row count over that of ' ~ assay.short_name(relation),
    )) -%}
{% endmacro %}


{% macro aggregate_match_measure(declaration, arguments) %}
    {%- set sides = [] -%}
    {%- for key in ['first', 'second'] -%}
        {%- set found = modules.re.fullmatch('(?i) *(sum|avg) *[(] *(?:([^.]+)[.])?(.+?) *[)] *', arguments.get(key, '')) -%}
        {%- if not found -%}
            {%- do assay.refuse(declaration.at[0], declaration.at[1], '`' ~ key ~ '` must be like sum(total), avg(total) or sum(lookup.total).') -%}
        {%- endif -%}
        {%- set function, lookup, name = found.groups() -%}
        {%- if lookup -%}
            {%- set relation, fields = assay.watch_fields(declaration, lookup, [name]) -%}
            {%- do sides.append('(select {}(cast({} as double)) from {})'.format(function, fields[0], relation)) -%}
        {%- else -%}
            {%- set column = assay.named_columns(declaration.at, key, [name], declaration.dataset.columns)[0] -%}
            {%- if column.family != 'number' -%}
                {%- do assay.refuse(declaration.at[0], declaration.at[1], name ~ " is not a number column. Check its `data_type`.") -%}
            {%- endif -%}
            {%- do assay.start_with(declaration.rule, [column]) -%}
            {%- do sides.append(assay.total(function | lower, column, declaration.rule.where)) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- do declaration.rule.update(default_action='warn') if declaration.rule.lookups -%}
    {%- do return({'sql': assay.ratio(*sides), 'words': arguments.first ~ ' over ' ~ arguments.second}) -%}
{% endmacro %}


{#- As in Glue, 0 over 0 is 1, and anything else over 0 is 0. -#}
{% macro ratio(above, below) %}
    {%- do return('if({1} = 0, 1 - abs(sign({0})), cast({0} as double) / nullif({1}, 0))'.format('(' ~ above ~ ')', '(' ~ below ~ ')')) -%}
{% endmacro %}


{#- Its SQL needs the lookup's columns, and so waits for `schema_match_sql`. -#}
{% macro schema_match_measure(declaration, arguments) %}
    {%- set relation = assay.watch_fields(declaration, arguments.to, [])[0] -%}
    {%- do return({'schema_of': relation, 'words': 'the share of columns that match ' ~ assay.short_name(relation)}) -%}
{% endmacro %}


{% macro schema_match_sql(dataset, relation) %}
    {%- set sql = assay.dialect() -%}
    {%- set declared = dict(zip(dataset.columns | map(attribute='name'), dataset.columns | map(attribute='type'))) -%}
    {%- set known, matched = [], ['0'] -%}
    {%- for column in assay.lookup_columns(dataset, relation) if not column.name.startswith('_') -%}
        {%- do known.append(column) -%}
        {%- if assay.kind_of_type(column.dtype) == assay.kind_of_type(declared.get(column.name | lower, 'varchar')) -%}
            {%- do matched.append('if(' ~ sql.contains.format('_columns', assay.literal(column.name | lower)) ~ ', 1, 0)') -%}
        {%- endif -%}
    {%- endfor -%}
    {%- do return('cast({} as double) / greatest({}, {})'.format(matched | join(' + '), sql.size.format('_columns'), known | length)) -%}
{% endmacro %}


{#- Sizes are left aside, since the engines name them differently. -#}
{% macro kind_of_type(type) %}
    {%- for kind, pattern in {
        'text': '(var)?char|string|text|enum', 'whole': 'u?(tiny|small|big|huge)?int(eger)?$', 'fraction': 'decimal|numeric|double|float|real',
        'timestamp': 'timestamp',
    }.items() if modules.re.match(pattern, type | lower) -%}
        {%- do return(kind) -%}
    {%- endfor -%}
    {%- do return(type | lower) -%}
{% endmacro %}


{% macro column_exists_measure(declaration, arguments) %}
    {%- set contains = assay.dialect().contains -%}
    {%- do return({
        'sql': contains.format('_header', assay.literal(arguments.column)) ~ ' or ' ~ contains.format('_columns', assay.literal(arguments.column | lower)),
        'words': 'the file has no column ' ~ arguments.column,
    }) -%}
{% endmacro %}


{% macro column_names_match_measure(declaration, arguments) %}
    {%- set sql = assay.dialect() -%}
    {%- set matching = sql.filter.format('_header', sql['lambda'].format('name') ~ ' '
        ~ assay.matches('name', assay.checked_pattern(declaration.at, 'regex', arguments.regex).regex)) -%}
    {%- do return({
        'sql': 'cast({} as double) / {}'.format(sql.size.format(matching), sql.size.format('_header')),
        'is_test': false, 'words': 'the share of column names that match ' ~ arguments.regex, 'wanted': '1',
    }) -%}
{% endmacro %}


{#- Among all the dataset's files up to the end of this one's landing, duplicates too. -#}
{% macro file_uniqueness_measure(declaration, arguments) %}
    {%- set files -%}
        (select count(*) from (
            select
                landed_at,
                lag(landed_at) over (partition by sha256 order by sequence) as previous_copy,
                lead(landed_at) over (partition by sha256 order by sequence) as next_copy
            from {manifests}
        ) as files where landed_at <= _landed_at_text
    {%- endset -%}
    {%- do return({'reads_manifests': true, 'sql': 'cast(' ~ files ~ " and previous_copy is null and coalesce(next_copy, '9') > _landed_at_text)"
        ~ ' as double) / ' ~ files ~ ')'}) -%}
{% endmacro %}


{% macro file_freshness_measure(declaration, arguments) %}
    {%- set column = {'type': 'timestamp', 'time_zone': arguments.get('time_zone')} -%}
    {%- set test = assay.bounded(dict(declaration, column=column), arguments, assay.local_time('_modified_at', column), '', 'moment_literal') -%}
    {%- do return({
        'sql': test.passes, 'words': "the file's modification time is not " ~ assay.condition(declaration.at, arguments).words,
    }) -%}
{% endmacro %}


{% macro file_match_measure(declaration, arguments) %}
    {%- for hash in arguments.sha256 or [''] if not modules.re.fullmatch('[0-9a-fA-F]{64}', hash) -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], '`sha256` must list hashes of 64 hexadecimal digits, as `sha256sum` prints them.') -%}
    {%- endfor -%}
    {%- do return({
        'sql': '_sha256 ' ~ ('not ' if arguments.negate else '') ~ 'in (' ~ assay.literals(arguments.sha256) | join(', ') | lower ~ ')',
        'words': "the file's SHA-256 is " ~ ('' if arguments.negate else 'not ') ~ 'in the list',
    }) -%}
{% endmacro %}
