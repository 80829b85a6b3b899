{#- Rules made of other rules. They are walked with a list, since Jinja cannot recurse 50 deep. -#}

{% test all_of(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}
{% test any_of(model) %}{{ assay.rule_test(kwargs) }}{% endtest %}


{% macro composite_rule_types() %}
    {%- do return({}.fromkeys(['all_of', 'any_of'], {
        'says': '{rules}', 'arguments': {'rules': 'rules', 'judge': ['rows', 'delivery']}, 'needs': ['rules'],
    })) -%}
{% endmacro %}


{% macro all_of_rule(declaration, arguments) %}
    {%- do return(assay.composite_rule(declaration, arguments, 'all_of')) -%}
{% endmacro %}


{% macro any_of_rule(declaration, arguments) %}
    {%- do return(assay.composite_rule(declaration, arguments, 'any_of')) -%}
{% endmacro %}


{% macro composite_rule(declaration, arguments, type_name) %}
    {%- set groups, parts = assay.composite_parts(declaration, arguments, type_name) -%}
    {%- set rule = declaration.rule -%}
    {%- for part in parts -%}
        {%- for field in ['joins', 'steps', 'conditions', 'lookups', 'compares', 'numbers', 'columns'] -%}
            {%- do rule[field].extend(part[field]) -%}
        {%- endfor -%}
        {%- for field in ['reads_text', 'has_query', 'scope_reads_lookups', 'since'] if part[field] -%}
            {%- do rule.update({field: [rule[field] or part[field], part[field]] | max}) -%}
        {%- endfor -%}
    {%- endfor -%}

    {%- set is_row_rule = not parts | rejectattr('level', '==', 'row') | first -%}
    {%- set has_thresholds = parts | rejectattr('threshold', 'none') | list | length > 0 -%}
    {%- set judge = arguments.get('judge', 'rows' if is_row_rule and not has_thresholds else 'delivery') -%}
    {%- if judge == 'rows' and (has_thresholds or not is_row_rule) -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], '`judge: rows` takes only row rules with no threshold. Use `judge: delivery`.') -%}
    {%- elif judge == 'delivery' and (rule.threshold is not none or rule.action == 'record') -%}
        {%- do assay.refuse(declaration.at[0], declaration.at[1], 'its parts are judged on the whole delivery, so it has no share of'
            ~ ' its own for a `threshold` or to record. Put that on a part.') -%}
    {%- endif -%}

    {%- set tests, outcomes, measures = [], [], [] -%}
    {%- for part in parts -%}
        {%- do tests.append('not coalesce(' ~ assay.breaks(part) ~ ', false)') if is_row_rule -%}
        {%- do outcomes.append('bool_and(passes) filter (where part = ' ~ loop.index ~ ')') -%}
        {%- do measures.append(part.measures[0] if part.level == 'delivery' else assay.share_measure(part)) -%}
    {%- endfor -%}
    {%- if judge == 'delivery' -%}
        {%- do rule.update(measures=measures, outcome=assay.combined(groups, outcomes), has_thresholds=has_thresholds) -%}
    {%- endif -%}
    {%- do return({'level': 'delivery'} if not is_row_rule else {
        'passes': assay.combined(groups, tests, parts if judge == 'rows' else []),
        'complaint': assay.complaint('breaks ' ~ rule.name, rule.columns | unique(attribute='name') | list, declaration.column),
    }) -%}
{% endmacro %}


{#- The groups, outermost first, and the rules in them. A group's members are positions in one list or the other. -#}
{% macro composite_parts(declaration, arguments, type_name) %}
    {%- set groups, parts = [{'type': type_name, 'rules': arguments.rules, 'depth': 1, 'members': []}], [] -%}
    {#- The loop also visits the groups that it adds. -#}
    {%- for group in groups -%}
        {%- if not group.rules or group.depth > 50 -%}
            {%- do assay.refuse(declaration.at[0], declaration.at[1],
                'its rules are nested over 50 deep. Split it.' if group.rules else '`rules` is empty. List its parts.') -%}
        {%- endif -%}
        {%- for entry in group.rules -%}
            {%- if entry is not mapping or entry | length != 1 or entry.values() | first is not mapping -%}
                {%- do assay.refuse(declaration.at[0], declaration.at[1],
                    'each of `rules` is a type with its arguments, such as `required: {column_name: id}`.') -%}
            {%- endif -%}
            {%- set name, given = (entry | first).removeprefix('assay.'), entry.values() | first -%}
            {%- do assay.check_keys(declaration.at, {name: none}, assay.rule_types()) -%}
            {%- if name in ['all_of', 'any_of'] -%}
                {%- set inner = assay.checked_settings(declaration.at, given, {'rules': 'rules'}) -%}
                {%- do group.members.append(('group', groups | length)) -%}
                {%- do groups.append({'type': name, 'rules': inner.get('rules'), 'depth': group.depth + 1, 'members': []}) -%}
            {%- else -%}
                {%- do group.members.append(('part', parts | length)) -%}
                {%- set given = dict({'column_name': declaration.column.name} if declaration.column and assay.rule_types()[name].families else {}, **given) -%}
                {%- do parts.append(assay.described_part(dict(declaration, part=parts | length + 1), name, given)) -%}
            {%- endif -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return((groups, parts)) -%}
{% endmacro %}


{#- One SQL condition, from that of each part. In an `any_of`, one of the `parts` that is silent leaves the others to decide. -#}
{% macro combined(groups, tests, parts=[]) %}
    {%- set done = {} -%}
    {%- for group in groups | reverse -%}
        {%- set members, silences = [], [] -%}
        {%- for kind, index in group.members -%}
            {%- set sql, silent_if = (tests[index], parts[index].silent_if if parts) if kind == 'part' else done[index] -%}
            {%- do members.append(sql ~ ' and not (' ~ silent_if | join(' and ') ~ ')' if silent_if and group.type == 'any_of' else sql) -%}
            {%- do silences.append(silent_if or []) -%}
        {%- endfor -%}
        {%- set silent_if = [] if [] in silences else silences | sum(start=[]) | unique(true) | list -%}
        {%- do members.append(silent_if | join(' and ')) if silent_if and group.type == 'any_of' -%}
        {%- do done.update({groups | length - loop.index: ('(' ~ members | join(' and ' if group.type == 'all_of' else ' or ') ~ ')', silent_if)}) -%}
    {%- endfor -%}
    {%- do return(done[0][0]) -%}
{% endmacro %}
