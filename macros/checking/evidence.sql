{#-
    The table `evidence_<dataset>`: the rows that say something about their whole file. Each has a
    `finding`. Some are not data, and are kept out of silver. Some contradict how the file was read, and hold it.
    A first statement finds clues, and most files have none. Only then do others weigh them.
-#}

{#- `row_is` words a row that is not data. `holds` words the hold, which names the setting that decides. -#}
{% macro findings() %}
    {%- set decides = ', and no value of the file shows {own}. Correct the file, or change `{setting}` if it is wrong'
        ~ ': under `for_files`, if only some files differ' -%}
    {%- do return({
        'total': {'row_is': 'a total'},
        'balance': {'row_is': 'a balance or a summary of other rows'},
        'dashes': {'row_is': 'a line of dashes'},
        'note': {'row_is': 'a closing note'},
        'header': {'row_is': 'the header again'},
        'other_header': {
            'row_is': 'a second header',
            'holds': 'row {row} is a second header, whose columns differ from the first. Deliver each part as a file of its own',
        },
        'wrong_total': {
            'row_is': 'a total that does not agree with the rows',
            'holds': 'row {row} is a total that does not agree with the rows, so the file may be cut short. Send it whole, or'
                ~ ' set `find_totals: false` if such rows are data',
        },
        'other_date_order': {'holds': 'row {row} has {column}{example} in the date order {other}' ~ decides},
        'other_date_format': {'holds': 'row {row} has {column}{example} in the date order {other}' ~ decides},
        'other_decimal_mark': {'holds': 'row {row} has {column}{example} with the decimal mark "{other}"' ~ decides.replace('{own}', '"{own}"')},
        'other_encoding': {'holds': 'row {row} has {column}{example} as {other} text' ~ decides},
    }) -%}
{% endmacro %}


{% macro clues_query(dataset) -%}
with

arrivals as (select * from {{ dataset.arrivals }}),

{{ assay.screening_steps(dataset) }}

select
    _batch,
    _source_row,
    finding,
    finding not in ({{ assay.literals(assay.findings().items() | selectattr('1.row_is') | map('first')) | join(', ') }}) as is_data,
    cast(null as varchar) as column_name,
    cast(null as varchar) as spelling
from sorted
where finding is not null

union all

-- The first spelling in each file that makes sense only under another setting.
select _batch, min(first_row), 'suggests ' || suggests, true, min_by(column_name, first_row), min_by(spelling, first_row)
from {{ dataset.spellings }}
where suggests is not null
group by _batch, suggests
{%- endmacro %}


{#- By clue, a query for the files that contradict the setting: no value shows it to be right, and it decided some value. Typed cells do neither. -#}
{% macro contradiction_queries(dataset) %}
    {%- set groups, queries = {}, {} -%}
    {%- for column in dataset.file_columns -%}
        {%- set choice = assay[column.family ~ '_choice'](column) -%}
        {%- set text = 'if(' ~ assay.is_typed(column) ~ ', null, ' ~ column.sql ~ ')' if assay.is_typed(column) else column.sql -%}
        {%- do groups.setdefault('suggests ' ~ assay.suggestion(choice), (choice, assay.narrowed(column, 'cell'), []))[2].append(text) if choice -%}
    {%- endfor -%}
    {%- for clue, (choice, cell, columns) in groups.items() -%}
        {%- set sql -%}
select _batch, _source_row, 'other_{{ choice.setting }}' as finding, is_data, column_name, spelling
from {{ dataset.evidence }}
where finding = {{ assay.literal(clue) }} and _batch in (
    select _batch
    from (select _batch, {{ assay.array_of(columns) }} as texts from {{ dataset.arrivals }}) as records
    cross join unnest(texts) as cells (cell)
    group by _batch
    having bool_or({{ assay.matches(cell, choice.is_decided) }})
        and not bool_or({{ assay.matches(cell, choice.shows_own) }})
)
        {%- endset -%}
        {%- do queries.update({clue: sql}) -%}
    {%- endfor -%}
    {%- do return(queries) -%}
{% endmacro %}
