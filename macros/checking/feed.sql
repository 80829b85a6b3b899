{#- The settings that say how a dataset's files relate to one another, checked. -#}

{% macro feed_settings(at, settings, columns) %}
    {%- set key, is_snapshot = settings.get('key', []), settings.get('feed') == 'snapshot' -%}
    {%- for setting, problem in {
        'order_by': not key and 'has no effect without `key`. Add a key, or remove it.',
        'on_duplicate': not key and 'has no effect without `key`. Add a key, or remove it.',
        'feed': is_snapshot and not key and 'is snapshot, which needs a `key` to tell which rows have changed or gone. Add one.',
        'max_removed': not is_snapshot and 'has no effect without `feed: snapshot`. Add that, or remove it.',
        'on_overlap': key and 'has no effect beside `key`, which already says when two rows are one. Remove one of them.',
    }.items() if setting in settings and problem -%}
        {%- do assay.refuse(at[0], at[1], '`' ~ setting ~ '` ' ~ problem) -%}
    {%- endfor -%}
    {%- set is_undecided = 'likely_key' in settings and not key and 'on_overlap' not in settings -%}
    {#- Two rows are the same whenever and however they came, so columns that are derived from that do not count. -#}
    {%- set lineage = [] -%}
    {%- for column in columns if column.expression and (column.inputs | select('in', lineage) | first
        or modules.re.search('(?i)\\b_(landed_at|delivery_id|source_row)\\b|^\\W*_source_file\\W*$', column.expression)) -%}
        {%- do lineage.append(column.name) -%}
    {%- endfor -%}
    {%- set content = columns | rejectattr('name', 'in', lineage) | list -%}
    {%- do return({
        'key': assay.named_columns(at, 'key', key, columns),
        'likely_key': assay.named_columns(at, 'likely_key', [settings.likely_key], columns)[0] if is_undecided else none,
        'order_by': assay.named_columns(at, 'order_by', settings.get('order_by', []), columns),
        'content': content,
        'day': none if key else content | selectattr('family', '==', 'time') | first | default(none),
        'feed': settings.get('feed'),
        'is_snapshot': is_snapshot,
        'file_date': assay.file_date_shape(at, settings.get('file_date', true)),
        'on_duplicate': settings.get('on_duplicate', 'latest'),
        'on_resend': 'add' if is_snapshot else settings.get('on_resend', 'hold'),
        'on_overlap': none if key else settings.get('on_overlap', 'hold'),
        'max_rejected': settings.get('max_rejected', '0.5'),
        'max_removed': settings.get('max_removed', '0.5'),
    }) -%}
{% endmacro %}


{#- A `regex` that finds each date in a path, even where two overlap, and the `parts` that its groups hold. None if dates are off. -#}
{% macro file_date_shape(at, setting) %}
    {%- if setting is false -%}
        {%- do return(none) -%}
    {%- elif setting is true -%}
        {%- set date = '((?:19|20)[0-9]{2})([-_/]?)(0[1-9]|1[0-2])\\2(0[1-9]|[12][0-9]|3[01])' -%}
        {%- set time = '(?:[-_./ Tt]?([01][0-9]|2[0-3])([-_.:h]?)([0-5][0-9])(?:\\6([0-5][0-9]))?(?:[-_\\s]?([ap])m(?![a-z]))?)?' -%}
        {%- set shape = {'pattern': date ~ time, 'parts': ['year', '', 'month', 'day', 'hour', '', 'minute', 'second', 'half']} -%}
    {%- else -%}
        {%- set shape = assay.format_shape(at, assay.checked_value(at, 'file_date', setting, 'text')) -%}
        {%- if shape.codes | reject('in', 'YymbBdHMSaA') | first or 'year' not in shape.parts or 'month' not in shape.parts -%}
            {%- do assay.refuse(at[0], at[1], '`file_date` is ' ~ assay.literal(setting) ~ ', and must be false, or a pattern with a year'
                ~ " and a month, such as '%d-%m-%Y'. Its codes are: %Y %y %m %b %B %d %H %M %S.") -%}
        {%- endif -%}
    {%- endif -%}
    {%- set pattern = shape.pattern.removeprefix('(?i)\\A').removesuffix('\\z') -%}
    {%- do return({'regex': '(?i)(?=(?:(?<![0-9])|(?![0-9]))' ~ pattern ~ '(?:(?<![0-9])|(?![0-9])))', 'parts': shape.parts}) -%}
{% endmacro %}


{% macro file_value_kinds() %}
    {%- do return(dict(assay.value_setting_kinds(), date_format='texts', currency='text')) -%}
{% endmacro %}


{% macro for_files_kinds() %}
    {%- do return(dict(
        dict({'matching': 'text', 'since': 'moment'}, **assay.file_value_kinds()), find_totals='flag', columns='mapping', **assay.layout_setting_kinds()
    )) -%}
{% endmacro %}


{#- Each item of `for_files`, with the `regex` of its paths and its `since`. -#}
{% macro described_for_files(at, silver, settings) %}
    {%- set at, items = (at[0], '`for_files` of ' ~ silver.name), [] -%}
    {%- for given in settings.get('for_files', []) -%}
        {%- set item = assay.checked_settings(at, given, assay.for_files_kinds(), {'unmarked': 'Put it under `columns`, for one column.'}) -%}
        {%- if not item | select('in', ['matching', 'since']) | first or not item | reject('in', ['matching', 'since']) | first -%}
            {%- do assay.refuse(at[0], at[1], "an item has `matching` or `since`, and a setting: {matching: 'us_*', date_order: mdy}.") -%}
        {%- endif -%}
        {%- set columns = {} -%}
        {%- do assay.check_keys(at, item.get('columns', {}), silver.columns) -%}
        {%- for name, own in item.get('columns', {}).items() -%}
            {%- do columns.update({name: assay.checked_settings(at, own, dict(assay.file_value_kinds(), unmarked='text'))}) -%}
        {%- endfor -%}
        {%- do items.append(dict(
            item, position=loop.index0, columns=columns, regex=assay.glob_regex(item.get('matching', '*')), since=item.get('since', ''),
        )) -%}
        {#- A slip shows now, and not when the first such file comes. -#}
        {%- do assay.described_columns(at[0], silver, settings, for_files=items[-1:]) -%}
    {%- endfor -%}
    {%- do return(items) -%}
{% endmacro %}


{#- It matches a whole path, or its end after a slash, in any letter case. -#}
{% macro glob_regex(glob) %}
    {%- set pieces = [] -%}
    {%- for token in modules.re.findall('(?s)\\[!?[^]]+\\]|.', glob) -%}
        {%- do pieces.append({'*': '.*', '?': '.'}.get(token, modules.re.escape(token)) if token | length == 1
            else modules.re.sub('^\\[!', '[^', token.replace('\\', '\\\\'))) -%}
    {%- endfor -%}
    {%- do return('(?is)(?:.*/)?' ~ pieces | join) -%}
{% endmacro %}
