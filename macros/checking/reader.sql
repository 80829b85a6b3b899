{#- The settings that the reader takes. It checks what only it can know, such as an encoding's name. -#}

{% macro layout_setting_kinds() %}
    {%- do return({
        'encoding': 'text', 'header': 'flag', 'separator': 'value', 'escape': 'text', 'short_rows': ['reject', 'pad'],
        'sheet': 'value', 'records': 'value', 'members': 'texts', 'above_header': ['refuse', 'skip'],
    }) -%}
{% endmacro %}


{#- Each manifest records the fingerprint that it was read under. -#}
{% macro reader_settings(dataset, settings) %}
    {%- set reader = dict({'dataset': dataset.name, 'encoding': 'utf-8', 'columns': []}, **assay.layout_of(settings)) -%}
    {%- for item in dataset.for_files if assay.layout_of(item) -%}
        {%- do reader.setdefault('for_files', []).append(dict(assay.layout_of(item), regex=item.regex, since=item.since)) -%}
    {%- endfor -%}
    {#- The order of the columns matters only to a file with no header. -#}
    {%- set is_by_position = false in ([settings] + dataset.for_files) | map(attribute='header') -%}
    {%- for column in (dataset.file_columns if is_by_position else dataset.file_columns | sort(attribute='name')) -%}
        {%- do reader.columns.append({'name': column.name, 'aliases': column.aliases, 'optional': column.optional, 'since': column.since}) -%}
    {%- endfor -%}
    {%- do return(dict(reader, fingerprint=local_md5(tojson(reader, sort_keys=true)))) -%}
{% endmacro %}


{#- A sheet may be called 2026, which YAML takes for a number. -#}
{% macro layout_of(settings) %}
    {%- set layout = {} -%}
    {%- for name, value in settings.items() if name in assay.layout_setting_kinds() -%}
        {%- do layout.update({name: value if name in ['header', 'members'] or (name, value) == ('records', false) else value | string}) -%}
    {%- endfor -%}
    {%- do return(layout) -%}
{% endmacro %}
