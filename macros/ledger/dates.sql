{#- The order of deliveries: by the file's own date, and then by landing. -#}

{#-
    Gives each delivery:

    file_date  the date in its path, with its time if it has one
    turn       a number that is higher for a later file
    landing    the first delivery that landed together with it
    is_late    whether a file with a later date had landed in an earlier landing
-#}
{% macro date_files(dataset, deliveries) %}
    {%- set epoch = modules.datetime.datetime(1900, 1, 1) -%}
    {#- The latest moment so far, on each day and of `all`. -#}
    {%- set latest, paths = {'all': 0, 'before': 0}, {} -%}
    {%- for delivery in deliveries -%}
        {%- set is_first = loop.first or loop.previtem.landed_at != delivery.landed_at -%}
        {%- do latest.update(before=latest.all) if is_first -%}
        {%- set own = assay.date_in_path(dataset.file_date, delivery) if dataset.file_date else none -%}
        {%- set seconds = (modules.datetime.datetime.fromisoformat(own) - epoch).total_seconds() | int if own else latest.all -%}
        {#- A file with no date, or no time, comes after those that it cannot be told from. -#}
        {%- set moment = latest.get(own, seconds) -%}
        {%- do latest.update({'all': [latest.all, moment] | max, own[:10]: [latest.get(own[:10], 0), moment] | max}) if own -%}
        {%- do delivery.update(
            file_date=own, turn=moment * 1000000 + delivery.sequence, landing=delivery.sequence if is_first else loop.previtem.landing,
            is_late=moment < latest.before and paths.get(delivery.source_file) is none,
        ) -%}
        {%- do paths.update({delivery.source_file: true}) -%}
    {%- endfor -%}
{% endmacro %}


{#-
    Gives the dated files, from this landing on, `outdates`: the files with no date that they come after, and may be older than.
    That is in doubt when every date of their landing is over a week before such a file was saved.
-#}
{% macro note_backfills(dataset, deliveries, landing) %}
    {%- set week_later = modules.datetime.timedelta(7 + (1 if 'day' in dataset.file_date.parts else 31)) -%}
    {%- set deliveries = deliveries | rejectattr('mends') | list -%}
    {%- set undated = deliveries | rejectattr('file_date') | selectattr('modified_at') | list -%}
    {%- for _, dated in (deliveries | selectattr('landing', '>=', landing) | selectattr('file_date') | groupby('landing') if undated else []) -%}
        {%- set newest = modules.datetime.datetime.fromisoformat(dated | map(attribute='file_date') | max) -%}
        {%- set saved_later = undated | selectattr('modified_at', '>', (newest + week_later) | string) | list -%}
        {%- for delivery in dated if saved_later -%}
            {%- do delivery.update(outdates=saved_later | selectattr('turn', '<', delivery.turn - delivery.sequence) | map(attribute='sequence') | list) -%}
        {%- endfor -%}
    {%- endfor -%}
{% endmacro %}


{#- The last date in the path that is on the calendar, and at most a day after the landing. -#}
{% macro date_in_path(shape, delivery) %}
    {%- set limit = (modules.datetime.datetime.fromisoformat(delivery.landed_at) + modules.datetime.timedelta(1)) | string -%}
    {%- for groups in modules.re.findall(shape.regex, delivery.source_file) | reverse -%}
        {%- set part = dict(zip(shape.parts, groups)) -%}
        {%- set year = part.year if part.year | length == 4 else ('20' if part.year < '69' else '19') ~ part.year -%}
        {%- set month = part.month | int(base=10) or 'janfebmaraprmayjunjulaugsepoctnovdec'.index(part.month[:3] | lower) // 3 + 1 -%}
        {%- set first = modules.datetime.date(year | int, month, 1) -%}
        {%- set date = first + modules.datetime.timedelta(part.get('day', '1') | int(base=10) - 1) -%}
        {%- set hour = part.hour | int(base=10) % 12 + 12 * (part.half in 'pP') if part.half and '01' <= part.hour <= '12' else part.hour -%}
        {%- set text = date ~ (' {:0>2}:{:0>2}:{:0>2}'.format(hour, part.get('minute', ''), part.get('second', '')) if part.hour else '') -%}
        {%- if date.month == month and '1900' <= text <= limit -%}
            {%- do return(text) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- do return(none) -%}
{% endmacro %}


{#- True if the files' dates or names say which is newer, for any two of them. -#}
{% macro are_ordered(deliveries) %}
    {%- set dates = deliveries | map(attribute='file_date') | list -%}
    {%- if none not in dates and set(dates | map('truncate', dates | map('length') | min, true, '', 0)) | length == dates | length -%}
        {%- do return(true) -%}
    {%- endif -%}
    {%- set names, varying = [], [] -%}
    {%- for delivery in deliveries -%}
        {%- do names.append(modules.re.split('([0-9]+)', delivery.source_file)) -%}
    {%- endfor -%}
    {%- for pieces in zip(*names) -%}
        {%- do varying.append(loop.index is even) if set(pieces) | length > 1 -%}
    {%- endfor -%}
    {%- do return(varying == [true] and set(names | map('length')) | length == 1) -%}
{% endmacro %}


{#-
    By delivery from `first` on, each `earlier` file that disagrees with it on a key, where their order is in doubt,
    with the `latest` file that had the key when it landed.
-#}
{% macro rival_files(dataset, deliveries, first, is_current) %}
    {%- if not (dataset.key and dataset.file_date and dataset.on_duplicate == 'latest') or dataset.is_snapshot -%}
        {%- do return({}) -%}
    {%- endif -%}
    {%- set numbers, later = [], [] -%}
    {%- for _, uploads in deliveries | selectattr('is_upload_time') | groupby('landing')
        if uploads[-1].sequence >= first and uploads | length > 1 and not assay.are_ordered(uploads) -%}
        {%- do numbers.extend(uploads | map(attribute='sequence')) -%}
    {%- endfor -%}
    {%- for delivery in deliveries | selectattr('outdates') if delivery.sequence >= first -%}
        {%- do numbers.extend([delivery.sequence] + delivery.outdates) -%}
        {%- do later.extend(deliveries | selectattr('sequence', '<', delivery.sequence) | selectattr('turn', '>', delivery.turn) | map(attribute='sequence')) -%}
    {%- endfor -%}
    {%- set members = deliveries | selectattr('sequence', 'in', set(numbers + later)) | list -%}
    {%- if not members -%}
        {%- do return({}) -%}
    {%- endif -%}
    {%- set sql -%}
with

turns (_delivered, _turn) as (values {{ zip(members | map(attribute='sequence'), members | map(attribute='turn')) | join(', ') }}),

versions as (

    select distinct
        _delivery,
        _turn,
        {{ assay.hash_of((dataset.key + dataset.order_by) | map(attribute='sql') | unique | list) }} as version,
        {{ assay.content_hash(dataset) }} as content
    from {{ dataset.verdicts }} as verdicts
    inner join turns on turns._delivered = verdicts._delivery
    where _is_valid and {{ is_current }} and {{ assay.among('_delivery', members | map(attribute='sequence')) }}

),

in_doubt as (

    select *
    from (select *, max(_turn) over (partition by version order by _delivery) as latest from versions) as with_latest
    where {{ assay.among('_delivery', set(numbers)) }}

)

select distinct later._delivery as delivery, earlier._delivery as earlier, later.latest
from in_doubt as later
inner join in_doubt as earlier on earlier.version = later.version and earlier._delivery < later._delivery
where earlier.content <> later.content
order by 1, 2, 3
    {%- endset -%}
    {%- set by_sequence, found = dict(zip(members | map(attribute='sequence'), members)), {} -%}
    {%- for pair in assay.fetch(sql, 'find files that disagree on a key') -%}
        {%- do found.setdefault(pair.delivery, []).append({'earlier': by_sequence[pair.earlier], 'latest': by_sequence[pair.latest % 1000000]}) -%}
    {%- endfor -%}
    {%- do return(found) -%}
{% endmacro %}


{#- Of those pairs, the earlier files whose order matters. It does not for a key that a later file wins. -#}
{% macro open_rivals(delivery, pairs) %}
    {%- set rivals = [] -%}
    {%- for pair in pairs if not (pair.latest.status == 'published' and pair.latest.precedence > delivery.turn) -%}
        {%- do rivals.append(pair.earlier) -%}
    {%- endfor -%}
    {%- do return(rivals) -%}
{% endmacro %}


{#- Uploads run side by side, so the one that ended later need not be the newer. Nor need an old file that comes after one with no date. -#}
{% macro order_hold(delivery, rivals) %}
    {%- set moment = modules.datetime.datetime.fromisoformat -%}
    {%- for rival in rivals if rival.status == 'published' and rival.sequence in delivery.get('outdates', []) -%}
        {%- do return({'code': 'backfill', 'other': assay.named(rival), 'other_id': rival.delivery_id}) -%}
    {%- endfor -%}
    {%- for rival in rivals
        if delivery.is_upload_time and rival.is_upload_time and rival.status == 'published' and rival.landing == delivery.landing
        and not (delivery.archive and delivery.archive == rival.archive)
        and (moment(delivery.modified_at) - moment(rival.modified_at)).total_seconds() | abs <= 60 and not assay.are_ordered([rival, delivery]) -%}
        {%- do return({'code': 'unordered', 'other': assay.named(rival), 'other_id': rival.delivery_id}) -%}
    {%- endfor -%}
    {%- do return(none) -%}
{% endmacro %}
