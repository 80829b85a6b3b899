{#-
    is_spelt is `matches` for a pattern that takes some text. DuckDB extracts once for each distinct text, and matches once for each row.
    short_hash is for finding candidates, and sorts in half the memory.
    one_of_few wraps `x in (select ...)`, which DuckDB may otherwise run by putting all of history in a hash table.
-#}
{% macro duckdb__dialect() %}
    {%- do return({
        'has_transactions': true,
        'group_bytes': 0,
        'pays_for_scans': false,
        'inlined': 'not materialized ',
        'stored_types': {},
        'text_array': 'varchar[]',
        'group_sign': '\\',

        'matches': 'regexp_matches({}, {})',
        'is_spelt': "(regexp_extract({}, {}) <> '')",
        'replace_matches': "regexp_replace({}, {}, {}, 'g')",
        'is_trim_ascii': "(strlen({0}) = length({0}) and {0} >= '!' and {0}[-1] >= '!')",
        'iso_time': '{}',
        'element': '{}[{}]',
        'normalize': 'nfc_normalize({})',
        'printf': 'printf({}, {})',
        'is_finite': 'isfinite({})',

        'transform': 'list_transform',
        'filter': 'list_filter({}, {})',
        'size': 'len({})',
        'lambda': 'lambda {}:',
        'contains': 'list_contains({}, {})',
        'join': 'array_to_string({}, {})',
        'json_text': 'cast(to_json({}) as varchar)',
        'json_rows': "from_json({}, '[[\"varchar\"]]')",

        'add_minutes': '{0} + to_minutes({1})',
        'add_days_and_milliseconds': '{0} + to_days({1}) + to_milliseconds({2})',
        'from_utc': "timezone({1}, timezone('UTC', {0}))",
        'short_hash': 'cast({} >> 32 as uinteger)',
        'one_of_few': 'coalesce({}, false)',
        'repeated': 'select {0} from {1} qualify {0} = lag({0}) over (order by {0})',
        'checksum': 'cast(sum({}) as varchar)',
        'sha256': 'sha256({})',
        'raise': 'error({})',
    }) -%}
{% endmacro %}


{#- Most text is ASCII with nothing to trim, and for `many` values finding that out is much quicker than tidying. -#}
{% macro duckdb__tidy_text(value, many) -%}
    {%- set spaces = '[\\t-\\r\\x1c-\\x20\\pZ]+' -%}
{{ 'if(' ~ assay.dialect().is_trim_ascii.format(value) ~ ', ' ~ value ~ ', ' if many }}nullif(nfc_normalize(regexp_replace(
        translate({{ value }}, chr(160) || chr(8199) || chr(8239) || chr(8203) || chr(65279), '   '),
        '^{{ spaces }}|{{ spaces }}$', '', 'g'
    )), ''){{ ')' if many }}
{%- endmacro %}


{% macro duckdb__hash_of(columns) %}
    {%- do return('hash(' ~ columns | join(', ') ~ ')') -%}
{% endmacro %}


{% macro duckdb__create_table(relation, partition_by) -%}
create table {{ relation }}
{%- endmacro %}


{% macro duckdb__drop_table(relation) %}
    {%- do assay.run('drop ' ~ relation.identifier, 'drop ' ~ relation.type ~ ' ' ~ relation) -%}
{% endmacro %}
