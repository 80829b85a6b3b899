{#- On a laptop Bronze is a folder of the project. Views stand where AWS has catalog tables. -#}

{#- A path in the project as a SQL literal. Only `pattern` may hold wildcards. -#}
{% macro local_path(path, pattern='') %}
    {%- set full = invocation_args_dict.get('project_dir', '.') ~ '/' ~ path -%}
    {%- do return(assay.literal(modules.re.sub('([*?[])', '[\\1]', full) ~ pattern)) -%}
{% endmacro %}


{% macro duckdb__open_bronze(dataset) %}
    {%- if dataset.bronze.schema != dataset.verdicts.schema -%}
        {%- do adapter.execute('create schema if not exists ' ~ dataset.bronze.without_identifier()) -%}
    {%- endif -%}
    {%- for folder, fields in assay.bronze_fields().items() -%}
        {%- set sql -%}
            create or replace view {{ dataset[folder] }} as
            select "{{ fields | join('", "') }}" from (
                -- An empty folder has no columns.
                select {% for name, type in fields.items() %}cast(null as {{ type }}) as "{{ name }}", {% endfor %}where false
                union all by name
                select * from read_json(
                    {{ assay.local_path('bronze/' ~ dataset.name ~ '/' ~ folder, '/*.json') }},
                    format = 'newline_delimited', hive_partitioning = false, allow_empty = true, columns = {{ fields }}
                )
            )
        {%- endset -%}
        {%- do adapter.execute(sql) -%}
    {%- endfor -%}
{% endmacro %}


{#- What the engine reads of each manifest and decision. -#}
{% macro bronze_fields() %}
    {%- do return({
        'manifests': {
            'format_version': 'integer', 'sequence': 'integer', 'delivery_id': 'varchar',
            'source_file': 'varchar', 'sha256': 'varchar', 'landed_at': 'varchar',
            'state': 'varchar', 'reason': 'varchar', 'duplicate_of': 'integer',
            'rows_read': 'bigint', 'separator': 'varchar', 'columns': 'varchar[]',
            'settings': 'varchar', 'reading': 'varchar',
        },
        'decisions': {
            'format_version': 'integer', 'sequence': 'integer', 'delivery_id': 'varchar',
            'action': 'varchar', 'is_undo': 'boolean', 'decided_by': 'varchar',
            'decided_at': 'varchar', 'reason': 'varchar',
        },
    }) -%}
{% endmacro %}


{% macro duckdb__show_bronze(dataset, has_rows) %}
    {%- set sql -%}
        create or replace view {{ dataset.bronze }} as
        select * from ({{ assay.no_bronze_rows(dataset) }})
        {%- if has_rows %}
        union all by name
        select * from read_parquet(
            {{ assay.local_path('bronze/' ~ dataset.name ~ '/rows', '/*/rows.parquet') }},
            union_by_name = true, hive_partitioning = false
        )
        where _delivery_id in (select delivery_id from {{ dataset.manifests }} where state = 'landed')
        {%- endif %}
    {%- endset -%}
    {%- do adapter.execute(sql) -%}
{% endmacro %}


{% macro no_bronze_rows(dataset) -%}
    select
        {% for column in dataset.columns %}cast(null as varchar) as {{ column.sql }}, {% endfor %}
        cast(null as varchar) as _delivery_id,
        cast(null as varchar) as _source_file,
        cast(null as bigint) as _source_row,
        cast(null as timestamp) as _landed_at,
        cast(null as varchar) as _parse_error,
        cast(null as varchar) as _raw_record
    where false
{%- endmacro %}


{#- Naming the files spares DuckDB from opening every other delivery. -#}
{% macro duckdb__bronze_rows(dataset, deliveries) %}
    {%- if not deliveries -%}
        {%- do return('(' ~ assay.no_bronze_rows(dataset) ~ ')') -%}
    {%- endif -%}
    {%- set folder = assay.local_path('bronze/' ~ dataset.name ~ '/rows/')[:-1] -%}
    {%- set files = [] -%}
    {%- for delivery in deliveries -%}
        {%- do files.append(folder ~ delivery.delivery_id ~ "/rows.parquet'") -%}
    {%- endfor -%}
    {%- set is_uniform = deliveries | map(attribute='columns') | unique | list | length == 1 -%}
    {%- do return(
        'read_parquet([' ~ files | join(', ') ~ '], hive_partitioning = false'
        ~ ('' if is_uniform else ', union_by_name = true') ~ ')'
    ) -%}
{% endmacro %}


{% macro duckdb__project_file(path) %}
    {%- set found = assay.fetch('select content from read_text(' ~ assay.local_path(path) ~ ')') -%}
    {%- do return(found[0].content if found else none) -%}
{% endmacro %}
