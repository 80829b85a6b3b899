{#-
    For `assay report`: logs, by dataset, what only the engine and dbt's graph know.
    Planning fails where the next run would, so the command can ask again without it.
-#}
{% macro report_sources(with_plan=true) %}
    {%- set sources = {} -%}
    {%- for name, nodes in assay.dataset_nodes().items() -%}
        {%- set dataset = assay.dataset(name) -%}
        {%- set ledger = assay.read_ledger(dataset) -%}
        {%- set is_built = ledger.is_whole and load_relation(dataset.silver) and load_relation(dataset.rejected) -%}
        {%- do assay.open_bronze(dataset) if is_built -%}
        {%- set plan = assay.plan(dataset) if is_built and with_plan else {} -%}
        {%- set unjudged, undecided = [], [] -%}
        {%- for delivery in plan.get('deliveries', []) -%}
            {%- set recorded = ledger.recorded.get(delivery.sequence) -%}
            {%- do unjudged.append(delivery.source_file) if not recorded -%}
            {%- do undecided.append(delivery.source_file) if recorded and recorded.decision != delivery.decision -%}
        {%- endfor -%}
        {%- do sources.update({name: {
            'unjudged': unjudged,
            'undecided': undecided,
            'changed': plan.get('cause'),
            'has_same_columns': ledger.state.columns_fingerprint == dataset.columns_fingerprint,
            'freshness': nodes.bronze.config.freshness or {},
            'trend': assay.trend_sql(dataset),
            'downstream': assay.downstream_tables(nodes.silver),
        } if is_built else none}) -%}
    {%- endfor -%}
    {%- do log(tojson(sources), info=true) -%}
{% endmacro %}
