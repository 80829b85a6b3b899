{% macro athena__dialect() %}
    {%- do return({
        'has_transactions': false,
        'group_bytes': 20 * 2 ** 30,
        'pays_for_scans': true,
        'inlined': '',
        'stored_types': {'timestamp': 'timestamp(6)'},
        'text_array': 'array(varchar)',
        'group_sign': '$',

        'matches': 'regexp_like({}, {})',
        'is_spelt': 'regexp_like({}, {})',
        'replace_matches': 'regexp_replace({}, {}, {})',
        'is_trim_ascii': "regexp_like({}, '^[!-~]([ -~]*[!-~])?\\z')",
        'iso_time': "translate({}, 'TZ', ' ')",
        'element': 'element_at({}, {})',
        'normalize': 'normalize({})',
        'printf': 'format({}, {})',
        'is_finite': 'is_finite({})',

        'transform': 'transform',
        'filter': 'filter({}, {})',
        'size': 'cardinality({})',
        'lambda': '{} ->',
        'contains': 'contains({}, {})',
        'join': 'array_join({}, {})',
        'json_text': 'json_format(cast({} as json))',
        'json_rows': 'cast(json_parse({}) as array(array(varchar)))',

        'add_minutes': "date_add('minute', {1}, {0})",
        'add_days_and_milliseconds': "date_add('millisecond', {2}, date_add('day', {1}, {0}))",
        'from_utc': "cast(at_timezone(with_timezone({0}, 'UTC'), {1}) as timestamp)",
        'short_hash': '{}',
        'one_of_few': '{}',
        'repeated': 'select {0} from {1} group by {0} having count(*) > 1',
        'checksum': 'to_hex(checksum({}))',
        'sha256': 'lower(to_hex(sha256(to_utf8({}))))',
        'raise': 'fail({})',
    }) -%}
{% endmacro %}


{% macro athena__tidy_text(value, many) %}
    {%- do return('nullif(normalize(trim(translate(\n        ' ~ value ~ ", U&'\\00A0\\2007\\202F\\200B\\FEFF', '   '\n    ))), '')") -%}
{% endmacro %}


{% macro athena__hash_of(columns) %}
    {%- if columns | length == 1 -%}
        {%- do return(columns[0]) -%}
    {%- endif -%}
    {%- set texts = [] -%}
    {%- for column in columns -%}
        {%- do texts.append('cast(' ~ column ~ ' as varchar)') -%}
    {%- endfor -%}
    {%- do return('xxhash64(to_utf8(json_format(cast(' ~ assay.array_of(texts) ~ ' as json))))') -%}
{% endmacro %}


{#- One statement, where the adapter's own macro may fall back on several. -#}
{% macro athena__create_table(relation, partition_by) %}
    {%- set properties = ["table_type = 'iceberg'", 'is_external = false', "format = 'parquet'"] -%}
    {%- if not adapter.is_s3_tables_database(relation.database) -%}
        {%- set location = adapter.generate_s3_location(relation, assay.data_folder(), 'schema_table_unique') -%}
        {%- do properties.extend(['location = ' ~ assay.literal(location), "write_compression = 'zstd'"]) -%}
    {%- endif -%}
    {%- do properties.append("partitioning = array['" ~ partition_by ~ "']") if partition_by -%}
    {%- do return('create table ' ~ relation ~ '\nwith (' ~ properties | join(', ') ~ ')') -%}
{% endmacro %}


{#- S3 Tables looks after its own files. Otherwise the name goes first, so that no query finds half a table. -#}
{% macro athena__drop_table(relation) %}
    {%- set location = none if adapter.is_s3_tables_database(relation.database) else adapter.get_glue_table_location(relation) -%}
    {%- do adapter.delete_from_glue_catalog(relation) -%}
    {%- do adapter.delete_from_s3(location.rstrip('/') ~ '/') if location -%}
{% endmacro %}


{#- The scratch tables of runs that died before this one. -#}
{% macro old_scratch(beside, run_number) %}
    {%- set old = [] -%}
    {%- for relation in adapter.list_relations_without_caching(beside.without_identifier()) -%}
        {%- set found = modules.re.fullmatch(beside.identifier ~ '__[a-z]+(?:_[0-9a-f]{8})?_([0-9]+)', relation.identifier) -%}
        {%- do old.append(relation) if found and found.group(1) | int < run_number -%}
    {%- endfor -%}
    {%- do return(old) -%}
{% endmacro %}


{% macro drop_old_scratch(beside, run_number) %}
    {%- for relation in assay.old_scratch(beside, run_number) -%}
        {%- do assay.athena__drop_table(relation) -%}
    {%- endfor -%}
{% endmacro %}


{#- A query, with each column in a type that Iceberg stores. -#}
{% macro for_iceberg(sql) %}
    {%- set widened = {'timestamp': 'timestamp(6)', 'tinyint': 'integer', 'smallint': 'integer'} -%}
    {%- set source = '(\n' ~ sql ~ '\n) as model' -%}
    {%- set columns = [] -%}
    {%- for column in adapter.get_column_schema_from_query('select * from ' ~ source ~ ' limit 0') -%}
        {%- set name, type = adapter.quote(column.name), widened.get(column.dtype | lower) -%}
        {%- do columns.append('cast(' ~ name ~ ' as ' ~ type ~ ') as ' ~ name if type else name) -%}
    {%- endfor -%}
    {%- do return('select ' ~ columns | join(', ') ~ ' from ' ~ source) -%}
{% endmacro %}
