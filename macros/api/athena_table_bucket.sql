{#-
    Publishing to Amazon S3 Tables. It has no views, which are what keep silver and rejected in
    step, so the engine stays in the Glue catalog and each table there is a copy, changed in one commit.
-#}

{#- A post-hook. `namespaces` maps each of raw, curated and rejected to the table that it copies. -#}
{% macro copy_to_table_bucket(name, namespaces) %}
    {%- set bucket = var('assay_table_bucket') -%}
    {%- if not (execute and target.type == 'athena' and target.name == 'prod') -%}
        {%- do return('') -%}
    {%- endif -%}
    {%- set dataset = assay.dataset(name) -%}
    {%- for namespace, role in namespaces.items() -%}
        {%- set source = 'select * from ' ~ dataset[role] -%}
        {%- if role == 'bronze' -%}
            {#- A partition can be registered before its delivery exists. -#}
            {%- set source = source ~ ' where _delivery_id in (select delivery_id from ' ~ dataset.deliveries ~ ')' -%}
        {%- endif -%}
        {%- do assay.update_copy(api.Relation.create('s3tablescatalog/' ~ bucket, namespace, name), assay.for_iceberg(source)) -%}
    {%- endfor -%}
    {%- do return('') -%}
{% endmacro %}


{% macro update_copy(copy, select) %}
    {%- set now = assay.run_number() -%}
    {%- set shape = assay.create_scratch('find the columns', this, 'shape_' ~ now, select ~ ' limit 0') -%}
    {%- set names = assay.mergeable_columns(copy, shape) -%}
    {%- do assay.drop_table(shape) -%}
    {%- do assay.drop_old_scratch(this, now) -%}
    {%- if not names -%}
        {%- do assay.athena__drop_table(copy) -%}
        {%- do assay.create_table('copy to S3 Tables', copy, select) -%}
        {%- do return(none) -%}
    {%- endif -%}
    {%- set changes -%}
        select false as is_removal, * from ({{ select }} except select * from {{ copy }}) as added
        union all
        select true, * from (select * from {{ copy }} except {{ select }}) as removed
    {%- endset -%}
    {%- do assay.merge_changes('copy to S3 Tables', copy, changes, names,
        'kept._delivery_id = if(changes.is_removal, changes._delivery_id, null) and kept._source_row = changes._source_row') -%}
{% endmacro %}
