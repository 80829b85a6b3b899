{#-
    An Iceberg table whose rows are replaced in one commit, so that a reader finds all of the old
    rows or all of the new. The adapter's `table` renames or drops, and is missing meanwhile.
-#}
{% materialization assay_table, adapter='athena' %}
    {%- set table = this.incorporate(type='table') -%}
    {%- set existing = load_cached_relation(this) -%}
    {{ run_hooks(pre_hooks) }}

    {%- set select = 'select ' ~ assay.iceberg_columns(compiled_code) | join(', ') ~ ' from (\n' ~ compiled_code ~ '\n) as model' -%}
    {%- do write(select) -%}
    {%- if existing and adapter.get_glue_table_type(existing).value == 'iceberg_table' -%}
        {%- do assay.replace_rows(table, select) -%}
    {%- else -%}
        {%- do adapter.drop_relation(existing) if existing -%}
        {%- do assay.create_table(table, select) -%}
    {%- endif -%}

    {{ run_hooks(post_hooks) }}
    {%- do persist_docs(table, model) -%}
    {%- do store_raw_result('main', message='OK', code='OK', rows_affected=none) -%}
    {%- do return({'relations': [table]}) -%}
{% endmaterialization %}


{#- A query's columns, each as Iceberg stores it. -#}
{% macro iceberg_columns(sql) %}
    {%- set widened = {'timestamp': 'timestamp(6)', 'tinyint': 'integer', 'smallint': 'integer'} -%}
    {%- set columns = [] -%}
    {%- for column in adapter.get_column_schema_from_query('select * from (\n' ~ sql ~ '\n) as model limit 0') -%}
        {%- set name, type = adapter.quote(column.name), widened.get(column.dtype | lower) -%}
        {%- do columns.append('cast(' ~ name ~ ' as ' ~ type ~ ') as ' ~ name if type else name) -%}
    {%- endfor -%}
    {%- do return(columns) -%}
{% endmacro %}


{% macro replace_rows(table, select) %}
    {%- set now = assay.run_number() -%}
    {%- set fresh = assay.create_scratch(table, 'new_' ~ now, select) -%}
    {%- set old, new = adapter.get_columns_in_relation(table), adapter.get_columns_in_relation(fresh) -%}
    {%- if old | map(attribute='name') | list == new | map(attribute='name') | list
        and old | map(attribute='dtype') | list == new | map(attribute='dtype') | list -%}
        {%- set names = new | map(attribute='quoted') | list -%}
        {#- The join needs a key, or each new row is compared with each old one: 1 is every old row's. -#}
        {%- set sql -%}
            merge into {{ table }} as published
            using (
                select 0 as _side, {{ names | join(', ') }} from {{ fresh }}
                union all
                select 1{{ ', null' * names | length }}
            ) as incoming
                on cardinality(array[published.{{ names[0] }}]) = incoming._side
            when matched then delete
            when not matched and incoming._side = 0 then insert ({{ names | join(', ') }})
                values (incoming.{{ names | join(', incoming.') }})
        {%- endset -%}
        {%- do adapter.execute(sql) -%}
    {%- elif adapter.is_s3_tables_database(table.database) -%}
        {%- do assay.drop_table(table) -%}
        {%- do assay.create_table(table, 'select * from ' ~ fresh) -%}
    {%- else -%}
        {#- The columns changed. One catalog update points the name at the new table. -#}
        {%- set old_files = adapter.get_glue_table_location(table) -%}
        {#- Not a scratch name: after a crash here, clearing that away would delete the published files. -#}
        {%- set successor = table.replace_path(identifier=table.identifier ~ '__successor') -%}
        {%- do adapter.delete_from_glue_catalog(successor) -%}
        {%- do assay.create_table(successor, 'select * from ' ~ fresh) -%}
        {%- do adapter.swap_table(successor, table) -%}
        {%- do adapter.delete_from_glue_catalog(successor) -%}
        {%- do adapter.delete_from_s3(old_files.rstrip('/') ~ '/') -%}
    {%- endif -%}
    {%- do assay.drop_table(fresh) -%}
    {%- do assay.drop_old_scratch(table, now) -%}
{% endmacro %}
