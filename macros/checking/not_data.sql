{#- Rows that are not data: totals, balances, the header again, lines of dashes and closing notes. docs/files.md has the rules. -#}

{#- Patterns for a row's cells, in lower case and joined by bars. Every label, line of dashes and count of rows has a `hint`.
    A row is worth that look only if it has no date, or a cell of text has a `sign`. -#}
{% macro not_data_patterns() %}
    {%- set total = 'totals?|totaux|totale[ns]?|totaal|totalt|summe|summa|somme|gesamt(summe|betrag)?|insgesamt|razem|итого|всего|[合总小][计計]' -%}
    {%- set balance = '(opening|closing|beginning|starting|ending) balance|(anfangs|end|schluss)saldo'
        ~ '|(balance )?(brought|carried) forward|übertrag|suma y sigue|à reporter'
        ~ '|(alter|neuer) (saldo|kontostand)|kontostand|(ancien|nouveau) solde|solde (initial|final|au)|saldo (inicial|anterior|final)'
        ~ '|total (debits|credits|deposits|withdrawals|(money|paid) (in|out))|summe (soll|haben)|total (des )?(débits|crédits)|total (cargos|abonos)' -%}
    {%- set before, after = '(^|[|])[^\\p{L}\\p{N}|]*', '[^\\p{L}\\p{N}|]*([|]|$)' -%}
    {%- do return({
        'sure': before ~ '((grand|sub|sous)[- ]?(' ~ total ~ ')' ~ after ~ '|(' ~ total ~ '|subtotal) *:' ~ after ~ '|(totals|zwischensumme|gesamtsumme)' ~ after ~ ')',
        'phrase': before ~ '(' ~ total ~ '|subtotal)( *:| for | of )',
        'bare': before ~ '(' ~ total ~ '|sum|suma|som)( *[(][^|]*[)])?' ~ after,
        'loose': before ~ '((grand |sub-?)?(' ~ total ~ ')[ (]|[^|]* (sub-?)?(total|summe|gesamt)' ~ after ~ ')',
        'balance': before ~ '(' ~ balance ~ ')( (as of|as at|at|on|am|per|zum|au|al?))?[^\\p{L}|]*([|]|$)',
        'statistic': before ~ '(average|mean|median|minimum|maximum|durchschnitt|mittelwert|moyenne|promedio)' ~ after,
        'hint': total ~ '|sum|som|[-=_]{2}|row|record|balance|forward|sald|solde|kontostand|übertrag|reporter',
        'sign': '(?i)tota|^(?:[^0-~]|sum|som|ges|ins|raz|zwi)',
        'blank': '(^|[|]) *([|]|$)',
        'dashes': '^[-=_+| ]*[-=_]{2}[-=_+| ]*$',
        'row_count': '^[|]*[(]?[0-9,]+ (rows?|records?)([(]s[)])?( affected| selected| returned)?[.]?[)]?[|]*$',
        'lone_words': '^[|]*[^|]*\\p{L}[^|]* [^|]*[|]*$',
        'sentence': '([^ ]+ +){3}[^ ]',
        'note': '^[| *#]*((generated|exported|printed|created|run|downloaded) (on|at|by)|end of |page [0-9]|copyright|©|[\\p{L} ]+: )',
    }) -%}
{% endmacro %}


{#- The CTEs up to `sorted`, which has a finding for each row that is not data, and a clue for each that may not be. -#}
{% macro screening_steps(dataset) -%}
    {%- set patterns, columns = assay.not_data_patterns(), dataset.file_columns -%}
    {%- set cells, labels, families = [], [], columns | map(attribute='family') | list -%}
    {%- for column in columns -%}
        {%- do cells.append(column.sql) -%}
        {%- do labels.append(assay.dialect().is_spelt.format(column.sql, assay.literal(patterns.sign)) if column.family == 'text' else column.sql ~ " >= 'A'") -%}
    {%- endfor -%}
    {%- set has_balances = dataset.find_totals and 'time' in families and 'number' in families -%}
    {%- do labels.append('coalesce(' ~ columns | selectattr('family', '==', 'time') | map(attribute='sql') | join(", '') = '' and coalesce(") ~ ", '') = ''") if has_balances -%}
    {%- set starts_with_text = (columns | sort(attribute='optional'))[0].family == 'text' -%}
    {%- set joined = assay.joined(cells + ['_undeclared'], "'|'") -%}
-- A quick look, which leaves few rows: those near either end of a file, and those that may have a label. Any row may end a sheet.
screened as (

    select
        _batch,
        _source_row,
        _parse_error,
        _source_row <= 110 or _source_row > _rows_read - 10 or _has_sheets as is_near_an_end,
        _source_row > _rows_read - 3 or row_number() over (partition by _batch order by _source_row) = 1 as is_at_an_end,
        {%- for name, family in {'texts': 'text', 'dates': 'time'}.items() %}
        0{% for column in columns if column.family == family %} + if(trim({{ column.sql }}) <> '', 1, 0){% endfor %} as {{ name }},
        {%- endfor %}
        lower(coalesce(
            translate(_raw_record, ',;' || chr(9) || '"', '|||'),
            {{ joined }}
        )) as line
    from arrivals
    where _source_row <= 110 or _source_row > _rows_read - 10 or _has_sheets or _parse_error is not null
        or if(
            strpos(lower(_undeclared), 'total') > 0
            or {{ labels | join('\n            or ') }},
            {{ assay.matches('lower(' ~ joined ~ ')', patterns.hint) }},
            false
        )

),

-- A sure label, such as "Subtotal", is never data. A phrase, "Total for March", may be a remark on an ordinary row.
-- A bare label, "Total", may be a name, and a loose one, "Total Fitness", often is.
sorted as (

    select
        _batch,
        _source_row,
        case
            when _parse_error = 'repeats the header' then 'header'
            when _parse_error = 'is a second header' then 'other_header'
            when {{ assay.matches('line', patterns.dashes) }} then 'dashes'
            when {{ assay.matches('line', patterns.row_count) }} then 'note'
            {%- if has_balances %}
            when _parse_error is null and dates = 0 and (
                {{ assay.matches('line', patterns.balance) }}
                or is_near_an_end and texts = 1 and {{ assay.matches('line', patterns.statistic) }}
            ) then 'balance_label'
            {%- endif %}
            {%- for kind in ['sure', 'phrase', 'bare', 'lone', 'loose'] %}
            {%- if kind == 'lone' and columns | length > 1 %}
            when is_near_an_end and {{ assay.matches('line', patterns.lone_words) }}
                then if(
                    {{ assay.matches('line', patterns.note) }}
                    -- Unlike the start of a row that was cut off.
                    or _parse_error is not null and {{ assay.matches('line', patterns.sentence if starts_with_text else '^[^0-9]') }},
                    'lone_note', 'lone_words'
                )
            {%- elif kind != 'lone' and dataset.find_totals %}
            when may_be_a_total and {{ assay.matches('line', patterns[kind]) }}
                then '{{ kind }}_label'
            {%- endif %}
            {%- endfor %}
            {%- if has_balances %}
            when _parse_error is null and is_at_an_end and {{ assay.matches('line', patterns.balance) }} then 'balance_label'
            {%- endif %}
            {%- if dataset.find_totals and 'number' in families %}
            when _parse_error is not null or dates > 0 then null
            when is_near_an_end and texts = 0 and {{ assay.matches('line', patterns.blank) }} then 'no_label'
            when is_at_an_end and texts = 1 and {{ assay.matches('line', patterns.blank ~ '|[1-9][0-9.,]{3}') }} then 'unknown_label'
            {%- endif %}
        end as finding
    from (
        select *, _parse_error is null or {{ assay.matches('line', '^[|]*[^|0-9]*(tota|sum|gesamt)') }} as may_be_a_total
        from screened
    ) as lines

)
{%- endmacro %}
