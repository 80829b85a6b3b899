{#- A dataset as one checked dict: its settings, columns, rules and relations. -#}

{% macro dataset(name) %}
    {%- set datasets = assay.memo().setdefault('datasets', {}) -%}
    {%- if name not in datasets -%}
        {%- do datasets.update({name: assay.described_dataset(name, assay.dataset_nodes()[name])}) -%}
    {%- endif -%}
    {%- do return(datasets[name]) -%}
{% endmacro %}


{% macro dataset_setting_kinds() %}
    {%- do return(dict(
        assay.value_setting_kinds(),
        key='texts', order_by='texts', max_rejected='share', encoding='text', find_totals='flag',
        on_duplicate=['latest', 'reject'], on_resend=['hold', 'replace', 'add'],
    )) -%}
{% endmacro %}


{% macro described_dataset(name, nodes) %}
    {%- set silver = nodes.silver -%}
    {%- if not silver.patch_path -%}
        {%- do assay.refuse(silver.original_file_path, 'the model ' ~ silver.name,
            'no YAML file describes it. Add a `models:` entry of that name, with its columns and rules.') -%}
    {%- endif -%}
    {%- set file = silver.patch_path.split('://')[-1] -%}
    {%- set at = (file, 'the model ' ~ silver.name) -%}
    {%- if name not in assay.dataset_names() -%}
        {%- do assay.refuse('dbt_project.yml', '`vars: assay_datasets`',
            'add ' ~ name ~ ' to the list, so that dq_deliveries and the tests cover it.') -%}
    {%- endif -%}

    {%- for node in [nodes.verdicts, nodes.rejected] if 'assay' in node.config.meta and node.config.meta.assay != silver.config.meta.get('assay') -%}
        {%- do assay.refuse(file, 'the model ' ~ node.name, 'settings have no effect here. Put them on ' ~ silver.name ~ '.') -%}
    {%- endfor -%}

    {%- set kinds = assay.dataset_setting_kinds() -%}
    {%- set on_column = 'Put it on a column, under `config: meta: assay:`.' -%}
    {%- set settings = assay.checked_settings(
        at, assay.assay_meta(at, silver.config.meta, kinds), kinds,
        {}.fromkeys(assay.column_setting_kinds(), on_column),
    ) -%}
    {%- set columns = assay.described_columns(file, silver, settings) -%}
    {%- for setting in ['order_by', 'on_duplicate'] if setting in settings and not settings.get('key') -%}
        {%- do assay.refuse(file, at[1], '`' ~ setting ~ '` has no effect without `key`. Add a key, or remove it.') -%}
    {%- endfor -%}

    {%- for column in columns -%}
        {%- do column.update(encoding=settings.get('encoding')) if column.family == 'text' -%}
        {#- Two values that read alike may still be two keys, or two versions. -#}
        {%- do column.update(is_compared=not column.expression and (
            column.name in settings.get('key', []) | map('lower') and (column.scale is not none or column.type == 'timestamp')
            or column.name in settings.get('order_by', []) | map('lower') and column.type == 'timestamp'
        )) -%}
    {%- endfor -%}
    {%- set bronze = api.Relation.create(nodes.bronze.database, nodes.bronze.schema, nodes.bronze.identifier) -%}
    {%- set dataset = {
        'name': name,
        'file': file,
        'columns': columns,
        'file_columns': columns | rejectattr('expression') | list,
        'find_totals': settings.get('find_totals', true),
        'key': assay.named_columns(at, 'key', settings.get('key', []), columns),
        'order_by': assay.named_columns(at, 'order_by', settings.get('order_by', []), columns),
        'on_duplicate': settings.get('on_duplicate', 'latest'),
        'on_resend': settings.get('on_resend', 'hold'),
        'max_rejected': settings.get('max_rejected', '0.5'),
        'bronze': bronze,
        'manifests': assay.bronze_table(bronze, 'manifests', name),
        'decisions': assay.bronze_table(bronze, 'decisions', name),
    } -%}
    {%- for role in ['verdicts', 'silver', 'rejected'] -%}
        {%- do dataset.update({role: api.Relation.create(nodes[role].database, nodes[role].schema, nodes[role].alias)}) -%}
    {%- endfor -%}
    {%- for column in dataset.key if column.optional or column.since -%}
        {%- do assay.refuse(file, 'the column ' ~ column.name,
            'every file must have the key, so it takes neither `optional` nor `since`.') -%}
    {%- endfor -%}

    {%- do dataset.update(assay.described_rules(dataset, nodes)) -%}
    {%- do dataset.update(reader=assay.reader_settings(dataset, settings.get('encoding', 'utf-8'))) -%}
    {%- for role in ['arrivals', 'spellings', 'evidence', 'selections'] -%}
        {%- do dataset.update({role: dataset.verdicts.replace_path(identifier=role ~ '_' ~ name)}) -%}
    {%- endfor -%}
    {%- do dataset.update(own_sql=tojson([dataset.all_rules, columns | selectattr('expression') | list, '_landed_at' if (columns + dataset.all_rules) | selectattr('since') | first else ''])) -%}
    {%- do dataset.update(queries={
        'spellings': assay.spellings_query(dataset), 'clues': assay.clues_query(dataset),
        'contradictions': assay.contradiction_queries(dataset), 'totals': assay.totals_query(dataset), 'verdicts': assay.verdicts_query(dataset),
    }) -%}
    {%- do dataset.update(assay.fingerprints(dataset)) -%}
    {%- do dataset.update(zip(['checked', 'rejections'], assay.stored_tables(assay.checked_table(dataset, dataset.layout))) | list) -%}
    {%- do return(dataset) -%}
{% endmacro %}


{#- With no transactions, new columns need a new table beside the one that is being read. -#}
{% macro checked_table(dataset, layout) %}
    {%- set suffix = '' if assay.dialect().has_transactions else '_' ~ layout[:8] -%}
    {%- do return(dataset.verdicts.replace_path(identifier='checked_' ~ dataset.name ~ suffix)) -%}
{% endmacro %}


{#- `layout` changes with the stored columns, and `fingerprint` with anything that affects a verdict. -#}
{% macro fingerprints(dataset) %}
    {%- set layout = [assay.ledger_format_version()] -%}
    {%- for column in dataset.columns -%}
        {%- do layout.append([column.name, column.type, column.is_compared, column.expression is defined]) -%}
    {%- endfor -%}
    {%- set judging = [assay.engine_fingerprint()] -%}
    {%- for part in ['columns', 'key', 'order_by', 'on_duplicate', 'on_resend', 'max_rejected', 'find_totals', 'all_rules'] -%}
        {%- do judging.append(dataset[part]) -%}
    {%- endfor -%}
    {%- do return({
        'layout': local_md5(tojson(layout)),
        'fingerprint': local_md5(tojson(judging, sort_keys=true)),
    }) -%}
{% endmacro %}


{#- What the reader needs to know. Each manifest records the fingerprint that it was read under. -#}
{% macro reader_settings(dataset, encoding) %}
    {%- set columns = [] -%}
    {%- for column in dataset.file_columns | sort(attribute='name') -%}
        {%- do columns.append({
            'name': column.name, 'aliases': column.aliases, 'optional': column.optional, 'since': column.since,
        }) -%}
    {%- endfor -%}
    {%- set settings = {'dataset': dataset.name, 'encoding': encoding, 'columns': columns} -%}
    {%- do return(dict(settings, fingerprint=local_md5(tojson(settings, sort_keys=true)))) -%}
{% endmacro %}


{#- dbt needs a model's parents before it has a graph, so the project lists its datasets. -#}
{% macro dataset_names() %}
    {%- do return(var('assay_datasets', []) or []) -%}
{% endmacro %}


{#- For the `assay` command: logs every dataset as JSON, with what landing and reporting need. -#}
{% macro describe_datasets() %}
    {%- set described = [] -%}
    {%- for name in assay.dataset_nodes() | sort -%}
        {%- set dataset = assay.dataset(name) -%}
        {%- do assay.check_yaml_text(dataset) -%}
        {%- set tables = assay.quality_tables() -%}
        {%- for role in ['verdicts', 'silver', 'rejected'] -%}
            {%- do tables.update({role: dataset[role] | string}) -%}
        {%- endfor -%}
        {%- do described.append({
            'name': name,
            'file': dataset.file,
            'reader': dataset.reader,
            'key': dataset.key | map(attribute='name') | list,
            'columns': dataset.columns | map(attribute='name') | list,
            'rules': assay.rule_catalogue(dataset),
            'tables': tables,
            'queries': assay.summary_queries(dataset, tables.deliveries),
        }) -%}
    {%- endfor -%}
    {%- do return(described) -%}
{% endmacro %}
