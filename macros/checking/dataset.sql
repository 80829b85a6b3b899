{#- A dataset as one checked dict: its settings, columns, rules and relations. -#}

{#- `chosen` has the positions of the `for_files` items that apply. -#}
{% macro dataset(name, chosen=[]) %}
    {%- set datasets, id = assay.memo().setdefault('datasets', {}), name ~ chosen -%}
    {%- if id not in datasets -%}
        {%- do datasets.update({id: assay.described_dataset(name, assay.dataset_nodes()[name], chosen)}) -%}
    {%- endif -%}
    {%- do return(datasets[id]) -%}
{% endmacro %}


{% macro dataset_setting_kinds() %}
    {%- do return(dict(
        dict(assay.value_setting_kinds(), **assay.layout_setting_kinds()),
        key='texts', order_by='texts', max_rejected='share', find_totals='flag',
        on_duplicate=['latest', 'reject'], on_resend=['hold', 'replace', 'add'], on_overlap=['hold', 'skip', 'add'],
        feed=['changes', 'snapshot'], max_removed='share', likely_key='text', file_date='value', for_files=assay.for_files_kinds(),
    )) -%}
{% endmacro %}


{% macro described_dataset(name, nodes, chosen) %}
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
    {%- set for_files = assay.described_for_files(at, silver, settings) -%}
    {%- set items = for_files | selectattr('position', 'in', chosen) | list -%}
    {%- set own = {'encoding': settings.get('encoding'), 'find_totals': settings.get('find_totals', true)} -%}
    {%- for item in items -%}
        {%- do own.update(item.items() | selectattr('0', 'in', own) | list) -%}
    {%- endfor -%}
    {%- set columns = assay.described_columns(
        file, silver, settings, {}.fromkeys(kinds, 'Put it on the model, under `config: meta: assay:`.'),
        dict({}.fromkeys(assay.rule_types(), 'A rule goes under `data_tests`, with `assay.` before its type.'), type='Write `data_type`.', **assay.misplaced_keys()),
        items,
    ) -%}

    {%- for column in columns -%}
        {%- do column.update(encoding=own.encoding) if column.family == 'text' -%}
        {#- Two values that read alike may still be two keys, or two versions. -#}
        {%- do column.update(is_compared=not column.expression and (
            column.name in settings.get('key', []) | map('lower') and (column.scale is not none or column.type == 'timestamp')
            or column.name in settings.get('order_by', []) | map('lower') and column.type == 'timestamp'
        )) -%}
    {%- endfor -%}
    {%- set bronze = api.Relation.create(nodes.bronze.database, nodes.bronze.schema, nodes.bronze.identifier) -%}
    {%- set dataset = dict({
        'name': name,
        'file': file,
        'columns': columns,
        'file_columns': columns | rejectattr('expression') | list,
        'find_totals': own.find_totals,
        'for_files': for_files,
        'bronze': bronze,
        'manifests': assay.bronze_table(bronze, 'manifests', name),
        'decisions': assay.bronze_table(bronze, 'decisions', name),
    }, **assay.feed_settings(at, settings, columns)) -%}
    {%- for role in ['verdicts', 'silver', 'rejected'] -%}
        {%- do dataset.update({role: api.Relation.create(nodes[role].database, nodes[role].schema, nodes[role].alias)}) -%}
    {%- endfor -%}
    {%- for column in dataset.key if column.optional or column.since -%}
        {%- do assay.refuse(file, 'the column ' ~ column.name,
            'every file must have the key, so it takes neither `optional` nor `since`.') -%}
    {%- endfor -%}

    {%- do dataset.update(assay.described_rules(dataset, nodes)) -%}
    {%- do dataset.update(reader=assay.reader_settings(dataset, settings)) -%}
    {%- for role in ['arrivals', 'spellings', 'evidence', 'selections', 'rejections', 'versions', 'ledger', 'deliveries', 'rule_results', 'departed', 'erased'] -%}
        {%- do dataset.update({role: assay.side_table(nodes.verdicts, role)}) -%}
    {%- endfor -%}
    {%- do dataset.update(own_sql=tojson([dataset.all_rules, columns | selectattr('expression') | list, '_landed_at' if (columns + dataset.all_rules) | selectattr('since') | first else ''])) -%}
    {%- do dataset.update(queries={
        'spellings': assay.spellings_query(dataset), 'clues': assay.clues_query(dataset),
        'contradictions': assay.contradiction_queries(dataset), 'totals': assay.totals_query(dataset), 'verdicts': assay.verdicts_query(dataset),
    }) -%}
    {%- do return(dict(dataset, **assay.fingerprints(dataset))) -%}
{% endmacro %}


{#-
    `fingerprint` changes with whatever decides this dataset's verdicts: its settings, the SQL that they give,
    and the macros that count and compare its rows. Comments and spacing play no part.
-#}
{% macro fingerprints(dataset) %}
    {%- set files = ['arrivals', 'rule_results', 'tallies', 'statuses', 'reasons', 'dates', 'copies', 'resends', 'contradictions', 'mends', 'erased', 'erasures', 'kept']
        + (['keys'] if dataset.key else ['overlaps']) + ['snapshots'] * dataset.is_snapshot
        + (['measures', 'outcomes', 'earlier', 'anomalies'] if dataset.measured else []) -%}
    {%- set texts = dataset.queries.values() | select('string') | list + dataset.queries.contradictions.values() | list
        + [assay.rejections_query(dataset, []), assay.findings() | string] -%}
    {%- for macro in assay.values() | map(attribute='macro') | sort(attribute='name')
        if modules.re.split('[/\\\\.]', macro.original_file_path)[-2] in files -%}
        {%- do texts.append(macro.macro_sql) -%}
    {%- endfor -%}
    {%- set code = modules.re.sub('(?s:[{]#.*?#[}])|(?m:^ *--.*$)', '', texts | join('\n')).split() | join(' ') -%}
    {%- set settings, stored = [], [dataset.is_snapshot] + ['shelves'] * assay.dialect().pays_for_scans -%}
    {%- for name in ['columns', 'key', 'order_by', 'on_duplicate', 'on_resend', 'on_overlap', 'likely_key', 'is_snapshot', 'max_removed',
        'max_rejected', 'file_date', 'all_rules'] -%}
        {%- do settings.append(dataset[name]) -%}
    {%- endfor -%}
    {%- for column in dataset.columns -%}
        {%- do stored.append([column.name, column.type, column.is_compared, column.expression is defined]) -%}
    {%- endfor -%}
    {%- do return({'fingerprint': local_md5(code ~ tojson(settings, sort_keys=true)), 'columns_fingerprint': local_md5(tojson(stored))}) -%}
{% endmacro %}


{#- Where each of Assay's keys belongs, for one that turns up among dbt's own. -#}
{% macro misplaced_keys() %}
    {%- set places = {}.fromkeys(assay.common_rule_arguments(), "Put it under the rule's `arguments`.") -%}
    {%- do places.update(arguments="Indent it under the rule's name.", rules='Rules go under `data_tests`.') -%}
    {%- for key in ['assay'] + assay.dataset_setting_kinds() | list + assay.column_setting_kinds() | list -%}
        {%- do places.update({key: 'Settings go under `config: meta: assay:`.'}) -%}
    {%- endfor -%}
    {%- do return(places) -%}
{% endmacro %}
