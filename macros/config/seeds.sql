{#- Stops if a seed's table, left from an earlier load, cuts a value of its file short or has its columns in another order. -#}
{% macro refuse_rounded_seed(seed) %}
    {%- set file = 'read_csv({}, header = true, all_varchar = true, null_padding = true, delim = {})'.format(
        assay.local_path(seed.original_file_path), assay.literal(seed.config.delimiter)
    ) -%}
    {%- set header = assay.fetch('describe from ' ~ file, 'check a seed') | map(attribute='column_name') | list -%}
    {%- set wider = {'INTEGER': 'double', 'BIGINT': 'double', 'DATE': 'timestamp'} -%}
    {%- set columns = adapter.get_columns_in_relation(api.Relation.create(seed.database, seed.schema, seed.alias)) -%}
    {%- set cases = [] -%}
    {%- for column in columns -%}
        {#- dbt loads by position. -#}
        {%- if column.name in header and header | length == columns | length and header[loop.index0] != column.name -%}
            {%- do cases.append('when true then ' ~ assay.literal(column.name)) -%}
        {%- elif column.name in header and column.dtype in wider and column.name not in seed.config.column_types -%}
            {%- do cases.append('when try_cast({0} as {1}) <> try_cast({0} as {2}) then {3}'.format(
                adapter.quote(column.name | replace('"', '""')), wider[column.dtype], column.dtype, assay.literal(column.name)
            )) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- set name = assay.fetch('select min(case ' ~ cases | join(' ') ~ ' end) as name from ' ~ file, 'check a seed')[0].name if cases else none -%}
    {%- if name -%}
        {%- do assay.refuse(seed.original_file_path, 'the column ' ~ name, 'it has the type or the place of an earlier load, which'
            ~ ' changes its values. Run `dbt seed --full-refresh`, and put `+full_refresh: true` under `seeds` in dbt_project.yml.') -%}
    {%- endif -%}
{% endmacro %}


{#-
    Without `full_refresh`, dbt loads a seed into the columns that it first made, and DuckDB rounds
    2.5 to fit a whole number, or drops a time to fit a date. dbt-athena always makes the table anew.
-#}
{% macro check_seeds() %}
    {%- set checked = assay.memo().setdefault('checked seeds', []) -%}
    {%- for id in model.depends_on.nodes if id.startswith('seed.') and id not in checked -%}
        {%- set seed = graph.nodes[id] -%}
        {%- if not seed.config.full_refresh and seed.package_name == project_name -%}
            {%- do assay.refuse_rounded_seed(seed) -%}
        {%- endif -%}
        {%- do checked.append(id) -%}
    {%- endfor -%}
{% endmacro %}
