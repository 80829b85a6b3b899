{#- Times that differ only in their minutes or seconds read alike, so one stands for them all. `zones` are those to offer for a zone's name. -#}
{% macro time_evidence(zones) %}
    {%- set orders = ['dmy', 'mdy', 'ymd'] -%}
    {%- set zone_name = assay.literal('(?i)(:[0-9]{2}(?: *[ap][.]?m[.]?)?) *[(]?(' ~ assay.zone_name_pattern() ~ ')[)]?$') -%}
    {%- set alike -%}
create or replace temporary table moments as
select
    col,
    regexp_replace(alike, {{ zone_name }}, '\1') as text,
    nullif(nullif(lower(regexp_extract(alike, {{ zone_name }}, 2)), ''), 'gmt') as zone_name,
    n,
    example
from (
    select col, regexp_replace(text, ':(0[1-9]|[1-5][0-9])([.,][0-9]+)?', ':01', 'g') as alike, sum(n) as n, min(text) as example
    from sorted
    where may_be_time
    group by 1, 2
)
    {%- endset -%}
    {%- do adapter.execute(alike) -%}
    {%- set read = {'sql': 'from moments'} -%}
    {%- set has_work = assay.fetch('from moments limit 1') -%}
    {%- for order in ['unordered'] + orders -%}
        {%- set column = sample_column('timestamp', {} if loop.first else {'date_order': order}) -%}
        {%- do read.update(sql=sample_read(read.sql, column, order) if has_work
            else 'select *, null::timestamp as ' ~ order ~ ' from (' ~ read.sql ~ ')') -%}
    {%- endfor -%}
    {%- set sql -%}
select
    col,
    sum(n) as count,
    coalesce(sum(n) filter (unordered is not null), 0) as unordered,
    bool_or(has_time) as has_time,
    coalesce(list(distinct zone_name) filter (zone_name is not null), []) as zone_names,
    min(example) filter (zone_name is not null) as zone_example,
    col in (
        -- A timestamp drops what is below a millisecond.
        select col
        from sorted
        where may_be_time and n > typed and regexp_matches(text, ':[0-9]{2}[.,][0-9]{3}')
        group by col, regexp_replace(text, '(:[0-9]{2}[.,][0-9]{3})[0-9]*', '\1')
        having count(distinct rtrim(regexp_extract(text, ':[0-9]{2}[.,][0-9]{3}([0-9]*)', 1), '0')) > 1
    ) as has_close_values,
    {
        {%- for order in orders %}
        '{{ order }}': coalesce(sum(n) filter ({{ order }} is not null), 0),
        {%- endfor %}
    } as by_order,
    -- For each two orders, a text that they read differently, and how each reads it.
    {
        {%- for one in orders %}
        {%- for other in orders if other != one %}
        '{{ one }} {{ other }}': min([example, cast(cast({{ one }} as date) as varchar)])
            filter ({{ one }} is not null and {{ one }} is distinct from {{ other }}),
        {%- endfor %}
        {%- endfor %}
    } as differences,
    coalesce(sum(n) filter (dmy is null and mdy is not null), 0) as only_mdy,
    coalesce(sum(n) filter (mdy is null and dmy is not null), 0) as only_dmy,
    min(example) filter (mdy is null and dmy is not null) as dmy_example,
    min(example) filter (dmy is null and mdy is not null) as mdy_example
from (
    select col, n, example, zone_name, contains(text, ':') as has_time, unordered, {{ orders | join(', ') }}
    from ({{ read.sql }})
    where coalesce(unordered, {{ orders | join(', ') }}) is not null
    union all
    select col, sum(n), null, null, kind = 'timestamp'{{ ", timestamp '2000-01-01'" * 4 }}
    from sorted
    where kind in ('date', 'timestamp')
    group by col, kind
)
group by col
    {%- endset -%}
    {%- set found = assay.fetch_many(sql) -%}
    {%- for column in found if column.zone_names -%}
        {%- for zone in zones if not column.zone_names | reject('in', assay.zone_names(zone, 2020) | map('first') | list) | first -%}
            {%- do column.setdefault('zones', []).append(zone) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do return(found) -%}
{% endmacro %}
