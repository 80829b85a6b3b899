{#- Bounds that depend on earlier deliveries, such as 0.9 * avg(last(10)). -#}

{#- `sql` has {} where each of the `past` aggregates goes. `depth` is how many deliveries they look back. -#}
{% macro dynamic_bound(at, key, text) %}
    {%- set call = '(?:(avg|median|min|max|sum|std) *[(] *last *[(] *([0-9]*) *[)] *[)]'
        ~ '|index *[(] *last *[(] *([0-9]*) *[)] *, *([0-9]+) *[)]|last *[(] *1? *[)])' -%}
    {%- set tokens, shape, past, depths = [], [], [], [0] -%}
    {%- for found in modules.re.finditer(call ~ '|([0-9]+(?:[.][0-9]+)?)|abs|\\S', text | string) -%}
        {%- set function, count, indexed, index, number = found.groups() -%}
        {%- if 'last' in found.group() -%}
            {%- set depth = (count or indexed or 1) | int -%}
            {%- if not (index or 0) | int < depth <= 1000 -%}
                {%- do assay.refuse(at[0], at[1], '`' ~ key ~ '` has ' ~ found.group()
                    ~ '. In last(k), k is from 1 to 1000, and an index is from 0 to k - 1.') -%}
            {%- endif -%}
            {%- do depths.append(depth) -%}
            {%- do past.append(assay.past_figure(function, depth, (index or 0) | int)) -%}
        {%- endif -%}
        {%- do tokens.append('{}' if 'last' in found.group() else number ~ 'e0' if number else found.group()) -%}
        {%- do shape.append('0' if 'last' in found.group() or number else found.group()) -%}
    {%- endfor -%}

    {#- Well-formed arithmetic folds down to one operand. -#}
    {%- set rest = {'shape': shape | join} -%}
    {%- for step in range(shape | length) if rest.shape != '0' -%}
        {%- do rest.update(shape=modules.re.sub('(abs)?[(]0[)]|0[-+*/]0|(?<![0)])-0', '0', rest.shape)) -%}
    {%- endfor -%}
    {#- A date would pass for a subtraction. -#}
    {%- if rest.shape != '0' or modules.re.fullmatch('[0-9]{4}-[0-9]{2}-[0-9]{2}', text | string) -%}
        {%- do assay.refuse(at[0], at[1], '`' ~ key ~ '` is ' ~ assay.literal(text) ~ ', and must be a number, or arithmetic such as'
            ~ ' 0.9 * avg(last(10)). The functions are last(), abs, index(last(k), i), and avg, median, min, max, sum and std of last(k).') -%}
    {%- endif -%}
    {%- do return({'sql': tokens | join(' '), 'past': past, 'depth': depths | max}) -%}
{% endmacro %}


{#- An aggregate over `pasts`. With no `function`, the metric of one earlier delivery. -#}
{% macro past_figure(function, depth, index) %}
    {%- set recent = ' filter (where age <= ' ~ depth ~ ' and metric is not null)' -%}
    {%- do return(
        'max(metric) filter (where age = ' ~ (index + 1) ~ ')' if not function
        else assay.quantile('array_agg(metric)' ~ recent, 0.5) if function == 'median'
        else {'std': 'stddev_pop'}.get(function, function) ~ '(metric)' ~ recent
    ) -%}
{% endmacro %}


{#- How many earlier deliveries a term looks at. -#}
{% macro history_depth(term) %}
    {%- do return(assay.anomaly_window() if term.width else (term.limits | map(attribute='depth', default=0) | list + [0]) | max) -%}
{% endmacro %}


{#-
    Steps up to `pasts`: for each later delivery and series, the metrics of those before it, from `age` 1 back.
    It needs `series (delivery, series, metric)`.

    counted:  SQL on `sequence`, true for the deliveries that count
    replaced: pairs of a delivery and the one that replaced it, after which it counts no more
-#}
{% macro pasts(dataset, counted, replaced, first, depth) -%}
timeline as (

    select
        sequence as delivery,
        row_number() over (order by sequence) as position,
        {{ assay.file_day() }} as day,
        replaced_by
    from {{ dataset.manifests }} as manifests
    left join (values {{ (replaced or [(0, 0)]) | join(', ') }}) as replaced (delivery, replaced_by)
        on replaced.delivery = manifests.sequence
    where {{ counted }}

),

pasts as (

    select
        later.delivery,
        later.day,
        series.series,
        series.metric,
        date_diff('day', earlier.day, later.day) as days_before,
        row_number() over (partition by later.delivery, series.series order by earlier.delivery desc) as age
    from timeline as later
    inner join timeline as earlier
        on earlier.position between later.position - {{ depth + replaced | length }} and later.position - 1
        and coalesce(earlier.replaced_by, later.delivery) >= later.delivery
    inner join series on series.delivery = earlier.delivery
    where later.delivery >= {{ first }}

)
{%- endmacro %}


{#- The day that a manifest's file is for. A batch of old files lands all at once, so a date in the name says it best. -#}
{% macro file_day() -%}
    {%- set dated = "'(20[0-9]{2})[-_./]?([01][0-9])[-_./]?([0-3][0-9])'" -%}
        coalesce(
            try_cast(
                regexp_extract(source_file, {{ dated }}, 1)
                || '-' || regexp_extract(source_file, {{ dated }}, 2)
                || '-' || regexp_extract(source_file, {{ dated }}, 3) as date
            ),
            cast(substr(modified_at, 1, 10) as date)
        )
{%- endmacro %}


{#- The value below which this share of an array's numbers lie. NULL if it has none. -#}
{% macro quantile(numbers, share) %}
    {%- set sql = assay.dialect() -%}
    {%- set rank = share ~ ' * ' ~ sql.size.format('sorted') -%}
    {%- do return('{}(array[array_sort({})], {} if({} > 0, (sorted[cast(ceil({rank}) as integer)] + sorted[cast(floor({rank}) as integer) + 1]) / 2, null))[1]'.format(
        sql.transform, numbers, sql['lambda'].format('sorted'), sql.size.format('sorted'), rank=rank
    )) -%}
{% endmacro %}
