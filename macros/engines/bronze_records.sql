{#- Reading Bronze in a way that changes nothing, and can name a damaged file. -#}

{#- A query of the manifests or the decisions, each with its `file`. A damaged one has no fields. -#}
{% macro bronze_records(dataset, folder) %}
    {%- do return(adapter.dispatch('bronze_records', 'assay')(dataset, folder, assay.bronze_fields()[folder])) -%}
{% endmacro %}


{% macro duckdb__bronze_records(dataset, folder, fields) -%}
    {%- set path = 'bronze/' ~ dataset.name ~ '/' ~ folder -%}
    select
        '{{ path }}/' || parse_filename(filename) as file,
        unnest(from_json(if(json_valid(text), text, '{}'), '{{ tojson(fields) }}'))
    from (select filename, try(decode(content)) as text from read_blob({{ assay.local_path(path, '/[!.]*.json') }}))
{%- endmacro %}


{#- The catalog lacks the newest fields until the job of this version has run. -#}
{% macro athena__bronze_records(dataset, folder, fields) -%}
    {%- set table = dataset[folder] -%}
    {%- set known = [] if table is string else adapter.get_columns_in_relation(table) | map(attribute='name') | list -%}
    select
        {%- for name, type in fields.items() %}
        {{ adapter.quote(name) if name in known else 'cast(null as ' ~ type ~ ')' }} as "{{ name }}",
        {%- endfor %}
        {{ '"$path"' if known else "''" }} as file
    from {{ table }}
{%- endmacro %}


{% macro json_text(value) %}
    {%- do return(adapter.dispatch('json_text', 'assay')(value)) -%}
{% endmacro %}


{% macro duckdb__json_text(value) %}
    {%- do return('cast(to_json(' ~ value ~ ') as varchar)') -%}
{% endmacro %}


{% macro athena__json_text(value) %}
    {%- do return('json_format(cast(' ~ value ~ ' as json))') -%}
{% endmacro %}


{#- Stops at a Parquet file of the wrong size, where the engine can tell without opening it. -#}
{% macro check_rows_files(dataset, deliveries) %}
    {%- do adapter.dispatch('check_rows_files', 'assay')(dataset, deliveries) -%}
{% endmacro %}


{% macro default__check_rows_files(dataset, deliveries) %}
{% endmacro %}


{% macro duckdb__check_rows_files(dataset, deliveries) %}
    {%- set folder = 'bronze/' ~ dataset.name ~ '/rows' -%}
    {%- set files = assay.fetch('select parse_path(filename)[-2] as id, size from read_blob('
        ~ assay.local_path(folder, '/*/rows.parquet') ~ ')') -%}
    {%- set sizes = dict(zip(files | map(attribute='id'), files | map(attribute='size'))) -%}
    {%- for delivery in deliveries if delivery.state == 'landed'
        and (not sizes.get(delivery.delivery_id) or delivery.rows_bytes not in [none, sizes[delivery.delivery_id]]) -%}
        {%- do exceptions.raise_compiler_error(folder ~ '/' ~ delivery.delivery_id ~ '/rows.parquet is missing or damaged.'
            ~ ' Nothing was published. Run `assay land` to rebuild it from the kept bytes.') -%}
    {%- endfor -%}
{% endmacro %}
