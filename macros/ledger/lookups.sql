{#- Noticing that a table which rules read has changed, and which deliveries that touches. -#}

{% macro lookups_fingerprint(dataset) %}
    {%- set read = {} -%}
    {%- for rule in dataset.rules -%}
        {%- for relation, columns in rule.lookups.items() -%}
            {%- do read.setdefault(relation, []).extend(columns or [none]) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- set sums = [] -%}
    {%- for name, columns in read | dictsort -%}
        {%- set relation = api.Relation.create(*modules.re.findall('"([^"]+)"', name)) -%}
        {%- set known = adapter.get_columns_in_relation(relation) if load_relation(relation) else [] -%}
        {%- set quoted = [] -%}
        {%- for column in known -%}
            {%- do quoted.append(adapter.quote(column.name | lower)) -%}
        {%- endfor -%}
        {%- if not quoted -%}
            {%- do exceptions.raise_compiler_error('The rules of ' ~ dataset.name ~ ' read ' ~ relation.identifier
                ~ ', which has not been built. Run `dbt seed` if it is a seed, or `dbt build`.') -%}
        {%- endif -%}
        {%- for column in columns if column and column | lower not in quoted -%}
            {%- do assay.refuse(dataset.file, 'the lookup ' ~ relation.identifier,
                'it has no column ' ~ column ~ '. Set `field` to one of: ' ~ quoted | join(', ') ~ '.') -%}
        {%- endfor -%}
        {%- for rule in dataset.rules if rule.compares and rule.compares.relation == name -%}
            {%- set field = known[quoted.index(rule.compares.field | lower)] -%}
            {%- if (modules.re.match('(?i)(var)?char|string|text|enum', field.dtype) is not none) != rule.compares.is_text -%}
                {%- do assay.refuse(dataset.file, 'the rule ' ~ rule.name, relation.identifier ~ '.' ~ field.name ~ ' is '
                    ~ field.dtype | lower ~ ' and the column is ' ~ dataset.columns[rule.column - 1].type ~ ', so 007 and 7'
                    ~ ' could be confused. Make the types agree; for a seed, with `column_types`.') -%}
            {%- endif -%}
        {%- endfor -%}
        {%- set hash = assay.hash_of(quoted if none in columns else columns | unique | list) -%}
        {%- do sums.append('(select ' ~ assay.dialect().checksum.format(hash) ~ ' from ' ~ name ~ ') as sum_' ~ loop.index) -%}
    {%- endfor -%}
    {%- do return(local_md5(assay.fetch('select ' ~ sums | join(', '))[0].values() | join(',')) if sums else 'none') -%}
{% endmacro %}


{#- The deliveries with a row whose stored verdict the lookups no longer give. -#}
{% macro touched_by_lookups(dataset, markers) %}
    {#- Which rows a filter covered is not stored, so a change to that cannot be traced. -#}
    {%- if dataset.rules | selectattr('scope_reads_lookups') | first -%}
        {%- do return(markers) -%}
    {%- endif -%}
    {%- set sql = assay.dialect() -%}
    {%- set query -%}
        select distinct _delivery
        from (
            select
                checked.*,
                marker.delivery_id as _delivery_id,
                marker.source_file as _source_file,
                marker.landed_at as _landed_at
            from {{ assay.marked_rows(dataset) }}
            where _is_valid or _failure_reasons[1] <> 'row_is_well_formed'
        ) as stored
        where
            {%- for rule in dataset.rules if rule.lookups %}
            {{ 'or ' if not loop.first }}coalesce({{ assay.breaks(rule) }}, false) <> coalesce({{ sql.contains.format(
                '_warnings' if rule.action == 'warn' else '_failure_reasons', assay.literal(rule.name)
            ) }}, false)
            {%- endfor %}
    {%- endset -%}
    {%- do return(assay.fetch(query) | map(attribute='_delivery') | list) -%}
{% endmacro %}
