{#- By dataset, how Bronze and the ledger stand. It only reads. -#}
{%- set described = {} -%}
{%- for name in arguments.names -%}
    {%- set dataset = assay.dataset(name) -%}
    {%- set bronze, ledger, deliveries = assay.read_bronze(dataset), assay.read_ledger(dataset), {} -%}
    {%- for delivery in bronze.deliveries -%}
        {%- set recorded = ledger.recorded.get(delivery.sequence, {}) -%}
        {%- do deliveries.update({delivery.delivery_id: {
            'status': recorded.get('status'),
            'in_force': delivery.in_force | list,
            'is_built': 'status' in recorded and recorded.decision == delivery.decision,
        }}) -%}
    {%- endfor -%}
    {%- do described.update({name: {
        'deliveries': deliveries, 'losses': assay.bronze_losses(dataset, bronze, ledger), 'has_ledger': ledger.state is not none,
    }}) -%}
{%- endfor -%}
{{ tojson(described) }}
