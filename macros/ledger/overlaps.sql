{#- With no key, only its rows can show that part of a file has been sent before. Rows are compared as a multiset. -#}

{#- Those of `deliveries` whose days meet the span of `others`. A file with no day meets them all. -#}
{% macro near(deliveries, others) %}
    {%- set first, last = others | map(attribute='first_day') | select | min, others | map(attribute='last_day') | select | max -%}
    {%- do return(deliveries | selectattr('first_day') | selectattr('first_day', '<=', last) | selectattr('last_day', '>=', first) | list if first else []) -%}
{% endmacro %}


{#- By delivery from `first` on, what it shares with earlier ones, if that may be enough to hold it. -#}
{% macro overlaps(dataset, deliveries, first, is_current) %}
    {%- set later = deliveries | selectattr('sequence', '>=', first) | list -%}
    {%- do return(assay.shared_with_earlier(
        dataset, assay.near(deliveries, later), first, is_current, assay.content_hash(dataset), dataset.day, 0.5,
    ) if dataset.on_overlap == 'hold' else {}) -%}
{% endmacro %}


{% macro repeated_values(dataset, deliveries, first, is_current) %}
    {%- do return(assay.shared_with_earlier(dataset, deliveries, first, is_current, dataset.likely_key.sql, none, 0) if dataset.likely_key else {}) -%}
{% endmacro %}


{#-
    By delivery, findings of two kinds, each with its `size` and the earlier deliveries that are its `holders`:

    one holder   it has over `share` of the rows; or with a `day`, in the span that both cover, one file has all the other's
    `copies`     with a `day`: so many rows come that often in this file, and as often as `holders` says in each of those
-#}
{% macro shared_with_earlier(dataset, deliveries, first, is_current, content, day, share) %}
    {%- set later = deliveries | selectattr('sequence', '>=', first) | list -%}
    {%- set groups = deliveries | map(attribute='sequence' if dataset.on_resend == 'add' else 'source_file') -%}
    {%- if not later or groups | unique(case_sensitive=true) | list | length < 2 -%}
        {%- do return({}) -%}
    {%- endif -%}
    {%- set sql = assay.dialect() -%}
    {%- set query -%}
with

{{ assay.version_lines(dataset, deliveries) }},

contents as {{ sql.inlined }}(

    select _delivery, {{ day.sql if day else 0 }} as day, {{ content }} as content
    from {{ dataset.verdicts }}
    where _is_valid and {{ is_current }} and {{ assay.among('_delivery', deliveries | map(attribute='sequence')) }}

),

counted as (

    select _delivery, coalesce(_line, _delivery) as line, day, content, count(*) as copies
    from contents
    left join lines on _version = _delivery
    where {{ sql.one_of_few.format('content in (' ~ (
        'select content from contents where _delivery >= ' ~ first if assay.is_small_part(later, deliveries) else sql.repeated.format('content', 'contents')
    ) ~ ')') }}
    group by 1, 2, 3, 4

),

-- The rows that are in more than one file, other than versions of each other.
shared as (

    select *, sum(copies) over (partition by content order by _delivery) - copies as earlier_copies
    from (select *, min(line) over (partition by content) < max(line) over (partition by content) as is_shared from counted) as marked
    where is_shared

),

days as (

    select _delivery, day, count(*) as size from contents where _delivery in (select _delivery from shared) group by 1, 2

),

files as (select _delivery, sum(size) as size, min(day) as first_day, max(day) as last_day from days group by 1),

-- Only these could be over the limit, so only these are compared with each earlier file.
suspects as (

    select shared._delivery, files.size
    from shared
    inner join files on files._delivery = shared._delivery
    where shared._delivery >= {{ first }}
    group by 1, 2
    having sum(least(copies, earlier_copies)) > {{ share }} * files.size

),

matches as (

    select later._delivery as delivery, suspects.size, later.content, later.copies, earlier._delivery as holder, earlier.copies as held
    from shared as later
    inner join suspects on suspects._delivery = later._delivery
    inner join shared as earlier on earlier.content = later.content and earlier._delivery < later._delivery and earlier.line <> later.line

)
{%- if day %},

-- A day, or a time, at which every row of a file is in some other file.
covered as (

    select days._delivery, days.day
    from days
    inner join shared on shared._delivery = days._delivery and shared.day = days.day
    group by 1, 2, days.size
    having sum(copies) = days.size

),

pairs as (

    select part._delivery as part, whole._delivery as whole, sum(least(part.copies, whole.copies)) as size
    from shared as part
    inner join covered on covered._delivery = part._delivery and covered.day = part.day
    inner join shared as whole on whole.content = part.content and whole.line <> part.line
    where greatest(part._delivery, whole._delivery) >= {{ first }}
    group by 1, 2

)

select delivery, holders, copies, count(*) as size
from (
    select delivery, copies, {{ sql.join.format("array_agg(cast(holder as varchar) || 'x' || cast(held as varchar) order by holder)", "' '") }} as holders
    from matches
    group by delivery, content, copies
) as by_content
group by 1, 2, 3

union all

select greatest(part, whole), cast(least(part, whole) as varchar) || 'x1', 0, pairs.size
from pairs
inner join files on files._delivery = whole
inner join days on days._delivery = part and cast(days.day as date) between cast(first_day as date) and cast(last_day as date)
group by part, whole, pairs.size
-- An export may start or end in the middle of a day. One row alone may be chance.
having pairs.size = sum(days.size) or pairs.size > 1 and pairs.size = sum(if(days.day between first_day and last_day, days.size, 0))
{%- else %}

select delivery, cast(holder as varchar) || 'x1' as holders, 0 as copies, sum(least(copies, held)) as size
from matches
group by delivery, holder, size
having sum(least(copies, held)) > {{ share }} * matches.size
{%- endif %}
order by 1, 4 desc, 2, 3
    {%- endset -%}
    {%- set by_sequence, found = dict(zip(deliveries | map(attribute='sequence'), deliveries)), {} -%}
    {%- for row in assay.fetch(query, 'find rows that were sent before') -%}
        {%- set holders = [] -%}
        {%- for number, held in modules.re.findall('([0-9]+)x([0-9]+)', row.holders) -%}
            {%- do holders.append({'delivery': by_sequence[number | int], 'copies': held | int}) -%}
        {%- endfor -%}
        {%- do found.setdefault(row.delivery, []).append({'holders': holders, 'copies': row.copies | int, 'size': row.size | int}) -%}
    {%- endfor -%}
    {%- do return(found) -%}
{% endmacro %}


{#- Mended rows are known by the rows that they name, and not by their values. -#}
{% macro overlap_hold(dataset, delivery, findings) %}
    {%- set valid, found = (delivery.rows_read - delivery.rows_invalid) | int, {'size': 0, 'files': []} -%}
    {%- set hold = {'code': 'overlap', 'rows': assay.counted(valid, 'valid row is', 'valid rows are')} -%}
    {%- set statuses = ['published'] if dataset.day else ['published', 'held'] -%}
    {%- set alone = [] -%}
    {%- for finding in findings if not delivery.mends -%}
        {%- set holders = finding.holders | selectattr('delivery.status', 'in', statuses) | list -%}
        {%- do alone.append(dict(hold, size=finding.size, other=assay.named(holders[0].delivery), other_id=holders[0].delivery.delivery_id))
            if holders and not finding.copies -%}
        {%- do found.update(size=found.size + finding.size * [finding.copies, holders | sum(attribute='copies')] | min) -%}
        {%- do found.files.extend(holders | map(attribute='delivery')) if finding.copies -%}
    {%- endfor -%}
    {%- set files = found.files | unique(attribute='sequence') | sort(attribute='sequence') -%}
    {%- do return(dict(
        hold, size=found.size, other_id=files[0].delivery_id,
        other=assay.named(files[0]) ~ (' and ' ~ assay.counted(files | length - 1, 'other file') if files[1:] else ''),
    ) if 2 * found.size > valid else alone | first | default(none)) -%}
{% endmacro %}


{% macro likely_key_hold(dataset, findings) %}
    {%- for finding in findings if finding.holders[0].delivery.status == 'published' -%}
        {%- do return({
            'code': 'likely_key', 'column': dataset.likely_key.name, 'rows': assay.counted(finding.size, 'row has', 'rows have'),
            'other': assay.named(finding.holders[0].delivery), 'other_id': finding.holders[0].delivery.delivery_id,
        }) -%}
    {%- endfor -%}
    {%- do return(none) -%}
{% endmacro %}


{#- For `on_overlap: skip`. Stages anew the duplicates of each delivery that a moved one may bear on, and returns those. -#}
{% macro skip_overlaps(dataset, plan, changes) %}
    {%- set moved = assay.moved_deliveries(plan) -%}
    {%- set published = plan.deliveries | selectattr('status', '==', 'published') | list -%}
    {%- set affected = assay.near(published, moved + moved | map(attribute='recorded') | select | list)
        | selectattr('sequence', '>=', moved[0].sequence) | rejectattr('mends') | list if moved else [] -%}
    {%- set compared = assay.near(published, affected) -%}
    {%- set columns = dataset.content | map(attribute='sql') | join(', ') -%}
    {%- set is_affected, sql = assay.among('_delivery', affected | map(attribute='sequence')), assay.dialect() -%}
    {%- set query -%}
with contents as {{ sql.inlined }}(

    select _delivery, _source_row, {{ columns }}, {{ assay.content_hash(dataset) }} as _content
    from {{ dataset.verdicts }}
    where _is_valid and {{ assay.is_current(dataset, plan) }} and {{ assay.among('_delivery', compared | map(attribute='sequence')) }}

),

-- A file's second copy of a row is a duplicate only if an earlier file had two.
numbered as (

    select *, row_number() over (partition by _delivery, {{ columns }} order by _source_row) as _copy
    from contents
    where _content is null or {{ sql.one_of_few.format('_content in (' ~ sql.repeated.format('_content', 'contents') ~ ')') }}

)

select 'key' as kind, _delivery as delivery, _source_row as source_row, 'duplicate' as key_outcome
from (select *, min(_delivery) over (partition by {{ columns }}, _copy) as _first from numbered) as compared
where _delivery > _first and {{ is_affected }}
    {%- endset -%}
    {%- do assay.stage('skip rows that were sent before', changes, ['kind', 'delivery', 'source_row', 'key_outcome'], query) if compared[1:] -%}
    {%- do return((moved + affected) | map(attribute='sequence') | unique | list) -%}
{% endmacro %}
