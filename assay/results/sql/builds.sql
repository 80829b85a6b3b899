{#- By id, each model, seed, snapshot and test, with its last row in `dq_builds`. -#}
{%- set nodes = assay.runnable_nodes() -%}
{%- set builds, described = assay.read_builds(nodes), {} -%}
{%- for id, node in nodes.items() -%}
    {%- set last = builds.last.get(id, {}) -%}
    {%- set relation = node.relation_name if node.resource_type != 'test' else none -%}
    {%- do described.update({id: {
        'name': node.name,
        'kind': node.config.materialized,
        'is_test': node.resource_type == 'test',
        'parents': assay.parents_of(node),
        'package': node.package_name,
        'file': node.original_file_path,
        'relation': relation,
        'exists': true if relation and adapter.get_relation(node.database, node.schema, node.alias) else false,
        'has_checksum': node.checksum.name != 'path',
        'status': last.get('status'),
        'run': last.get('run', 0) | int,
        'has_same_inputs': 'inputs' in last and last.inputs == assay.node_inputs(builds, node, last.given_vars),
    }}) -%}
{%- endfor -%}
{{ tojson(described) }}
