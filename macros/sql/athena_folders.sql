{#- Keeping tables' files apart from query results, which the stack deletes after 7 days. -#}

{% macro is_among_results(location) %}
    {%- do return(modules.re.match('s3://[^/]+/results(/|$)', location or '') is not none) -%}
{% endmacro %}


{#- Where this model's files go. With no setting, the adapter would put them under `s3_staging_dir`. -#}
{% macro data_folder() %}
    {%- set folder = config.get('s3_data_dir') or target.s3_data_dir -%}
    {%- if not folder or assay.is_among_results(folder) -%}
        {%- do exceptions.raise_compiler_error(
            ('`s3_data_dir` is ' ~ folder if folder else 'The target ' ~ target.name ~ ' has no `s3_data_dir`')
            ~ ', so the files of ' ~ model.name ~ ' would be kept among query results, and deleted with them.'
            ~ ' Set it in profiles.yml to a folder that never expires, such as s3://SILVER_BUCKET/' ~ target.name ~ '/.'
        ) -%}
    {%- endif -%}
    {%- do return(folder) -%}
{% endmacro %}


{#- A table stays where it was made, whatever the profile says now. -#}
{% macro check_folders(tables) %}
    {%- do assay.data_folder() -%}
    {%- set drops = [] -%}
    {%- for table in tables if assay.is_among_results(adapter.get_glue_table_location(table)) -%}
        {%- do drops.append('`drop table ' ~ table.schema ~ '.' ~ table.identifier ~ '`') -%}
    {%- endfor -%}
    {%- if drops -%}
        {%- do exceptions.raise_compiler_error(model.name ~ ' has files among query results, which are deleted after'
            ~ ' some days. Run ' ~ drops | join(' and ') ~ ' in Athena. The next run rebuilds from Bronze, and loses nothing.') -%}
    {%- endif -%}
{% endmacro %}
