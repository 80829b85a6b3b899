{#-
    Files from `assay rejects` that have come back. Each row of theirs names the row that it mends, which is then resolved.
    With no key, that name is all that keeps a row from being counted twice.
-#}

{#- Stages every mend anew, if one of the `restated` deliveries bears on any. Returns whether one does. -#}
{% macro stage_mends(dataset, plan, changes, restated) %}
    {%- set fixes = plan.deliveries | selectattr('mends') | list -%}
    {%- set named = set(fixes | map(attribute='mends') | sum(start=[])) -%}
    {%- set paths = set(plan.deliveries | selectattr('sequence', 'in', named) | map(attribute='source_file')) -%}
    {%- set related = [] -%}
    {%- for delivery in plan.deliveries if fixes and (delivery.mends or delivery.sequence in named or dataset.on_overlap == 'skip'
        or dataset.on_resend != 'add' and delivery.source_file in paths) -%}
        {%- do related.append(delivery) -%}
    {%- endfor -%}
    {%- if not related | selectattr('sequence', 'in', set(restated)) | first -%}
        {%- do return(false) -%}
    {%- endif -%}
    {%- set fixes = fixes | selectattr('status', '==', 'published') | list -%}
    {%- do assay.stage('match mended rows', changes, ['kind', 'delivery', 'source_row', 'key_outcome'], assay.mends_query(dataset, plan, fixes, related)) if fixes -%}
    {%- do return(true) -%}
{% endmacro %}


{% macro mends_query(dataset, plan, fixes, related) -%}
    {%- set is_related = assay.is_current(dataset, plan) ~ ' and ' ~ assay.among('_delivery', related | map(attribute='sequence')) -%}
    {%- set is_shown = assay.among('of_delivery', related | selectattr('status', 'in', ['published', 'held']) | map(attribute='sequence')) -%}
    {%- set text = assay.hash_of(dataset.file_columns | map(attribute='sql') | list + ['_raw_record']) -%}
with

{{ assay.version_lines(dataset, related) }},

named as (

    select
        cast(substr(_delivery_id, -6) as integer) as fix,
        _source_row as fix_row,
        try_cast(substr(split_part(assay_row, ':', 1), -6) as integer) as of_delivery,
        try_cast(split_part(assay_row, ':', 2) as bigint) as of_row
    from {{ assay.bronze_rows(dataset, fixes) }} as records
    where {{ assay.matches('assay_row', '^' ~ dataset.name ~ '-[0-9]{6}:[0-9]{1,10}$') }}

),

-- One bad row may stand in each version of its file{{ ', and in files that overlap' if dataset.on_overlap == 'skip' }}. The first is its origin.
origins as (

    select of_delivery, of_row, min(of_delivery * 10000000000 + of_row) over (partition by line, text, copy) as origin
    from (
        select
            _delivery as of_delivery,
            _source_row as of_row,
            {{ 0 if dataset.on_overlap == 'skip' else 'coalesce(_line, _delivery)' }} as line,
            {{ text }} as text,
            row_number() over (partition by _delivery, {{ text }} order by _source_row) as copy
        from {{ dataset.rejections }}
        left join lines on _version = _delivery
        where failure_reasons is not null and {{ is_related }}
    ) as invalid

),

mends as (

    select fix, fix_row, of_delivery, of_row, coalesce(origin, of_delivery * 10000000000 + of_row) as origin
    from named
    left join origins using (of_delivery, of_row)
    where of_delivery < fix

),

targets as (

    select of_delivery, of_row, origin from mends
    union
    select of_delivery, of_row, origin from origins where origin in (select origin from mends)

)
{%- if dataset.key %}
{%- set key, resends = dataset.key | map(attribute='sql') | join(', '), assay.resends_of_mended(dataset, related) %}

select 'mend' as kind, delivery, source_row, max(key_outcome) as key_outcome
from (
    select of_delivery as delivery, of_row as source_row, cast(null as varchar) as key_outcome from targets
    {%- if resends %}
    union all
    -- A resend keeps its file's place, so its own correction would lose to the mend.
    select _delivery, _source_row, 'duplicate'
    from (select fix as _delivery, fix_row as _source_row, of_delivery as _mended from mends) as mends
    inner join (select * from {{ dataset.verdicts }} where _is_valid and {{ is_related }}) as verdicts using (_delivery, _source_row)
    inner join (values {{ resends | join(', ') }}) as resends (_mended, _resend) using (_mended)
    inner join (
        select _delivery as _resend, {{ key }}
        from {{ dataset.verdicts }}
        where {{ is_related }} and {{ assay.among('_delivery', resends | map('last') | unique) }}
        group by _delivery, {{ key }}
        having count(*) = 1 and bool_and(_is_valid)
    ) as corrected using (_resend, {{ key }})
    where _resend > _delivery
    {%- endif %}
) as marked
group by delivery, source_row
{%- else %},

-- A row and its mends are versions of one row. The last valid one counts, for as long as the row's own file does.
versions as (

    select of_delivery as delivery, of_row as source_row, origin, {{ is_shown }} as is_standing, true as is_target from targets
    union all
    select fix, fix_row, origin, false, false from mends

),

ranked as (

    select
        versions.*,
        _is_valid and (
            not bool_or(is_standing) over (partition by origin)
            or not (is_target and not bool_or(_is_valid and not is_target) over (partition by origin))
            and row_number() over (partition by origin order by _is_valid and not is_target desc, delivery desc, source_row desc) > 1
        ) as is_duplicate
    from versions
    inner join (select _delivery, _source_row, _is_valid from {{ dataset.verdicts }} where {{ is_related }}) as verdicts
        on _delivery = delivery and _source_row = source_row

)

select 'mend' as kind, delivery, source_row, max(if(is_duplicate, 'duplicate', null)) as key_outcome
from ranked
where is_target or is_duplicate
group by delivery, source_row
{%- endif %}
{%- endmacro %}


{#- Pairs of a delivery and the published resend of a file that its rows first came in. -#}
{% macro resends_of_mended(dataset, deliveries) %}
    {%- set published = deliveries | selectattr('status', '==', 'published') | list if dataset.on_resend != 'add' else [] -%}
    {%- set paths, pairs = {}, [] -%}
    {%- for delivery in deliveries -%}
        {%- set own = [] if delivery.mends else [delivery.source_file] -%}
        {%- for mended in delivery.mends -%}
            {%- do own.extend(paths.get(mended, []) | reject('in', own) | list) -%}
        {%- endfor -%}
        {%- do paths.update({delivery.sequence: own}) -%}
        {%- for resend in published if resend.source_file in own and resend.sequence > delivery.sequence -%}
            {%- do pairs.append((delivery.sequence, resend.sequence)) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return(pairs) -%}
{% endmacro %}
