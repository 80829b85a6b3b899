{#-
    Every Bronze record, cast and judged. This is the compiled SQL of `verdicts_<dataset>`.
    `pending` narrows it to some deliveries, whose rows are stored as part of `batch`.

    A row's faults are lines of `column number|rule|complaint`: one short text is far cheaper to
    build for every row than arrays, which only the few faulty rows get.
-#}
{% macro checked_rows(dataset, pending=none, batch=0) -%}
    {%- set sql = assay.dialect() -%}
    {%- set groups = assay.spelling_groups(dataset.columns) -%}
    {%- set outcomes = {} -%}
    {%- for group in groups -%}
        {%- set array = '_spellings_' ~ loop.index -%}
        {%- for column in group -%}
            {%- do outcomes.update({column.name: array ~ '[' ~ loop.index ~ ']'}) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- set unmarked = dataset.columns | selectattr('family', '==', 'number') | rejectattr('decimal_mark') | list -%}
with bronze as {{ sql.inlined }}(

    {{ assay.bronze_text(dataset, pending) | indent(4) }}

),
{% if unmarked %}
-- 1,234 and 1.234 are in doubt in a semicolon-separated file, or beside a decimal comma.
commas as (

    select
        {%- for column in unmarked %}
        bool_or({{ assay.has_decimal_comma(assay.raw(column)) }}) as _comma_{{ column.number }},
        {%- endfor %}
        _delivery_id
    from bronze
    group by _delivery_id

),
{% endif %}
deliveries as (

    select
        {%- for column in unmarked %}
        if(separator = ';' or _comma_{{ column.number }}, '?', '.') as _mark_{{ column.number }},
        {%- endfor %}
        sequence as _delivery,
        delivery_id as _id
    from {{ dataset.manifests }} as manifests
    {%- if unmarked %}
    left join commas on commas._delivery_id = manifests.delivery_id
    {%- endif %}
    where state = 'landed'

),

-- Most values have their plainest spelling, which is safe to cast.
plain as {{ sql.inlined }}(

    select
        {%- for column in dataset.columns if column.family != 'text' %}
        {{ assay.read_plain(column) }} as _plain_{{ column.number }},
        {%- endfor %}
        bronze.*,
        deliveries.*
    from bronze
    inner join deliveries on deliveries._id = bronze._delivery_id

),

-- Any other is rewritten, step by step, as its plainest spelling, as NULL or as a problem.
respelled as {{ sql.inlined }}(

    select
        {%- for group in groups %}
        {{ assay.read_other_spellings(group) | indent(8) }} as _spellings_{{ loop.index }},
        {%- endfor %}
        *
    from plain

),

typed as {{ sql.inlined }}(

    select
        {%- for column in dataset.columns %}
        {{ assay.read_text(column) if column.family == 'text'
            else 'coalesce(_plain_' ~ column.number ~ ', try_cast(' ~ outcomes[column.name] ~ ' as ' ~ column.type ~ '))'
        }} as {{ column.sql }},
        {%- endfor %}
        *
    from respelled

),
{% for rule in dataset.rules if rule.unique %}
{{ assay.repeated_values(rule) }},
{% endfor %}
{{ assay.judged_rows(dataset, outcomes) }}

select
    _delivery,
    cast({{ batch }} as bigint) as _batch,
    _source_row,
    _faults is null as _is_valid,
    {%- for column in dataset.columns %}
    {{ assay.stored(column.sql, column.type) }}{{ ' as ' ~ column.sql if column.type in sql.stored_types }},
    {%- endfor %}
    split(_warning_lines, chr(10)) as _warnings,
    {{ sql.transform }}(_faults, {{ sql['lambda'].format('fault') }} split_part(fault, '|', 2)) as _failure_reasons,
    {{ assay.failure_reason(dataset) | indent(4) }} as _failure_reason,
    _raw
from explained
{%- endmacro %}


{#- The declared columns as text. One that no pending delivery has, or from before its `since`, is NULL. -#}
{% macro bronze_text(dataset, pending) -%}
    {%- set present = ((pending or []) | map(attribute='columns') | unique | join(',')).split(',') -%}
select
    {%- for column in dataset.columns %}
    {#- A file from `assay rejects` has an apostrophe before any text that a spreadsheet would run. #}
    {%- set text = column.sql if 'failure_reason' not in present else 'if(failure_reason is null, ' ~ column.sql ~ ', '
        ~ assay.replace_matches(column.sql, "^'('*(\\s*[-=+@]|[\\t\\r]))", '\\1') ~ ')' %}
    {% if pending is not none and column.name not in present -%}
        cast(null as varchar)
    {%- elif column.since -%}
        if(_landed_at >= timestamp '{{ column.since }}', {{ text }}, null)
    {%- else -%}
        {{ text }}
    {%- endif %} as {{ assay.raw(column) }},
    {%- endfor %}
    _delivery_id,
    _source_file,
    _source_row,
    _landed_at,
    _parse_error,
    _raw_record as _record
from {{ dataset.bronze if pending is none else assay.bronze_rows(dataset, pending) }} as records
{%- endmacro %}


{% macro repeated_values(rule) -%}
    {%- set scope = assay.rule_scope(rule) -%}
{{ rule.repeats[1:] }} as (

    select
        {%- for column in rule.unique %}
        {{ column }} as {{ rule.repeats }}_{{ loop.index }},
        {%- endfor %}
        _delivery as {{ rule.repeats }}
    from typed
    {%- if scope %}
    where {{ scope }}
    {%- endif %}
    group by _delivery, {{ rule.unique | join(', ') }}
    having count(*) > 1

)
{%- endmacro %}
