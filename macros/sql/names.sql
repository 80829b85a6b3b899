{#- Names as SQL. They are quoted only where an engine needs it, so that the SQL reads as a person would write it. -#}

{% macro identifier(name) %}
    {%- set is_plain = modules.re.fullmatch('[a-z][a-z0-9_]*', name) and not modules.re.match('current_|json_|xml', name)
        and ' ' ~ name ~ ' ' not in assay.keywords() -%}
    {%- do return(name if is_plain else '"' ~ name.replace('"', '""') ~ '"') -%}
{% endmacro %}


{% macro identifiers(names) %}
    {%- set quoted = [] -%}
    {%- for name in names -%}
        {%- do quoted.append(assay.identifier(name)) -%}
    {%- endfor -%}
    {%- do return(quoted) -%}
{% endmacro %}


{#- The words that DuckDB or Athena may not take for a column's name. -#}
{% macro keywords() %}
    all alter analyse analyze and anti any array as asc asof asymmetric at authorization between bigint binary bit
    boolean both by case cast char character check coalesce collate collation column columns concurrently constraint
    create cross cube deallocate dec decimal default deferrable delete desc describe distinct do drop else end escape
    except execute exists extract false fetch float for foreign freeze from full generated glob group grouping
    grouping_id having if ilike in initially inner inout insert int integer intersect interval into is isnull join
    lambda lateral leading left like limit listagg localtime localtimestamp map national natural nchar none normalize
    not notnull null nullif numeric offset on only or order out outer overlaps overlay pivot pivot_longer pivot_wider
    placing position positional precision prepare primary qualify real recursive references returning right rollup row
    select semi session_user setof show similar skip smallint some struct substring summarize symmetric table
    tablesample then time timestamp to trailing treat trim true try_cast tuple uescape union unique unnest unpack
    unpivot user using values varchar variadic verbose when where window with {{ '' }}
{% endmacro %}
