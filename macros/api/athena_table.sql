{#-
    An Iceberg table whose rows are replaced in one commit, so that a reader finds all of the old
    rows or all of the new. The adapter's `table` renames in every run, and is missing meanwhile.
-#}
{% materialization assay_table, adapter='athena' %}
    {%- set table = this.incorporate(type='table') -%}
    {{ run_hooks(pre_hooks) }}
    {%- do assay.build_table(table, compiled_code) -%}
    {{ run_hooks(post_hooks) }}
    {%- do persist_docs(table, model) -%}
    {%- do store_raw_result('main', message='OK', code='OK', rows_affected=none) -%}
    {%- do return({'relations': [table]}) -%}
{% endmaterialization %}


{#- Gives a table all of a query's rows. Whatever an incremental build had noted of it no longer holds. -#}
{% macro build_table(table, sql) %}
    {%- set existing = load_relation(table) -%}
    {%- do assay.drop_table(assay.scratch_name(table, 'built')) -%}
    {%- set select = assay.for_iceberg(sql) if target.type == 'athena' else sql -%}
    {%- if existing and target.type == 'athena' and adapter.get_glue_table_type(existing).value == 'iceberg_table' -%}
        {%- do assay.replace_table(table, select) -%}
    {%- else -%}
        {%- do adapter.drop_relation(existing) if existing -%}
        {%- do assay.create_table('make the table', table, select) -%}
    {%- endif -%}
{% endmacro %}


{% macro replace_table(table, select) %}
    {%- set now = assay.run_number() -%}
    {%- set fresh = assay.create_scratch('work out the new rows', table, 'new_' ~ now, select) -%}
    {%- set names = assay.mergeable_columns(table, fresh) -%}
    {%- if names and not assay.is_among_results(adapter.get_glue_table_location(table)) -%}
        {%- set changes -%}
            select false as is_removal, {{ names | join(', ') }} from {{ fresh }}
            union all
            select true{{ ', null' * names | length }}
        {%- endset -%}
        {#- The join needs a key, or each new row is compared with each old one. This one is always 1. -#}
        {%- do assay.merge_changes('replace the rows', table, changes, names,
            'cardinality(array[kept.' ~ names[0] ~ ']) = if(changes.is_removal, 1, null)') -%}
        {%- do assay.drop_table(fresh) -%}
    {%- else -%}
        {#- Athena cannot change a table's columns or folder together with its rows in one commit. -#}
        {%- set old = table.replace_path(identifier=table.identifier ~ '__old_' ~ now) -%}
        {%- do assay.rename_table(table, old) -%}
        {%- do assay.rename_table(fresh, table) -%}
        {%- do assay.drop_table(old) -%}
    {%- endif -%}
    {%- do assay.drop_old_scratch(table, now) -%}
{% endmacro %}


{#-
    The quoted names of two tables' columns, if they have the same, with the same types. Otherwise none,
    as also for a wide table: Athena fails a merge that both deletes and inserts at a little over 320 columns.
-#}
{% macro mergeable_columns(table, other) %}
    {%- set shapes = [] -%}
    {%- for relation in [table, other] -%}
        {%- set columns = adapter.get_columns_in_relation(relation) -%}
        {%- do shapes.append((columns | map(attribute='quoted') | list, columns | map(attribute='dtype') | list)) -%}
    {%- endfor -%}
    {%- do return(shapes[0][0] if shapes[0] == shapes[1] and shapes[0][0] | length <= 300 else none) -%}
{% endmacro %}
