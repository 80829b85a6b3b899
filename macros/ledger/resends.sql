{#- What a resent file would lose of its earlier versions. -#}

{#-
    By delivery, how many of its valid keys (or rows, with no key) are next seen in each later version.
    That is enough to work out any version's loss, whichever of the others turn out to stand.
-#}
{% macro resend_spans(dataset, deliveries, first, is_current) %}
    {%- set members = [] -%}
    {%- for path, versions in deliveries | groupby('source_file', case_sensitive=true)
        if dataset.on_resend != 'add' and versions | length > 1 and versions[-1].sequence >= first -%}
        {%- for version in versions -%}
            {%- do members.append((version.sequence, versions[0].sequence)) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- if not members -%}
        {%- do return({}) -%}
    {%- endif -%}

    {%- set key = dataset.key | map(attribute='sql') | list -%}
    {%- set content = assay.content_hash(dataset) -%}
    {%- set sql -%}
with members (_version, _path) as (

    values {{ members | join(', ') }}

),

versions as (

    select *
    from {{ dataset.verdicts }} as verdicts
    inner join members on members._version = verdicts._delivery
    where _is_data and {{ is_current }} and {{ assay.among('_delivery', members | map('first')) }}

),

items as (

    {% if key -%}
    -- A key whose copies conflict would not be published either.
    select distinct _path, _delivery, {{ assay.hash_of(key) }} as item, 1 as copy, {{ assay.key_text(dataset) }} as example
    from versions
    {%- if dataset.on_duplicate == 'reject' %}
    group by _path, _delivery, {{ key | join(', ') }}
    having count(*) = 1 and bool_and(_is_valid)
    {%- else %}
    where _is_valid
    group by _path, _delivery, {{ (dataset.key + dataset.order_by) | map(attribute='sql') | join(', ') }}
    having min({{ content }}) = max({{ content }})
    {%- endif %}
    {%- else -%}
    select
        _path,
        _delivery,
        {{ content }} as item,
        row_number() over (partition by _delivery, {{ content }} order by _source_row) as copy,
        _source_row as example
    from versions
    where _is_valid
    {%- endif %}

)

select _delivery as delivery, next_seen, count(*) as size, min(example) as example
from (
    select _delivery, example, lead(_delivery) over (partition by _path, item, copy order by _delivery) as next_seen
    from items
) as spans
group by _delivery, next_seen
order by 1, 4, 2
    {%- endset -%}
    {%- set spans = {} -%}
    {%- for span in assay.fetch(sql, 'compare the versions of resent files') -%}
        {%- do spans.setdefault(span.delivery, []).append(span) -%}
    {%- endfor -%}
    {%- do return(spans) -%}
{% endmacro %}


{#- Why this resend must wait, if it must. -#}
{% macro resend_hold(dataset, delivery, versions, spans) %}
    {#- Putting the published file back takes back whatever was sent since. -#}
    {%- if versions[0].status == 'published' and versions[0].sha256 == delivery.sha256 -%}
        {%- do return(none) -%}
    {%- endif -%}
    {%- set kept, lost = [], [] -%}
    {%- for version in versions -%}
        {#- An item seen again before this version is counted where it was last seen. -#}
        {%- for span in spans.get(version.sequence, []) if not span.next_seen or span.next_seen >= delivery.sequence -%}
            {%- do (kept if span.next_seen == delivery.sequence else lost).append(dict(span, version=version)) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- set kept_count = kept | map(attribute='size') | sum | int -%}
    {%- set lost_count = lost | map(attribute='size') | sum | int -%}
    {#- A file that was cut off in mid-row has one row that its whole self lacks. -#}
    {%- set cut = [delivery.completes] -%}
    {%- for version in versions | reverse if version.sequence == cut[-1] -%}
        {%- do cut.append(version.completes) -%}
    {%- endfor -%}
    {%- set mended = lost | selectattr('size', '==', 1) | map(attribute='version.sequence') | select('in', cut) | unique | list -%}
    {%- if lost_count - mended | length <= (kept_count if dataset.on_resend == 'replace' else 0) -%}
        {%- do return(none) -%}
    {%- endif -%}
    {%- set example = lost[0] -%}
    {%- do return({
        'code': 'resend', 'file': delivery.source_file, 'lost': lost_count,
        'items': assay.counted(lost_count + kept_count, 'valid key' if dataset.key else 'valid row'),
        'example': ', such as {}{} of {}'.format('' if dataset.key else 'row ', example.example, example.version.delivery_id),
        'case': 'held' if example.version.status == 'held' else dataset.on_resend,
    }) -%}
{% endmacro %}
