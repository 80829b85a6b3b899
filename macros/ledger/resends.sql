{#- What a resent file would lose of its earlier versions. -#}

{#- `resend_spans` of the files that are resent. A duplicate is no version of its path, so finding one among them asks again. -#}
{% macro known_spans(dataset, resends, comparisons) %}
    {%- if 'members' not in resends -%}
        {%- do resends.update(members=[]) -%}
        {%- for _, versions in resends.deliveries | groupby('source_file', case_sensitive=true)
            if versions | length > 1 and versions[-1].sequence >= resends.first -%}
            {%- do resends.members.extend(versions) -%}
        {%- endfor -%}
    {%- endif -%}
    {%- set id = 'spans without ' ~ resends.members | map(attribute='sequence') | select('in', resends.duplicates) | list if resends.duplicates else 'spans without []' -%}
    {%- if id not in comparisons -%}
        {%- set members = resends.members | rejectattr('sequence', 'in', resends.duplicates) | list -%}
        {%- do comparisons.update({id: assay.resend_spans(dataset, members, resends.is_current) if members else {}}) -%}
    {%- endif -%}
    {%- do return(comparisons[id]) -%}
{% endmacro %}


{#-
    By delivery, how many of its valid keys (or rows, with no key) are next seen in each later version.
    That is enough to work out any version's loss, whichever of the others turn out to stand.
-#}
{% macro resend_spans(dataset, members, is_current) %}
    {%- set key = dataset.key | map(attribute='sql') | list -%}
    {%- set content = assay.content_hash(dataset) -%}
    {%- set sql -%}
with

{{ assay.version_lines(dataset, members) }},

versions as (

    select *
    from {{ dataset.verdicts }} as verdicts
    inner join lines on lines._version = verdicts._delivery
    where _is_data and {{ is_current }} and {{ assay.among('_delivery', members | map(attribute='sequence')) }}

),

items as (

    {% if key -%}
    -- A key whose copies conflict would not be published either.
    select distinct _line, _delivery, {{ assay.hash_of(key) }} as item, 1 as copy, {{ assay.key_text(dataset) }} as example
    from versions
    {%- if dataset.on_duplicate == 'reject' %}
    group by _line, _delivery, {{ key | join(', ') }}
    having count(*) = 1 and bool_and(_is_valid)
    {%- else %}
    where _is_valid
    group by _line, _delivery, {{ (dataset.key + dataset.order_by) | map(attribute='sql') | join(', ') }}
    having min({{ content }}) = max({{ content }})
    {%- endif %}
    {%- else -%}
    select
        _line,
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
    select _delivery, example, lead(_delivery) over (partition by _line, item, copy order by _delivery) as next_seen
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
        'code': 'resend', 'file': delivery.source_file, 'lost': lost_count, 'other_id': example.version.delivery_id,
        'items': assay.counted(lost_count + kept_count, 'valid key' if dataset.key else 'valid row'),
        'example': ', such as {}{} of {}'.format('' if dataset.key else 'row ', example.example, example.version.delivery_id),
        'case': 'held' if example.version.status == 'held' else dataset.on_resend,
    }) -%}
{% endmacro %}
