{#- Stops if a seed's file has a value that the type of its column, left from an earlier load, cuts short. -#}
{% macro refuse_rounded_seed(seed) %}
    {%- set relation = api.Relation.create(seed.database, seed.schema, seed.alias) -%}
    {%- set wider = {'INTEGER': 'double', 'BIGINT': 'double', 'DATE': 'timestamp'} -%}
    {%- set texts, cases = [], [] -%}
    {%- for column in adapter.get_columns_in_relation(relation) -%}
        {%- do texts.append('c' ~ loop.index) -%}
        {%- if column.dtype in wider and column.name not in seed.config.column_types -%}
            {%- do cases.append('when try_cast({0} as {1}) <> try_cast({0} as {2}) then {3}'.format(
                texts[-1], wider[column.dtype], column.dtype, assay.literal(column.name)
            )) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- set query -%}
        select min(case {{ cases | join(' ') }} end) as name
        from read_csv(
            {{ assay.local_path(seed.original_file_path) }}, header = true, all_varchar = true, null_padding = true,
            delim = {{ assay.literal(seed.config.delimiter) }}, names = {{ assay.array_of(assay.literals(texts)) }}
        )
    {%- endset -%}
    {%- set name = assay.fetch(query)[0].name if cases else none -%}
    {%- if name -%}
        {%- do assay.refuse(seed.original_file_path, 'the column ' ~ name, 'its table has the type of an earlier load, which'
            ~ ' cuts its values short. Run `dbt seed --full-refresh`, and put `+full_refresh: true` under `seeds` in dbt_project.yml.') -%}
    {%- endif -%}
{% endmacro %}
