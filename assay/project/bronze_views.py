"""Having dbt make the view of a dataset's Bronze, for a query that cannot wait for a build."""

import glob
import re

from assay.output.terminal import activity
from assay.project import Project
from assay.warehouse import fetch, literal, open_warehouse

_MAKE_VIEWS = """
{% for name in arguments.names if name in assay.dataset_nodes() %}
    {% set dataset = assay.dataset(name) %}
    {% do adapter.execute('create schema if not exists ' ~ dataset.bronze.without_identifier()) %}
    {% do assay.open_bronze(dataset) %}
    {% set states = assay.fetch('select distinct state from ' ~ dataset.manifests) %}
    {% do assay.show_bronze(dataset, {'is_replay': true, 'deliveries': states}) %}
{% endfor %}
null
"""


def update_bronze_views(project: Project, sql: str) -> None:
    """A view is missing before the first build, and names the old folder after a move."""
    landed = {
        name: f"{glob.escape(str(folder))}/*/rows.parquet"
        for name in re.findall(r"\bbronze_(\w+)", sql.lower())
        if any((folder := project.root / "bronze" / name / "rows").glob("*/rows.parquet"))
    }
    if project.aws or not landed:
        return
    with open_warehouse(project) as warehouse:
        views = "\n".join(view["sql"] for view in fetch(warehouse, "from duckdb_views"))
    if stale := [name for name, files in landed.items() if literal(files) not in views]:
        from assay.dbt.session import DbtSession

        with project.lock(), activity() as doing:
            DbtSession(project, doing).evaluate(_MAKE_VIEWS, names=stale)
