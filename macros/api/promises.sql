{#- Singular tests that cover every dataset. Each has a parent that gold lacks, so a failure never skips gold. -#}

{#- Deliveries whose counts do not add up, or differ from what silver and rejected hold. -#}
{% macro rows_reconcile() %}
    {%- set scopes = [] -%}
with found (delivery_id, accepted, rejected) as (

    {% for name in assay.dataset_names() if assay.changed_deliveries(name) != [] -%}
    select _delivery_id, count(*), 0 from {{ assay.changed_rows(name) }} as silver group by _delivery_id
    union all
    {%- set rejected, dataset, only = ref('rejected_' ~ name), execute and assay.dataset(name), assay.changed_deliveries(name) %}
    {%- do scopes.append(assay.is_changed(name, 'coalesce(deliveries.delivery_id, totals.delivery_id)') if only
        else "starts_with(coalesce(deliveries.delivery_id, totals.delivery_id), '" ~ name ~ "-')") %}
    {%- if dataset and assay.open_deliveries(dataset) is not none %}
    -- The rejected rows of a superseded snapshot were counted while it was current. `assay verify` counts them again.
    select delivery_id, 0, rows_rejected from {{ dataset.deliveries }} where is_superseded
    union all
    {%- set only = assay.open_deliveries(dataset) %}
    {%- endif %}
    select _delivery_id, 0, count(*) from {{ rejected if only is none else '(' ~ assay.rejected_rows(dataset, [], only) ~ ')' }} as rejected group by _delivery_id
    union all
    {% endfor -%}
    select '', 0, 0

),

totals as (

    select delivery_id, sum(accepted) as accepted, sum(rejected) as rejected
    from found
    group by delivery_id

)

select
    coalesce(deliveries.delivery_id, totals.delivery_id) as delivery_id,
    rows_read,
    rows_accepted,
    totals.accepted as rows_in_silver,
    rows_rejected,
    totals.rejected as rows_in_rejected
from {{ ref('dq_deliveries') }} as deliveries
full join totals on totals.delivery_id = deliveries.delivery_id
where (
    coalesce(totals.accepted, 0) <> coalesce(rows_accepted, 0)
    or coalesce(totals.rejected, 0) <> coalesce(rows_rejected, 0)
    or (status in ('published', 'held') and rows_read <> rows_accepted + rows_rejected + rows_duplicate + rows_held + rows_erased)
)
    {%- if execute and assay.spared_nodes() %} and ({{ scopes | join(' or ') or 'false' }}){% endif %}
{% endmacro %}


{#- Deliveries that are held, refused, or landed and not judged. -#}
{% macro no_delivery_waits() %}
    {%- set deliveries = ref('dq_deliveries') -%}
    {%- set sql -%}
select delivery_id, source_file, status, reason
from {{ deliveries }}
where status in ('held', 'refused')
        {%- if execute and target.name == 'ci' %}
    and delivery_id in ({{ assay.published_in_production(deliveries) }})
        {%- endif %}
        {%- for name in assay.dataset_names() if execute and target.name != 'ci' %}

union all

select delivery_id, source_file, 'not judged', 'it landed after the last `dbt run`'
from {{ assay.dataset(name).manifests }}
where sequence > (select coalesce(max(delivery), 0) from {{ assay.dataset(name).deliveries }})
        {%- endfor %}
    {%- endset -%}
    {#- dbt prints only how many rows a test found. -#}
    {%- if execute and flags.WHICH in ['test', 'build'] -%}
        {%- for row in assay.fetch(sql ~ '\norder by 1\nlimit 10') -%}
            {%- set reason = row.reason if assay.shows_values() else assay.read_ledger(assay.dataset(row.delivery_id.rpartition('-')[0]))
                .recorded.values() | selectattr('delivery_id', '==', row.delivery_id) | map(attribute='cause') | join -%}
            {%- do log(assay.printable(assay.named(row) ~ ' is ' ~ row.status ~ (': ' ~ reason if reason else '')), info=true) -%}
        {%- endfor -%}
    {%- endif -%}
    {{- sql -}}
{% endmacro %}


{#- A pull request answers only for the holds that it brings about. -#}
{% macro published_in_production(deliveries) %}
    {%- set production = load_relation(deliveries.replace_path(
        schema=deliveries.schema.replace(target.schema, var('assay_prod_schema', project_name), 1)
    )) -%}
    {%- do return('select delivery_id from ' ~ production ~ " where status = 'published'" if production else "''") -%}
{% endmacro %}
