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


{#- By sensitivity, how many deviations the range reaches. -#}
{% macro anomaly_widths() %}
    {%- do return({'low': 6, 'medium': 4, 'high': 3}) -%}
{% endmacro %}
