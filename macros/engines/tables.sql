{#- The few statements that differ by engine. -#}

{% macro create_table(relation, sql, partition_by=none) %}
    {%- do adapter.dispatch('create_table', 'assay')(relation, sql, partition_by) -%}
{% endmacro %}


{% macro drop_table(relation) %}
    {%- do adapter.dispatch('drop_table', 'assay')(relation) -%}
{% endmacro %}


{#- A table for this run alone. Returns what to call it; `drop_table` removes it. -#}
{% macro create_scratch(beside, purpose, sql) %}
    {%- do return(adapter.dispatch('create_scratch', 'assay')(beside, purpose, sql)) -%}
{% endmacro %}


{#- Tells one run's rows and scratch tables from another's. It plays no part in any result. -#}
{% macro run_number() %}
    {%- do return((modules.datetime.datetime.now().timestamp() * 1000) | int) -%}
{% endmacro %}


{#- In one commit, deletes the `kept` rows that a removal matches and inserts the other `changes`. -#}
{% macro merge_changes(table, changes, names, matches_removal) %}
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
    {%- do adapter.execute(sql) -%}
{% endmacro %}


{#- The text of a project file, or none where the engine cannot see the project. -#}
{% macro project_file(path) %}
    {%- do return(adapter.dispatch('project_file', 'assay')(path)) -%}
{% endmacro %}


{% macro default__project_file(path) %}
    {%- do return(none) -%}
{% endmacro %}
