{#- What the macros may write to dbt's log. -#}

{#- The twin of `shows_values` in assay/output/privacy.py. -#}
{% macro shows_values() %}
    {%- set asked = env_var('ASSAY_VALUES', '') | lower -%}
    {%- do return(asked in ['true', '1'] if asked else not env_var('CI', '')) -%}
{% endmacro %}


{#- A user's text, with each character that a terminal would obey spelt out. -#}
{% macro printable(text) %}
    {%- set parts = modules.re.split('([\\x00-\\x1f\\x7f-\\x9f\\u202a-\\u202e\\u2066-\\u2069])', text) -%}
    {%- set shown = [] -%}
    {%- for part in parts -%}
        {%- do shown.append(part if loop.index is odd else part.encode('unicode_escape').decode()) -%}
    {%- endfor -%}
    {%- do return(shown | join) -%}
{% endmacro %}


{% macro named(delivery) %}
    {%- do return(delivery.delivery_id ~ ' (' ~ delivery.source_file ~ ')') -%}
{% endmacro %}


{% macro counted(number, noun, plural=none) %}
    {%- do return('{:,} {}'.format(number, noun if number == 1 else plural or noun ~ 's')) -%}
{% endmacro %}
