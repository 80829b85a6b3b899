{#- On a laptop Bronze is a folder of the project. Views stand where AWS has catalog tables. -#}

{#- A path in the project as a SQL literal. Only `pattern` may hold wildcards. -#}
{% macro local_path(path, pattern='') %}
    {%- set full = invocation_args_dict.get('project_dir', '.') ~ '/' ~ path -%}
    {%- do return(assay.literal(modules.re.sub('([*?[])', '[\\1]', full) ~ pattern)) -%}
{% endmacro %}


{#- dbt makes only its models' schemas. Two threads that both made this one would conflict, so the later waits. -#}
{% macro create_bronze_schema(dataset) %}
    {%- set schema = dataset.bronze.without_identifier() -%}
    {%- if assay.memo().setdefault('maker of ' ~ schema, dataset.name) == dataset.name -%}
        {%- do assay.run("make Bronze's schema", 'create schema if not exists ' ~ schema) -%}
    {%- endif -%}
    {%- for attempt in range(1000) if adapter.check_schema_exists(schema.database, schema.schema) -%}
        {%- do return(none) -%}
    {%- endfor -%}
{% endmacro %}


{% macro duckdb__open_bronze(dataset) %}
    {%- do assay.create_bronze_schema(dataset) if dataset.bronze.schema != dataset.verdicts.schema -%}
    {%- for folder in assay.bronze_fields() -%}
        {%- do assay.run('show the ' ~ folder, 'create or replace view ' ~ dataset[folder] ~ ' as\n' ~ assay.bronze_records(dataset, folder)) -%}
    {%- endfor -%}
{% endmacro %}


{#- Making the view opens every file, so it is left alone unless its columns may have changed or the project has moved. -#}
{% macro duckdb__show_bronze(dataset, plan) %}
    {%- set files = assay.local_path('bronze/' ~ dataset.name ~ '/rows', '/*/rows.parquet') -%}
    {%- set pending, known = plan.deliveries | selectattr('is_pending') | list, plan.deliveries | rejectattr('is_pending') | list -%}
    {%- set is_same = not (plan.is_replay or pending | selectattr('recorded') | first or pending | selectattr('has_typed_cells') | first
        or pending | map(attribute='columns') | reject('in', set(known | selectattr('state', '==', 'landed') | map(attribute='columns'))) | list) -%}
    {%- if is_same and assay.fetch('select 1 as found from duckdb_views() where schema_name = '
        ~ assay.literal(dataset.bronze.schema) ~ ' and contains(sql, ' ~ assay.literal(files) ~ ')', 'see whether the project has moved') -%}
        {%- do return(none) -%}
    {%- endif -%}
    {%- set sql -%}
        create or replace view {{ dataset.bronze }} as
        select * from ({{ assay.no_bronze_rows(dataset) }})
        {%- if plan.deliveries | selectattr('state', '==', 'landed') | first %}
        union all by name
        select * from read_parquet({{ files }}, union_by_name = true, hive_partitioning = false)
        where _delivery_id in (select delivery_id from {{ dataset.manifests }} where state = 'landed')
        {%- endif %}
    {%- endset -%}
    {%- do assay.run('show Bronze', sql) -%}
{% endmacro %}


{#- Naming the files spares DuckDB from opening every other delivery. -#}
{% macro duckdb__bronze_rows(dataset, deliveries) %}
    {%- set folder = assay.local_path('bronze/' ~ dataset.name ~ '/rows/')[:-1] -%}
    {%- set files = [] -%}
    {%- for delivery in deliveries -%}
        {%- do files.append(folder ~ delivery.delivery_id ~ "/rows.parquet'") -%}
    {%- endfor -%}
    {%- set is_uniform = deliveries | map(attribute='columns') | unique | list | length == deliveries | map(attribute='has_typed_cells') | unique | list | length == 1 -%}
    {%- do return(
        'read_parquet([' ~ files | join(', ') ~ '], hive_partitioning = false'
        ~ ('' if is_uniform else ', union_by_name = true') ~ ')'
    ) -%}
{% endmacro %}
