{#-
    A dataset's rules in words, as the comment that heads silver's compiled SQL. That is the only part
    of a model's page in the docs site that dbt lets a macro write, so it is never behind the YAML.
-#}

{#- A build leaves it out: Athena limits the length of a statement. -#}
{% macro rules_comment(dataset) %}
    {%- if flags.WHICH not in ['compile', 'generate'] -%}
        {%- do return('') -%}
    {%- endif -%}
    {%- set otherwise = {
        'reject': 'Otherwise the row is rejected.', 'warn': 'Otherwise it only warns.',
        'hold': 'Otherwise the file is held.', 'record': 'It is only recorded.',
    } -%}
    {%- set entries = [] -%}
    {%- for rule in assay.rule_catalogue(dataset) -%}
        {%- set words = assay.rule_in_words(dataset, rule.type, rule.column, rule.definition) -%}
        {%- do entries.append((rule.name, [words ~ '. ' ~ otherwise[rule.action], rule.description])) -%}
    {%- endfor -%}
    {%- set lines = ['The rules of ' ~ dataset.name ~ ', from ' ~ dataset.file] -%}
    {%- for name, texts in entries + [('Built in', assay.built_in_checks_in_words(dataset))] -%}
        {%- do lines.extend(['', name]) -%}
        {%- for text in texts if text -%}
            {%- for line in (text | wordwrap(92, break_long_words=false, break_on_hyphens=false)).splitlines() -%}
                {%- do lines.append('    ' ~ line) -%}
            {%- endfor -%}
        {%- endfor -%}
    {%- endfor -%}
    {#- No line end in a user's text may end the comment. -#}
    {%- do return(('-- ' ~ (lines | join('\n')).splitlines() | join('\n-- ')).replace('-- \n', '--\n') ~ '\n\n') -%}
{% endmacro %}


{#- An argument that the type's words leave out follows them as it was written. -#}
{% macro rule_in_words(dataset, type, column, definition, depth=0) %}
    {%- set at, nodes = (dataset.file, 'the rule ' ~ type), assay.dataset_nodes()[dataset.name] -%}
    {%- set given, shown = {}, {} -%}
    {%- for key, value in definition.items() if key != 'action' -%}
        {%- set value = value if key in ['to', 'rules'] else assay.rendered_argument(at, value, nodes) -%}
        {%- do given.update({key: value}) -%}
        {%- do shown.update({key: value if value is string else (value | join(', ') or '(no value)')
            if value is sequence and value is not mapping else tojson(value, value | string)}) -%}
    {%- endfor -%}

    {%- set subject = shown.pop('columns', none) or shown.pop('column_name', none) or column or 'the row' -%}
    {%- set bounds = [] -%}
    {%- for key in assay.condition_kinds('value') if key in shown -%}
        {%- do bounds.append(key | replace('_', ' ') ~ ' ' ~ shown.pop(key)) -%}
    {%- endfor -%}
    {#- Jinja cannot recurse far, so deeper parts stay as they were written. -#}
    {%- if 'rules' in given and depth < 8 -%}
        {%- set parts = [] -%}
        {%- for part in given.rules -%}
            {%- for name, arguments in part.items() -%}
                {%- do parts.append('(' ~ assay.rule_in_words(dataset, name.removeprefix('assay.'), column, arguments, depth + 1) ~ ')') -%}
            {%- endfor -%}
        {%- endfor -%}
        {%- do shown.update(rules=parts | join(' and ' if type == 'all_of' else ' or ')) -%}
    {%- elif type == 'exists_in' -%}
        {%- set field = shown.pop('field', subject) -%}
        {%- set lookup = assay.lookup_relation(at, given.to, nodes) -%}
        {%- do shown.update(to=assay.short_name(lookup) ~ '.' ~ field ~ assay.seed_values(nodes, lookup, field)) -%}
    {%- endif -%}

    {%- set metric = assay.rule_types()[shown.pop('metric') if type == 'anomaly' else type].words -%}
    {%- set metric = metric.format(subject) if metric else 'the ' ~ given.get('metric', type) | replace('_', ' ') -%}
    {%- set wording = assay.rule_types()[type].says or ('in each file, {metric} is {bounds}' if bounds else 'in each file, {metric} is measured') -%}
    {%- set words = wording.format(**dict(
        shown, subject=subject, bounds=bounds | join(' and '), metric=metric, does='does not match' if given.negate else 'matches',
    )) -%}
    {%- set others = [] -%}
    {%- for key, text in shown.items() if key != 'negate' and '{' ~ key ~ '}' not in wording -%}
        {%- do others.append(key ~ ': ' ~ text) -%}
    {%- endfor -%}
    {%- do return(words ~ (' [' ~ others | join('; ') ~ ']' if others else '')) -%}
{% endmacro %}


{#- A short seed is a list that a person wrote for the rule. Any other table's values are data, and stay private. -#}
{% macro seed_values(nodes, lookup, field) %}
    {%- for seed in nodes.lookups.values()
        if seed.relation_name == lookup and seed.resource_type == 'seed' and adapter.get_relation(seed.database, seed.schema, seed.alias) -%}
        {%- set columns = adapter.get_columns_in_relation(api.Relation.create(seed.database, seed.schema, seed.alias)) -%}
        {%- for column in columns if column.name | lower == field | lower -%}
            {%- set values = assay.fetch('select distinct cast({0} as varchar) as text from {1} where {0} is not null order by 1 limit 21'.format(
                adapter.quote(column.name | replace('"', '""')), lookup
            )) | map(attribute='text') | list -%}
            {%- do return(' (' ~ values | join(', ') ~ ')' if 0 < values | length <= 20 else '') -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return('') -%}
{% endmacro %}


{% macro built_in_checks_in_words(dataset) %}
    {%- set checks = ['row_is_well_formed: the record has one field for each column of the header.',
        'row_is_data: the record is not a total, a second header, a line of dashes or a closing note.'] -%}
    {%- for column in dataset.columns if column.type != 'varchar' -%}
        {%- do checks.append(column.name ~ '_is_readable: any value of ' ~ column.name ~ ' reads as ' ~ column.type ~ ', in one way only.') -%}
    {%- endfor -%}
    {%- set key = dataset.key | map(attribute='name') | join(' and ') -%}
    {%- if key -%}
        {%- do checks.append('key_is_unique: no two rows share ' ~ key ~ '.' if dataset.on_duplicate == 'reject'
            else 'key_is_consistent: rows of one file that share ' ~ key ~ ' are the same, or `order_by` says which is newer.') -%}
    {%- endif -%}
    {%- do checks.append('A row that breaks one of these is rejected.') -%}
    {%- if dataset.max_rejected | float < 1 -%}
        {%- do checks.append('A file is held if over {:g}% of its rows are rejected.'.format(100 * dataset.max_rejected | float)) -%}
    {%- endif -%}
    {%- do return(checks) -%}
{% endmacro %}
