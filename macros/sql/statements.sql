{#- Sending statements. Each is saved first, so the model's file under target/run/ has them all, in order. -#}

{% macro run(job, sql, fetch=false) %}
    {%- if model.resource_type == 'model' and flags.WHICH in ['run', 'build'] -%}
        {%- set sent = assay.memo().setdefault('sent by ' ~ model.unique_id, []) -%}
        {%- do sent.append('-- {}. {}\n\n{};\n'.format(sent | length + 1, job.split() | join(' '), sql | trim)) -%}
        {%- do write(sent | join('\n\n')) -%}
    {%- endif -%}
    {%- do return(adapter.execute(sql, fetch=fetch)[1]) -%}
{% endmacro %}


{#- A query's rows as dicts. -#}
{% macro fetch(sql, job='read') %}
    {%- set table = assay.run(job, sql, fetch=true) -%}
    {%- set rows = [] -%}
    {%- for row in table.rows -%}
        {%- do rows.append(dict(zip(table.column_names, row.values()))) -%}
    {%- endfor -%}
    {%- do return(rows) -%}
{% endmacro %}


{#- The same in no set order, for many rows: dbt is slow to guess each column's type. On DuckDB a time comes as text. -#}
{% macro fetch_many(sql, job='read') %}
    {%- if target.type != 'duckdb' -%}
        {%- do return(assay.fetch(sql, job)) -%}
    {%- endif -%}
    {%- set found = assay.fetch("select coalesce(to_json(list(_found)), '[]') as objects from (\n" ~ sql ~ '\n) as _found', job) -%}
    {%- do return(fromjson(found[0].objects)) -%}
{% endmacro %}


{#- Adds a query's rows to a table, which is made if it is not there. `ids` are columns whose values all differ. -#}
{% macro append(job, table, sql, ids=[], partition_by=none) %}
    {%- if not load_relation(table) -%}
        {%- if not (ids and target.type == 'duckdb') -%}
            {%- do return(assay.create_table(job, table, sql, partition_by)) -%}
        {%- endif -%}
        {#- Compressing ids would take a sixth of the time that a row costs, to save a few bytes. Trying other ways on `runs` saves none. -#}
        {%- set runs = ['_batch', '_delivery', '_is_data', '_is_valid', '_failure_reasons', '_warnings'] -%}
        {%- set columns = [] -%}
        {%- for column in assay.fetch('describe ' ~ sql, 'find the columns of ' ~ table.identifier) -%}
            {%- do columns.append(assay.identifier(column.column_name) ~ ' ' ~ column.column_type
                ~ ' using compression uncompressed' * (column.column_name in ids) ~ ' using compression rle' * (column.column_name in runs)) -%}
        {%- endfor -%}
        {%- do assay.run('make ' ~ table.identifier, 'create table ' ~ table ~ ' (' ~ columns | join(', ') ~ ')') -%}
        {%- do adapter.cache_added(table.incorporate(type='table')) -%}
    {%- endif -%}
    {%- do assay.run(job, 'insert into ' ~ table ~ '\n' ~ sql) -%}
{% endmacro %}
