{#- Judges some deliveries, and stores what it finds. Nothing reads those rows until the ledger names their batches. -#}
{% macro judge(dataset, run, deliveries) %}
    {#- The side tables have other deliveries' rows too, and another run may have pointed the view at its own. -#}
    {%- set own = ('select * from (\n', '\n) as found\nwhere ' ~ assay.in_batches(deliveries)) -%}
    {%- do assay.run('show the deliveries to judge', 'create or replace view ' ~ dataset.arrivals ~ ' as\n' ~ assay.arrivals_query(dataset, deliveries)) -%}
    {%- do assay.append('read the odd spellings', dataset.spellings, own[0] ~ dataset.queries.spellings ~ own[1]) -%}
    {%- do assay.append('look for clues about whole files', dataset.evidence, own[0] ~ dataset.queries.clues ~ own[1]) -%}
    {%- set clues = assay.fetch('select distinct finding from ' ~ dataset.evidence ~ ' where is_data and ' ~ assay.in_batches(deliveries),
        'list the clues') | map(attribute='finding') | list -%}
    {%- for clue, sql in dataset.queries.contradictions.items() if clue in clues -%}
        {%- do assay.append('find the files that contradict a setting', dataset.evidence, own[0] ~ sql ~ own[1]) -%}
    {%- endfor -%}
    {%- if clues | reject('in', dataset.queries.contradictions) | first -%}
        {%- do assay.append('find totals and closing notes', dataset.evidence, own[0] ~ dataset.queries.totals ~ own[1]) -%}
    {%- endif -%}
    {%- do assay.keep_findings(dataset, deliveries | selectattr('kept') | list) -%}
    {%- do assay.store_selections(dataset, run, deliveries) -%}
    {%- do assay.append('judge each row', dataset.verdicts, own[0] ~ dataset.queries.verdicts ~ own[1], partition_by='_shelf',
        ids=dataset.key | selectattr('family', '==', 'text') | map(attribute='name') | list if dataset.key | length == 1 else []) -%}
    {%- do assay.keep_verdicts(dataset, deliveries | selectattr('kept') | list) -%}
{% endmacro %}


{#- True for the rows that this run has stored for these deliveries. Files with other settings may lie between them. -#}
{% macro in_batches(deliveries) %}
    {%- do return('false' if not deliveries else '_batch between {} and {}'.format(deliveries[0].batch, deliveries[-1].batch)
        ~ (' and ' ~ assay.among('_batch % 1000000', deliveries | map(attribute='sequence')) if deliveries[0].variant else '')) -%}
{% endmacro %}


{#- The deliveries in groups that have the same settings, and that one Athena query can judge within its limits. -#}
{% macro delivery_groups(deliveries) %}
    {%- set groups, open = [], {} -%}
    {%- set most = var('assay_group_bytes', assay.dialect().group_bytes) | int -%}
    {%- for delivery in deliveries -%}
        {%- set settings = delivery.variant.fingerprint if delivery.variant else '' -%}
        {%- set group = open.get(settings) -%}
        {%- if not group or most and (group | length == 1500 or group | sum(attribute='size_bytes') + delivery.size_bytes > most) -%}
            {%- do groups.append([]) -%}
            {%- do open.update({settings: groups[-1]}) -%}
        {%- endif -%}
        {%- do open[settings].append(delivery) -%}
    {%- endfor -%}
    {%- do return(groups or [[]]) -%}
{% endmacro %}


{#- Runs each piece of users' SQL alone, on no rows, so that an error in it can be told from all the others. -#}
{% macro try_user_sql(dataset) %}
    {%- set types = dict(zip(dataset.columns | map(attribute='name'), dataset.columns | map(attribute='type')),
        _landed_at='timestamp', _source_file='varchar', _source_row='bigint', _delivery_id='varchar') -%}
    {%- set pieces = [] -%}
    {%- for column in dataset.columns if column.expression -%}
        {%- do pieces.append(('the column ' ~ column.name, column.expression, false)) -%}
    {%- endfor -%}
    {%- for rule in dataset.all_rules -%}
        {%- for condition in rule.conditions -%}
            {%- do pieces.append(('the rule ' ~ rule.name, condition, true)) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- for owner, sql, is_condition in pieces | unique(attribute=1, case_sensitive=true) -%}
        {%- do print('Trying the SQL of ' ~ owner ~ ' (' ~ dataset.file ~ ')') -%}
        {%- set type = assay.fetch('select typeof(max(' ~ sql ~ ')) as type from (' ~ assay.no_rows(types) ~ ') as typed', 'try the SQL of ' ~ owner)[0].type | lower -%}
        {%- if is_condition and type != 'boolean' -%}
            {%- do assay.refuse(dataset.file, owner, 'its SQL gives a ' ~ type ~ ', and must be true or false. Make it a comparison, such as `... > 0`.') -%}
        {%- endif -%}
    {%- endfor -%}
{% endmacro %}


{#- The columns of a rule's result, as each query of results gives them. -#}
{% macro result_columns() %}
    {%- do return(['kind', 'delivery', 'rule', 'part', 'outcome', 'rows_checked', 'rows_failed', 'metric', 'expected_low', 'expected_high', 'holds_file', 'rule_reason']) -%}
{% endmacro %}


{#- A select list of those columns, with NULL for any that is not given. -#}
{% macro result_select(values) -%}
select
    {%- for name in assay.result_columns() %}
    {{ values.get(name, 'null') }}{{ ' as ' ~ name if values.get(name) != name }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{#- The job and the SQL of each query that counts or measures these deliveries for their rules. -#}
{% macro result_queries(dataset, deliveries) %}
    {%- do return([('count how each rule fared', assay.rule_results_query(dataset, deliveries))] + assay.measure_queries(dataset, deliveries)) -%}
{% endmacro %}
