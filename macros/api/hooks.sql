{#- `--empty` and `--sample` would leave a table, or a lookup that rules read, with rows missing. -#}
{% macro refuse_partial_build() %}
    {%- for flag in ['empty', 'sample'] if execute and invocation_args_dict.get(flag) and target.name not in ['dev', 'ci'] -%}
        {%- do exceptions.raise_compiler_error('--' ~ flag ~ ' would publish ' ~ model.name ~ ' with rows missing.'
            ~ ' Leave the flag out, or use the dev or ci target.') -%}
    {%- endfor -%}
    {%- do assay.check_seeds() if execute and target.type == 'duckdb' -%}
{% endmacro %}
