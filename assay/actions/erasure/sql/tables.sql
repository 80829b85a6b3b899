{#-
    The dataset's own tables, each with a test for the `rows` that count and the column that it is partitioned by.
    A build that was killed after its commit leaves other rows, which only the next build with work would clear away.
-#}
{%- set dataset = assay.dataset(arguments.name) -%}
{%- set tables = {
    dataset.ledger.identifier: {'rows': 'true', 'partition': 'kind'},
    dataset.versions.identifier: {
        'rows': '_current_in in (select current_run from {0}) or _ended_by in (select step from {0})'.format(dataset.ledger),
        'partition': '_current_in',
    },
} -%}
{%- for role in ['verdicts', 'rejections', 'spellings', 'evidence', 'selections'] -%}
    {%- do tables.update({dataset[role].identifier: {'rows': assay.is_committed(dataset)}}) -%}
{%- endfor -%}
{%- for table in [dataset.verdicts, dataset.rejections] -%}
    {%- do tables[table.identifier].update(partition='_shelf') -%}
{%- endfor -%}
{{ tojson(tables) }}
