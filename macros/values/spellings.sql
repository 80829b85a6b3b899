{#-
    From a cell's text to the plain spelling of its value, or to a problem. A bare try_cast rounds,
    guesses, and differs by engine, so it is only ever given a plain spelling.

    Each family of types (text, number, time, boolean) has a file with these macros:

    <family>_is_plain(column, text)    true for a spelling that needs no work, and so is sure to cast
    <family>_cast(column, text)        the typed value of a plain spelling
    <family>_steps(columns, source)    CTEs that end in `<family>s_read`, which has `plain_<family>`
    <family>_problems(column)          (code, condition, words) for each way in which those steps can fail. Words may be
                                       a list of text and SQL in turn. A code that starts with `ambiguous` holds the file.
    <family>_choice(column)            the setting, if any, that chooses between two readings
-#}

{% macro is_odd(column, text) %}
    {%- set tests = ['true' if column.cleaning else 'not ' ~ assay[column.family ~ '_is_plain'](column, text)] -%}
    {%- do tests.append('lower(' ~ text ~ ') in (' ~ assay.literals(column.null_values) | join(', ') ~ ')') if column.null_values -%}
    {%- do return(text ~ " <> '' and " ~ (tests[0] if tests | length == 1 else '(' ~ tests | join(' or ') ~ ')')) -%}
{% endmacro %}


{#- Whether the format itself typed an arrival's cell, as a workbook types its numbers. None where that changes no reading. -#}
{% macro is_typed(column) %}
    {%- do return("(strpos(_typed, '," ~ column.name ~ ",') > 0)" if column.family == 'number' or column.formats else none) -%}
{% endmacro %}


{#- The same, for the cell of whichever column is called `name`, in SQL. -#}
{% macro is_typed_among(columns, name) %}
    {%- set names = [] -%}
    {%- for column in columns if assay.is_typed(column) -%}
        {%- do names.append(column.name) -%}
    {%- endfor -%}
    {%- do return("({0} in ({1}) and strpos(_typed, ',' || {0} || ',') > 0)".format(name, assay.literals(names) | join(', ')) if names else 'false') -%}
{% endmacro %}


{#-
    The CTEs from `source`, which has _batch, _separator, column_name and spelling, and whatever `is_typed` needs, to
    `spellings`, which adds:

    plain       the plain spelling, or '' if there is no value
    problem     a code, with `complaint` for its words and `fault` for the built-in check that it breaks
    lost        what the type leaves out: a number's leading zeros, or microseconds of a time
    suggests    the setting under which the spelling would make sense, if that is not the one in force
-#}
{% macro spelling_steps(columns, source, is_typed='false') -%}
    {%- set families = columns | rejectattr('family', '==', 'text') | groupby('family') -%}
tidied as (

    select *, {{ is_typed }} as is_typed, {{ assay.tidy_text('spelling') }} as trim_text
    from {{ source }}

),

-- ="007" is how an export stops a spreadsheet from respelling 007. A column's own patterns may expect to see that.
unwrapped as (

    select
        *,
        {% call(column) assay.by_column(columns) -%}
            {{ 'trim_text' if column.cleaning and column.cleaning.sees_wrapping else assay.unwrapped('trim_text') }}
        {%- endcall %} as tidy
    from tidied

),

-- Some words mean that the value is missing.
present as (

    select
        *,
        {% call(column) assay.by_column(columns) %}{{ assay.unless_missing(column, 'tidy') }}{% endcall %} as present_text
    from unwrapped

),

{{ assay.cleaning_steps(columns, 'present') }},

-- Full-width digits, signs and marks are the usual ones, except in text.
narrowed as (

    select
        *,
        {% call(column) assay.by_column(columns) %}{{ assay.narrowed(column, 'cleaned_text') }}{% endcall %} as narrow_text
    from cleaned

),

-- A spelling that makes sense only under another setting is evidence about its whole file.
suggestive as (

    select
        *,
        {% call(column) assay.by_column(columns, 'cast(null as varchar)') -%}
            {%- for choice in [assay[column.family ~ '_choice'](column)] if choice -%}
                if(not is_typed and {{ assay.matches('narrow_text', choice.shows_other) }}, {{ assay.literal(assay.suggestion(choice)) }}, null)
            {%- endfor -%}
        {%- endcall %} as suggests
    from narrowed

),
{% for family, members in families %}
{{ assay[family ~ '_steps'](members, 'suggestive' if loop.first else loop.previtem[0] ~ 's_read') }},
{% endfor %}
diagnosed as (

    select
        *,
        {% call(column) assay.by_column(columns, 'cast(null as varchar)') -%}
            {%- for code, condition, _ in assay.problems(column) -%}
                {{ 'case\n    when mapped is not null then null' if loop.first and column.cleaning and column.cleaning.map else 'case' if loop.first }}
    when {{ condition }} then '{{ code }}'{{ '\nend' if loop.last }}
            {%- endfor -%}
        {%- endcall %} as problem
    from {{ families[-1][0] ~ 's_read' if families else 'suggestive' }}

),

spellings as (

    select
        *,
        if(problem is null, coalesce(mapped, {% for family, _ in families %}plain_{{ family }}, {% endfor %}cleaned_text, ''), '') as plain,
        if(problem is null, null, column_name || if(starts_with(problem, 'ambiguous'), '_is_unambiguous', '_is_readable')) as fault,
        {% call(column) assay.by_column(columns, 'cast(null as varchar)') -%}
            {%- for code, _, words in assay.problems(column) -%}
                {{ 'case problem' if loop.first }}
    when '{{ code }}' then {% for part in ([words] if words is string else words) -%}
        {{ loop.cycle(assay.literal(part), part) }}{{ ' || ' if not loop.last }}
    {%- endfor %}{{ '\nend' if loop.last }}
            {%- endfor -%}
        {%- endcall %} as complaint,
        {% call(column) assay.by_column(columns, 'cast(null as bigint)') -%}
            {{ 'nullif(cast(lost_' ~ column.family ~ ' as bigint), 0)' if column.is_compared }}
        {%- endcall %} as lost
    from diagnosed

)
{%- endmacro %}


{#- Columns with the same suggestion are evidence about one another. -#}
{% macro suggestion(choice) %}
    {%- do return(choice.other ~ ' for ' ~ choice.own) -%}
{% endmacro %}


{% macro problems(column) %}
    {%- do return(assay.cleaning_problems(column) + assay[column.family ~ '_problems'](column)) -%}
{% endmacro %}


{#- A sound value that the type cannot hold. It may be a slip, or show that the type was guessed too narrow. `wider` is SQL. -#}
{% macro narrow_type_problem(column, code, condition, words, wider) %}
    {%- do return(('ambiguous_' ~ code, condition, [words ~ ': if it is right, set data_type to ', wider])
        if column.on_narrow_type == 'hold' else (code, condition, words)) -%}
{% endmacro %}


{#-
    One expression for a table of many columns' texts. The caller's block gives each column's SQL, and columns
    with the same SQL share a branch. One with none gets `otherwise`.
-#}
{% macro by_column(columns, otherwise=none) -%}
    {%- set branches = {} -%}
    {%- for column in columns -%}
        {%- do branches.setdefault(caller(column) | trim, []).append(column.name) -%}
    {%- endfor -%}
    {%- do branches.pop('', none) -%}
    {%- if not branches or (branches | length == 1 and not otherwise) -%}
        {{ (branches | first if branches else otherwise) | indent(8) }}
    {%- else -%}
        case
        {%- for sql, names in branches.items() %}
            when column_name in ({{ assay.literals(names) | join(', ') }}) then
                {{ sql | indent(16) }}
        {%- endfor %}
        {%- if otherwise and 'null' not in otherwise %}
            else {{ otherwise }}
        {%- endif %}
        end
    {%- endif -%}
{%- endmacro %}


{% macro usual_null_words() %}
    {%- do return(['n/a', 'na', 'n.a.', '#n/a', '<na>', 'nan', 'nat', 'null', '(null)', 'none', 'nil', '\\n']) -%}
{% endmacro %}


{#- A word such as `none` is not missing if the column's `map` gives it a meaning. -#}
{% macro unless_missing(column, text) %}
    {%- set words = (([] if column.family == 'text' else assay.usual_null_words()) + column.null_values)
        | reject('in', column.cleaning.mapped_words if column.cleaning else []) | list -%}
    {%- do return('if(lower({0}) in ({1}), null, {0})'.format(text, assay.literals(words) | join(', ')) if words else text) -%}
{% endmacro %}
