{#-
    Comparing keys. Only rows that share a key are ranked, and only what is not the ordinary case is stored:

    key_outcome    duplicate: a copy or a superseded version; conflict: rejected for sharing its key
    valid_version  on a rejected row whose key has a valid one: later, which resolves it, or earlier;
                   last is earlier, on just one row of each such key
-#}

{#- The deliveries whose part in comparing rows is not what the ledger has. -#}
{% macro moved_deliveries(plan, with_mends=false) %}
    {%- set moved = [] -%}
    {%- for delivery in plan.deliveries -%}
        {%- set recorded = delivery.recorded or {} -%}
        {%- if [delivery.status, recorded.status] | select('in', ['published', 'held']) | first
            and (delivery.is_pending or delivery.status != recorded.status or delivery.precedence != recorded.precedence or with_mends and delivery.mends) -%}
            {%- do moved.append(delivery) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- do return(moved) -%}
{% endmacro %}


{#-
    Stages the keys' outcomes anew for the `moved` deliveries, and returns their numbers. Each snapshot is compared
    only within itself, before it has a status: snapshots.sql compares them with each other. `mends` is the table that has those.
-#}
{% macro compare_keys(dataset, plan, changes, moved, mends=none) %}
    {%- if moved -%}
        {%- do assay.stage('compare keys', changes, ['kind'] + assay.ledger_kinds().key | list,
            assay.key_changes(dataset, plan, moved, changes, mends), 'is_removal') -%}
        {%- do assay.store_conflicts(dataset, plan, changes) -%}
    {%- endif -%}
    {%- do return(moved | map(attribute='sequence') | list) -%}
{% endmacro %}


{% macro key_changes(dataset, plan, moved, changes, mends) -%}
    {%- set columns = dataset.key | map(attribute='sql') | list -%}
    {%- set key = (columns + ['_delivery'] * dataset.is_snapshot) | join(', ') -%}
    {%- set order_by, versions = [], [] -%}
    {%- for column in dataset.order_by -%}
        {#- An hour that comes twice is ordered by the real time since it first began. -#}
        {%- do order_by.extend([column.sql] if not column.is_compared else [
            "date_trunc('hour', {})".format(column.sql),
            "date_diff('millisecond', date_trunc('hour', {0}), {0}) * 1000 + coalesce({1}, 0)".format(column.sql, assay.lost(column)),
        ]) -%}
        {%- do versions.extend([column.sql] * (column not in dataset.key) + [assay.lost(column)] * column.is_compared) -%}
    {%- endfor -%}
    {%- set shown = moved if dataset.is_snapshot else plan.deliveries | selectattr('status', 'in', ['published', 'held']) | list -%}
    {%- set is_moved = assay.among('_delivery', moved | map(attribute='sequence')) -%}
    {%- set is_published = is_moved if dataset.is_snapshot else assay.among('_delivery', shown | selectattr('status', '==', 'published') | map(attribute='sequence')) -%}
    {%- set is_held = assay.among('_delivery', shown | selectattr('status', '==', 'held') | map(attribute='sequence')) -%}
    {%- set is_wanted = assay.dialect().one_of_few.format('_key in (select _key from wanted)') -%}
    {%- set is_small_part = assay.is_small_part(moved, shown) -%}
    {%- set carried = (['_delivery', assay.row_number() ~ ' as _source_row', '_is_valid'] + columns + versions) | join(', ') -%}
with keyed as {{ assay.dialect().inlined }}(

    select
        *,
        {{ assay.dialect().short_hash.format(assay.hash_of(columns + ['_delivery'] * dataset.is_snapshot)) }} as _key,
        {{ assay.is_current(dataset, plan) }} and ({{ is_published }} or ({{ is_held }} and not _is_valid)) as _is_shown
    from {{ dataset.verdicts }}
    where _is_data and {{ columns | join(' is not null and ') }} is not null{{ ' and ' ~ is_moved if dataset.is_snapshot }}
    {%- for bound in (assay.key_bounds(dataset, is_moved) if is_small_part else []) %}
        and {{ bound }}
    {%- endfor %}

),

-- The keys of moved deliveries count whether those are coming or going.
wanted as (

    {% if is_small_part -%}
    select distinct _key from keyed where {{ is_moved }}
    {%- else -%}
    {{ assay.dialect().repeated.format('_key', 'keyed where _is_shown or ' ~ is_moved) }}
    {%- endif %}

),

-- Rows that have not moved are read for their keys alone.
contested as (

    select {{ carried }}, {{ assay.content_hash(dataset) }} as _content
    from keyed
    where _is_shown and {{ is_moved }} and {{ is_wanted }}
    {%- if not dataset.is_snapshot and shown | length > moved | selectattr('status', 'in', ['published', 'held']) | list | length %}
    union all
    select {{ carried }}, null
    from keyed
    where _is_shown and not {{ is_moved }} and {{ is_wanted }}
    {%- endif %}

),

recalled as (

    select
        contested.*,
        {%- if plan.is_replay or dataset.is_snapshot %}
        coalesce(staged.precedence, 0) as _precedence,
        cast(null as varchar) as _old_outcome,
        cast(null as varchar) as _old_version
        {%- else %}
        coalesce(staged.precedence, recorded.precedence) as _precedence,
        old.key_outcome as _old_outcome,
        old.valid_version as _old_version
        {%- endif %}
    from contested
    left join {{ changes }} as staged
        on staged.kind = 'delivery' and not staged.is_removal and staged.delivery = contested._delivery
    {%- if not (plan.is_replay or dataset.is_snapshot) %}
    left join {{ dataset.ledger }} as recorded
        on recorded.kind = 'delivery' and recorded.delivery = contested._delivery
    left join {{ dataset.ledger }} as old
        on old.kind = 'key' and old.delivery = contested._delivery and old.source_row = contested._source_row
        and not {{ assay.among('old.delivery', moved | map(attribute='sequence')) }}
    {%- endif %}
    {%- if mends and shown | selectattr('mends') | first %}
    -- A mend gives way to a resend that corrects the same key.
    left join {{ mends }} as spent
        on spent.kind = 'mend' and spent.key_outcome is not null and spent.delivery = contested._delivery and spent.source_row = contested._source_row
    where spent.delivery is null
    {%- endif %}

),

compared as (

    select
        *,
        cast(_precedence as decimal(18, 0)) * 10000000000 + _source_row as _order,
        {%- if order_by %}
        row_number() over (
            partition by {{ key }} order by {{ order_by | join(' nulls first, ') }} nulls first, _precedence, _source_row
        ) as _seniority,
        {%- endif %}
        {%- if dataset.on_duplicate == 'reject' %}
        -- An invalid row in another delivery is not a rival, or it could never be corrected.
        _is_valid and (
            count_if(_is_valid) over (partition by {{ key }}) > 1
            or count(*) over (partition by {{ key }}, _delivery) > 1
        ) as _is_conflict
        {%- else %}
        {%- set copies = 'over (partition by ' ~ ([key, '_delivery', '_is_valid'] + order_by) | join(', ') ~ ')' %}
        _is_valid and coalesce(
            min(_content) {{ copies }} <> max(_content) {{ copies }},
            _old_outcome = 'conflict',
            false
        ) as _is_conflict
        {%- endif %}
    from recalled

),

ranked as (

    select
        *,
        row_number() over (
            partition by {{ key }}
            order by
                _is_valid and not _is_conflict desc,
                {%- for column in order_by %}
                {{ column }} desc nulls last,
                {%- endfor %}
                _precedence desc,
                _source_row
        ) as _rank,
        {%- set latest = 'max(if(_is_valid and not _is_conflict, {0}, null)) over (partition by ' ~ key ~ ') > {0}' %}
        case
            when _is_valid and not _is_conflict then null
            {%- if order_by %}
            when {{ order_by | join(' is not null and ') }} is not null then {{ latest.format('_seniority') }}
            {%- endif %}
            else {{ latest.format('_order') }}
        end as _is_resolved
    from compared

),

decided as (

    select
        _delivery,
        _source_row,
        _old_outcome,
        _old_version,
        case when _is_conflict then 'conflict' when _is_valid and _rank > 1 then 'duplicate' end as _outcome,
        case
            when _is_resolved then 'later'
            when not _is_resolved then if(_order = max(if(not _is_resolved, _order, null)) over (partition by {{ key }}), 'last', 'earlier')
        end as _version
    from ranked

)

select 'key' as kind, _delivery as delivery, _source_row as source_row, _outcome as key_outcome, _version as valid_version, is_removal
from decided
cross join (values (true), (false)) as steps (is_removal)
where (_outcome is distinct from _old_outcome or _version is distinct from _old_version)
    and if(steps.is_removal, coalesce(_old_outcome, _old_version), coalesce(_outcome, _version)) is not null
{%- endmacro %}


{#- The range of these rows' keys. Ids mostly rise with time, and then the engine can skip nearly all of history. -#}
{% macro key_bounds(dataset, rows) %}
    {%- set ends = [] -%}
    {%- for column in dataset.key -%}
        {%- do ends.append('cast(min({0}) as varchar) as low_{1}, cast(max({0}) as varchar) as high_{1}'.format(column.sql, column.number)) -%}
    {%- endfor -%}
    {%- set found = assay.fetch('select ' ~ ends | join(', ') ~ ' from ' ~ dataset.verdicts ~ ' where ' ~ rows, 'find the range of the new keys')[0] -%}
    {%- set bounds = [] -%}
    {%- for column in dataset.key -%}
        {%- for end, comparison in [(found['low_' ~ column.number], '>='), (found['high_' ~ column.number], '<=')]
            if end is string and end | length <= 200 -%}
            {%- do bounds.append('{} {} cast({} as {})'.format(column.sql, comparison, assay.literal(end), column.type)) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return(bounds) -%}
{% endmacro %}


{#- A row that is rejected only now, for its key, needs the text that a valid row does not keep. -#}
{% macro store_conflicts(dataset, plan, changes) %}
    {%- set conflicts = 'from ' ~ changes ~ " where key_outcome = 'conflict' and not is_removal" -%}
    {%- set found = assay.fetch('select delivery, count(*) as size ' ~ conflicts ~ ' group by delivery', 'find the files with keys in conflict') -%}
    {%- set sizes = dict(zip(found | map(attribute='delivery'), found | map(attribute='size') | map('int'))) -%}
    {%- set wanting = plan.deliveries | selectattr('sequence', 'in', sizes) | list -%}
    {%- for delivery in wanting if dataset.is_snapshot -%}
        {%- do delivery.update(rows_in_conflict=sizes[delivery.sequence]) -%}
    {%- endfor -%}
    {%- for group in assay.delivery_groups(wanting) if group -%}
        {%- set sql -%}
insert into {{ dataset.rejections }} (_batch, _delivery, _source_row, {{ dataset.columns | map(attribute='sql') | join(', ') }})
select
    records._batch,
    records._delivery,
    records._source_row
    {%- for column in dataset.columns %},
    {{ assay.derived_text(column) if column.expression else 'records.' ~ column.sql }}
    {%- endfor %}
from ({{ assay.arrivals_query(dataset, group) }}) as records
inner join (select delivery as _in, source_row as _at {{ conflicts }}) as conflicts on _in = records._delivery and _at = records._source_row
    {%- if dataset.columns | selectattr('expression') | first %}
inner join {{ dataset.verdicts }} as verdicts on verdicts._batch = records._batch and verdicts._source_row = records._source_row
    {%- endif %}
        {%- endset -%}
        {%- do assay.run('keep the text of rows whose keys conflict', sql) -%}
    {%- endfor -%}
{% endmacro %}


{% macro content_hash(dataset) %}
    {%- do return(assay.hash_of(dataset.content | map(attribute='sql') | list)) -%}
{% endmacro %}


{% macro key_text(dataset) %}
    {%- set parts = [] -%}
    {%- for column in dataset.key -%}
        {%- do parts.append(column.sql if column.family == 'text' else 'cast(' ~ column.sql ~ ' as varchar)') -%}
    {%- endfor -%}
    {%- do return(parts | join(" || ', ' || ")) -%}
{% endmacro %}


{#- A few rows are quicker to look up in history than history is to group. -#}
{% macro is_small_part(some, deliveries) %}
    {%- do return(10 * some | sum(attribute='rows_read') < deliveries | sum(attribute='rows_read')) -%}
{% endmacro %}
