{#-
    For tests that would read all of history. When every test passed in the last `assay run`, and only deliveries and
    decisions have come since, these macros stand for what the present run has changed. Otherwise they stand for everything.
-#}

{#- Silver's rows of the changed deliveries. -#}
{% macro changed_rows(name) %}
    {%- set silver, changed = ref('silver_' ~ name), assay.changed_deliveries(name) -%}
    {%- do return(silver if changed is none else '(\n' ~ assay.silver_rows(assay.dataset(name), changed | map(attribute='delivery') | list) ~ '\n)') -%}
{% endmacro %}


{#- True where `column` has the id of a changed delivery. -#}
{% macro is_changed(name, column='_delivery_id') %}
    {%- set changed = assay.changed_deliveries(name) -%}
    {%- do return('true' if changed is none else assay.among_ids(column, name, changed | map(attribute='delivery'))) -%}
{% endmacro %}


{#- Each with its `delivery` and `batch`. None stands for all of them, as it does in a model, or a test that other news may bear on. -#}
{% macro changed_deliveries(name) %}
    {%- if not execute or graph.get('assay_daily', {}).get('news', {}).get(model.unique_id) not in [[], [name]] -%}
        {%- do return(none) -%}
    {%- endif -%}
    {%- set is_spared = assay.dataset_nodes()[name].verdicts.unique_id in assay.spared_nodes() -%}
    {%- set changes = assay.memo().setdefault('changes of ' ~ name, {'deliveries': [] if is_spared else none}) -%}
    {%- if 'deliveries' not in changes -%}
        {%- do changes.update(deliveries=assay.deliveries_changed_after(assay.dataset(name), changes.after)) -%}
    {%- endif -%}
    {%- do return(changes.deliveries) -%}
{% endmacro %}


{#- A model says that it has changed the deliveries that were marked `after` that run. With none, it may have changed any. -#}
{% macro note_changes(dataset, after=none) %}
    {%- do assay.memo().update({'changes of ' ~ dataset.name: {'after': after} if after else {'deliveries': none}}) -%}
{% endmacro %}
