{#- Reading Bronze in a way that changes nothing, and can name a damaged file. -#}

{#- A query of the manifests or the decisions, each with its `file`. A damaged one has no fields. It may have only the files of these `names`. -#}
{% macro bronze_records(dataset, folder, names=[]) %}
    {%- do return(adapter.dispatch('bronze_records', 'assay')(dataset, folder, assay.bronze_fields()[folder], names)) -%}
{% endmacro %}


{% macro duckdb__bronze_records(dataset, folder, fields, names) -%}
    {%- set path = 'bronze/' ~ dataset.name ~ '/' ~ folder -%}
    {%- set start = assay.local_path(path ~ '/')[:-1] -%}
    {%- set files = '[' ~ start ~ names | join(".json', " ~ start) ~ ".json']" if names else start ~ "[!.]*.json'" -%}
    select
        '{{ path }}/' || parse_filename(filename) as file,
        unnest(from_json(if(json_valid(text), text, '{}'), '{{ tojson(fields) }}'))
    from (select filename, try(decode(content)) as text from read_blob({{ files }}))
{%- endmacro %}


{#- The catalog lacks the newest fields until the job of this version has run. -#}
{% macro athena__bronze_records(dataset, folder, fields, names) -%}
    {%- set table = dataset[folder] -%}
    {%- set known = [] if table is string else adapter.get_columns_in_relation(table) | map(attribute='name') | list -%}
    select
        {%- for name, type in fields.items() %}
        {{ adapter.quote(name) if name in known else 'cast(null as ' ~ type ~ ')' }} as "{{ name }}",
        {%- endfor %}
        {{ '"$path"' if known else "''" }} as file
    from {{ table }}
{%- endmacro %}


{#- On a laptop, stops at a Parquet file that is not as landing left it. Only one that is newer than its manifest is opened. -#}
{% macro check_rows_files(dataset, deliveries) %}
    {%- set root = 'bronze/' ~ dataset.name -%}
    {%- set sql -%}
        select parse_path(files.filename)[-2] as id, files.size, files.last_modified > manifests.last_modified as is_touched
        from read_blob({{ assay.local_path(root ~ '/rows', '/*/rows.parquet') }}) as files
        inner join read_blob({{ assay.local_path(root ~ '/manifests', '/*.json') }}) as manifests
            on parse_filename(manifests.filename, true) = parse_path(files.filename)[-2]
    {%- endset -%}
    {%- set files = assay.fetch_many(sql, "list Bronze's files") -%}
    {%- set by_id = dict(zip(files | map(attribute='id'), files)) -%}
    {%- for delivery in deliveries if delivery.state == 'landed' -%}
        {%- set file, path = by_id.get(delivery.delivery_id), root ~ '/rows/' ~ delivery.delivery_id ~ '/rows.parquet' -%}
        {#- A manifest of format 1 has neither the size nor the hash. -#}
        {%- if not (file and file.size) or delivery.rows_bytes not in [none, file.size] or (
            file.is_touched and delivery.is_pending and delivery.rows_sha256 and delivery.rows_sha256
                != assay.fetch('select sha256(content) as hash from read_blob(' ~ assay.local_path(path) ~ ')', 'check a file that has changed')[0].hash
        ) -%}
            {%- do exceptions.raise_compiler_error(path ~ ' is missing or damaged. Nothing was published.'
                ~ ' Run `assay land` to rebuild it from the kept bytes.') -%}
        {%- endif -%}
    {%- endfor -%}
{% endmacro %}
