{#-
    Reading a loose file with the engine's own statements, for `assay add`, `check` and `profile`. These macros
    run only on DuckDB, without dbt. `file` has its `relation`, `names`, `separator` and `rows_read`.
-#}

{#- The file's records. `_typed` lists the cells of each that its format typed. -#}
{% macro sample_records(file) %}
    {%- do return("(select columns(lambda name: name <> '_typed'), " ~ file.get('typed', "''") ~ ' as _typed from ' ~ file.relation ~ ')') -%}
{% endmacro %}


{#- As much of a dataset as the engine needs. Each of `columns` has a name, a type and settings. -#}
{% macro sample_dataset(file, columns) %}
    {%- set declared = {} -%}
    {%- for column in columns -%}
        {%- do declared.update({column.name: {'name': column.name, 'data_type': column.type, 'meta': {'assay': column.settings}}}) -%}
    {%- endfor -%}
    {%- set described = assay.described_columns('the sample', {'name': 'sample', 'columns': declared}, {}) -%}
    {%- do return({
        'columns': described, 'file_columns': described, 'key': [], 'own_sql': '', 'find_totals': true,
        'arrivals': '(select *, 0 as _batch, 0 as _delivery, {} as _separator, {} as _rows_read, 0 as _rows_erased, {} as _has_sheets, null::varchar as _undeclared from {})'
            .format(assay.literal(file.separator), file.rows_read, file.has_sheets, sample_records(file)),
        'spellings': 'sample_spellings', 'evidence': 'sample_evidence',
    }) -%}
{% endmacro %}


{% macro sample_head(file, most) %}
    {%- do return(assay.fetch('select _source_row, ' ~ assay.identifiers(file.names) | join(', ') ~ ' from ' ~ file.relation
        ~ ' where _parse_error is null order by _source_row limit ' ~ most)) -%}
{% endmacro %}


{#- The rows that might not be data, whatever the types are. It is a first guess, so the ends of a long file are enough. -#}
{% macro sample_clues(file) %}
    {%- set columns = [] -%}
    {%- for name in file.names -%}
        {%- do columns.append({'name': name, 'type': 'varchar', 'settings': {}}) -%}
    {%- endfor -%}
    {%- set dataset = sample_dataset(file, columns) -%}
    {%- set ends = '(from {0} where _source_row <= 250000 union all from {0} where _source_row > {1})'.format(
        dataset.arrivals, [250000, file.rows_read - 250000] | max) -%}
    {%- set rows = assay.fetch_many('with arrivals as ' ~ ends ~ ',\n' ~ assay.screening_steps(dataset)
        ~ '\nselect _source_row from sorted where finding is not null order by 1 desc limit 10000') -%}
    {%- do return(rows | map(attribute='_source_row') | sort) -%}
{% endmacro %}


{#- What a build would make of the file: its rows that are not data, and counts of the typed columns. It leaves those as `sample_rows`. -#}
{% macro try_sample(file, columns, units_row, keeps_rows) %}
    {%- set whole = sample_dataset(file, columns) -%}
    {#- Text always reads, so only the search for totals needs its spellings. -#}
    {%- set typed = whole.columns | rejectattr('family', '==', 'text') | list or whole.columns[:1] -%}
    {%- set dataset = dict(whole, columns=typed, file_columns=typed) -%}
    {%- do adapter.execute('create or replace temporary table sample_spellings as ' ~ assay.spellings_query(dataset)) -%}
    {%- do adapter.execute('create or replace temporary table sample_evidence as ' ~ assay.clues_query(whole)) -%}
    {%- if assay.fetch('from sample_evidence where is_data and column_name is null limit 1') -%}
        {%- do adapter.execute('create or replace temporary table sample_spellings as ' ~ assay.spellings_query(whole)) -%}
        {%- do adapter.execute('insert into sample_evidence ' ~ assay.totals_query(whole)) -%}
    {%- endif -%}
    {%- do adapter.execute('create or replace temporary ' ~ ('table' if keeps_rows else 'view') ~ ' sample_rows as with '
        ~ assay.typed_steps(dataset) ~ ' select * exclude (_batch, _delivery, _source_row, _row_fault) from typed'
        ~ ' where _row_fault is null and _source_row <> ' ~ units_row) -%}
    {%- set counts -%}
select
    count(*) as _rows,
    {%- for column in dataset.columns if column.family != 'text' %}
    {
        'readable': count({{ column.sql }}), 'unreadable': count({{ assay.fault(column) }}),
        'lowest': min({{ column.sql }})::varchar
    } as {{ column.sql }},
    {%- endfor %}
from sample_rows
    {%- endset -%}
    {%- set examples -%}
select column_name, min(trim(spelling), 3) as texts
from sample_spellings
where fault is not null and first_row <> {{ units_row }} and first_row not in (select _source_row from sample_evidence where not is_data)
group by column_name
    {%- endset -%}
    {%- set examples = assay.fetch_many(examples) -%}
    {%- do return({
        'counts': assay.fetch_many(counts)[0],
        'examples': dict(zip(examples | map(attribute='column_name'), examples | map(attribute='texts'))),
        'not_data': assay.fetch_many('select _source_row, finding from sample_evidence where not is_data'),
    }) -%}
{% endmacro %}
