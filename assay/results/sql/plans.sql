{#- By dataset, what the next run would do. It only reads. -#}
{%- set plans = {} -%}
{%- for name in arguments.names -%}
    {%- do assay.open_bronze(assay.dataset(name)) if target.type == 'athena' -%}
    {%- set plan, deliveries = assay.plan(assay.dataset(name)), {} -%}
    {%- for delivery in plan.deliveries -%}
        {%- do deliveries.update({delivery.delivery_id: {
            'source_file': delivery.source_file, 'decision': delivery.decision, 'is_pending': delivery.is_pending,
        }}) -%}
    {%- endfor -%}
    {%- do plans.update({name: {'deliveries': deliveries, 'cause': plan.cause or none}}) -%}
{%- endfor -%}
{{ tojson(plans) }}
