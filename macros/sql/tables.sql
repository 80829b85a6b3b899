{#- The few statements that differ by engine. `job` says what a statement is for. -#}

{% macro create_table(job, relation, sql, partition_by=none) %}
    {%- do assay.run(job, adapter.dispatch('create_table', 'assay')(relation, partition_by) ~ ' as\n' ~ sql) -%}
    {%- do adapter.cache_added(relation.incorporate(type='table')) -%}
{% endmacro %}


{#- A name in quotes is a temporary table's. -#}
{% macro drop_table(relation) %}
    {%- if relation is string -%}
        {%- do assay.run('drop ' ~ relation, 'drop table ' ~ relation) -%}
    {%- elif load_relation(relation) -%}
        {%- do adapter.dispatch('drop_table', 'assay')(load_relation(relation)) -%}
        {%- do adapter.cache_dropped(relation) -%}
    {%- endif -%}
{% endmacro %}


{% macro rename_table(relation, new) %}
    {%- do assay.run('put ' ~ new.identifier ~ ' in place', 'alter table ' ~ relation.render_hive() ~ ' rename to ' ~ new.render_hive()) -%}
    {%- do adapter.cache_dropped(relation) -%}
    {%- do adapter.cache_added(new.incorporate(type='table')) -%}
{% endmacro %}


{#- A table for this run alone. Returns what to call it; `drop_table` removes it. -#}
{% macro create_scratch(job, beside, purpose, sql) %}
    {%- set relation = assay.scratch_name(beside, purpose) -%}
    {%- if assay.dialect().has_transactions -%}
        {%- do assay.run(job, 'create or replace temporary table "' ~ relation.identifier ~ '" as\n' ~ sql) -%}
        {%- do return('"' ~ relation.identifier ~ '"') -%}
    {%- endif -%}
    {%- do assay.create_table(job, relation, sql) -%}
    {%- do return(relation) -%}
{% endmacro %}


{% macro scratch_name(beside, purpose) %}
    {%- do return(beside.replace_path(identifier=beside.identifier ~ '__' ~ purpose)) -%}
{% endmacro %}


{#- Tells one run's rows and scratch tables from another's. It plays no part in any result. -#}
{% macro run_number() %}
    {%- do return((modules.datetime.datetime.now().timestamp() * 1000) | int) -%}
{% endmacro %}


{#- In one commit, deletes the `kept` rows that a removal matches and inserts the other `changes`. -#}
{% macro merge_changes(job, table, changes, names, matches_removal) %}
    {%- set sql -%}
merge into {{ table }} as kept
using (
{{ changes }}
) as changes
    on {{ matches_removal }}
when matched then delete
when not matched and not changes.is_removal then insert ({{ names | join(', ') }})
    values (changes.{{ names | join(', changes.') }})
    {%- endset -%}
    {%- do assay.run(job, sql) -%}
{% endmacro %}
