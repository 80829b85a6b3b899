{#-
    `feed: snapshot`. The published files, in their order, are a chain in which each is the whole table, apart from
    files of mended rows. The table `versions_<dataset>` has what the chain comes to, so a new file reads no old one:

    _current_in  for a row of silver, the run that made silver, which the ledger names
    _ended_by    for a row that a later file changed or removed, that file's `step` in the ledger
-#}

{#- How much of the chain the ledger already has: all of its own, or none of it. -#}
{% macro committed_length(plan, chain) %}
    {%- set committed = plan.deliveries | map(attribute='recorded') | select | selectattr('status', '==', 'published') | sort(attribute='precedence') -%}
    {%- set start = chain[:committed | length] -%}
    {%- do return(committed | length if committed | map(attribute='batch') | map('int') | list == start | map(attribute='batch') | list else 0) -%}
{% endmacro %}


{#- The CTEs up to `fates`, which has each valid row of the chain from where the ledger stops, and what became of it. -#}
{% macro chain_steps(dataset, plan, changes, chain) -%}
    {%- set known = assay.committed_length(plan, chain) -%}
    {%- set files, members = chain[known:], [] -%}
    {%- set whole = files | rejectattr('mends') | map(attribute='sequence') | list + [0] -%}
    {%- for file in [{'batch': 0, 'sequence': 0, 'mends': true}] + files -%}
        {%- set before = members[-1][3] if members else 0 -%}
        {%- set number = before if file.mends else before + 1 -%}
        {%- do members.append((file.batch, file.sequence, loop.index0, number, before, whole[number])) -%}
    {%- endfor -%}
    {%- set key, columns = dataset.key | map(attribute='sql') | join(', '), dataset.columns | map(attribute='sql') | join(', ') -%}
    {%- set in_spell = 'over (partition by ' ~ key ~ ', _spell order by _position)' -%}
-- Member 0 is silver as it stands. Whole snapshots are counted: up to a member, and before it.
members (_member_batch, _member, _position, _snapshots, _snapshots_before, _next_snapshot) as (

    values
        {{ members | join(',\n        ') }}

),

-- The rows that lose to, or conflict with, another of their own file.
lost (_lost_in, _lost_row) as (

    select delivery, source_row from {{ changes }} where kind = 'key' and key_outcome is not null
    {%- set stored = files | rejectattr('is_pending') | map(attribute='sequence') | list %}
    {%- if stored %}
    union all
    select delivery, source_row from {{ dataset.ledger }} where kind = 'key' and key_outcome is not null and {{ assay.among('delivery', stored) }}
    {%- endif %}

),

records as {{ assay.dialect().inlined }}(

    select _batch, _delivery, _source_row, {{ columns }}, _warnings, _is_valid and _lost_in is null as _is_good
    from {{ dataset.verdicts }}
    left join lost on _lost_in = _delivery and _lost_row = _source_row
    where {{ assay.among('_batch', files | map(attribute='batch')) }} and coalesce(_failure_reasons[1], '') <> 'row_is_data'
    {%- if known %}
    union all
    select 0, _delivery, _source_row, {{ columns }}, _warnings, true
    from {{ dataset.versions }}
    where _current_in = {{ plan.ledger.state.current_run | int }}
    {%- endif %}

),

-- A spell is a time for which a key is in every snapshot, whether its rows are valid or not.
spells as (

    select *, count_if(_is_back) over (partition by {{ key }} order by _position) as _spell
    from (
        select
            {{ key }}, _delivery, _source_row, _is_good, _member, _position, _next_snapshot,
            {{ assay.content_hash(dataset) }} as _content,
            coalesce(lag(_snapshots) over (partition by {{ key }} order by _position) < _snapshots_before, false) as _is_back
        from records
        inner join members on _member_batch = _batch
        where {{ key.replace(', ', ' is not null and ') }} is not null
    ) as linked

),

fates as (

    select
        _delivery,
        _source_row,
        _member,
        lag(_content) {{ in_spell }} is null as _is_added,
        lag(_content) {{ in_spell }} <> _content as _is_changed,
        lead(_content) {{ in_spell }} = _content as _is_repeated,
        lead(_member) {{ in_spell }} as _followed_by,
        _removed_by
    from (
        select *, first_value(_next_snapshot) over (partition by {{ key }}, _spell order by _position desc) as _removed_by from spells
    ) as ended
    where _is_good

)
{%- endmacro %}


{#- By delivery, what it does to silver at its place in the chain, and silver's `size` before it. -#}
{% macro chain_counts(dataset, plan, changes, chain) %}
    {%- set sql -%}
with

{{ assay.chain_steps(dataset, plan, changes, chain) }}

select
    if(is_start, _member, _removed_by) as delivery,
    count_if(is_start and _is_added) as added,
    count_if(is_start and _is_changed) as changed,
    count_if(not is_start) as removed,
    0 as unread
from fates
cross join (values (true), (false)) as ends (is_start)
where is_start or _followed_by is null and _removed_by > 0
group by 1

union all

select _delivery, 0, 0, 0, count(*) from records where {{ dataset.key | map(attribute='sql') | join(' is null or ') }} is null group by 1
    {%- endset -%}
    {%- set found = dict(assay.fetch(sql, 'compare the snapshots') | groupby('delivery')) -%}
    {%- set counts, silver = {}, {'size': 0} -%}
    {%- for sequence in [0] + chain[assay.committed_length(plan, chain):] | map(attribute='sequence') | list -%}
        {%- set own = {'size': silver.size} -%}
        {%- for name in ['added', 'changed', 'removed', 'unread'] -%}
            {%- do own.update({name: found.get(sequence, []) | map(attribute=name) | select | sum | int}) -%}
        {%- endfor -%}
        {%- do silver.update(size=silver.size + own.added - own.removed) -%}
        {%- do counts.update({sequence: own}) -%}
    {%- endfor -%}
    {%- do return(counts) -%}
{% endmacro %}


{#- Counts what this file does to silver as it then was, and says why it must wait, if it must. A late file does nothing. -#}
{% macro snapshot_hold(dataset, plan, changes, ordered, delivery, comparisons) %}
    {%- set position = (ordered | map(attribute='sequence') | list).index(delivery.sequence) -%}
    {%- set chain = ordered[:position] | selectattr('status', '==', 'published') | sort(attribute='turn') + [delivery] -%}
    {%- if (delivery.own_hold or delivery.rule_hold) and not delivery.decision or chain | selectattr('turn', '>', delivery.turn) | rejectattr('mends') | first -%}
        {%- do return(none) -%}
    {%- endif -%}
    {%- set chain = chain | sort(attribute='turn') -%}
    {%- set numbers, known = chain | map(attribute='sequence') | list, comparisons.setdefault('chain', {'numbers': []}) -%}
    {%- if known.numbers[:numbers | length] != numbers or delivery.sequence not in known.counts -%}
        {#- One query serves the files after it too, if they turn out to be published. -#}
        {%- set guess = chain | list -%}
        {%- for next in ordered[position + 1:] if next.state == 'landed' and not next.is_withdrawn and next.turn > guess[-1].turn
            and (next.decision or not (next.own_hold or next.rule_hold)) -%}
            {%- do guess.append(next) -%}
        {%- endfor -%}
        {#- The ledger's chain may have this very file in it. -#}
        {%- set base = plan if delivery.sequence not in guess[:assay.committed_length(plan, guess)] | map(attribute='sequence') else dict(plan, deliveries=[]) -%}
        {%- do known.update(numbers=guess | map(attribute='sequence') | list, counts=assay.chain_counts(dataset, base, changes, guess)) -%}
    {%- endif -%}
    {%- set own = known.counts[delivery.sequence] -%}
    {%- do delivery.update(rows_added=own.added, rows_changed=own.changed, rows_removed=own.removed) -%}
    {%- set rivals = chain[-2:-1] + (chain[:-1] | rejectattr('mends') | list)[-1:] -%}
    {%- do return(dataset.file_date and assay.order_hold(delivery, rivals | rejectattr('records', '==', delivery.records)) or (
        {'code': 'removes', 'removed': own.removed, 'rows': assay.counted(own.size, 'row'), 'limit': dataset.max_removed | float}
        if own.removed * 1000000000 > (dataset.max_removed | float * 1e9) | round | int * own.size
        else {'code': 'unread_keys', 'rows': assay.counted(own.removed, 'row'), 'unread': assay.counted(own.unread, 'row of it has', 'rows of it have')}
        if own.removed and own.unread else none
    )) -%}
{% endmacro %}


{#- Stores what the published chain comes to, if that has changed. Returns the run that made silver. -#}
{% macro store_versions(dataset, plan, changes) %}
    {%- set chain = plan.deliveries | selectattr('status', '==', 'published') | sort(attribute='turn') -%}
    {%- set known, newest = assay.committed_length(plan, chain), chain | rejectattr('mends') | map(attribute='turn') | max | default(0) -%}
    {%- if not plan.is_replay and known == chain | length == plan.ledger.recorded.values() | selectattr('status', '==', 'published') | list | length -%}
        {%- do return(plan.ledger.state.current_run | int) -%}
    {%- endif -%}
    {%- set sql -%}
with

{{ assay.chain_steps(dataset, plan, changes, chain) }}

select
    cast(if(coalesce(_followed_by, _removed_by) = 0, {{ plan.run }}, 0) as bigint) as _current_in,
    {{ assay.batch_of(plan.run, 0) }} + nullif(coalesce(_followed_by, _removed_by), 0) as _ended_by,
    _followed_by is null and _removed_by > 0 as _is_removed,
    _delivery, _source_row, {{ dataset.columns | map(attribute='sql') | join(', ') }}, _warnings
from records
inner join fates using (_delivery, _source_row)
where not coalesce(_is_repeated, false)
    {%- endset -%}
    {%- do assay.append('work out silver from the snapshots', dataset.versions, sql, partition_by='_current_in') -%}
    {%- set sizes = assay.fetch('select _delivery, count(*) as size from ' ~ dataset.versions ~ ' where _current_in = ' ~ plan.run ~ ' group by 1',
        "count each file's rows in silver") -%}
    {%- set sizes = dict(zip(sizes | map(attribute='_delivery'), sizes | map(attribute='size') | map('int'))) -%}
    {%- for delivery in plan.deliveries if delivery.status != 'published' -%}
        {%- do delivery.update(rows_current=none, is_superseded=none, step=none) -%}
    {%- endfor -%}
    {%- for delivery in chain -%}
        {%- do delivery.update(rows_current=sizes.get(delivery.sequence, 0), is_superseded=delivery.turn < newest) -%}
        {%- do delivery.update(step=assay.batch_of(plan.run, delivery.sequence)) if loop.index > known -%}
    {%- endfor -%}
    {%- do return(plan.run) -%}
{% endmacro %}
