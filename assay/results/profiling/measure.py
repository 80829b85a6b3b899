"""Running a profile's queries."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import combinations
from typing import TYPE_CHECKING, Any

from assay.dbt.dataset import Dataset
from assay.project import Project
from assay.results.profiling.facts import Fact, Facts, coefficient, read_column
from assay.results.profiling.model import Correlation, Profile
from assay.results.profiling.queries import SQL, Plan, plan_profile
from assay.warehouse import literal, open_warehouse

if TYPE_CHECKING:
    from assay.dbt.session import DbtSession


def profile_dataset(
    dbt: "DbtSession", project: Project, dataset: Dataset, *, raw: bool = False
) -> Profile:
    """Of silver or, with `raw`, of the text of the published and held deliveries.

    Call it with the warehouse closed.
    """
    jinja = (SQL / "dataset.sql").read_text(encoding="utf-8")
    found = dbt.evaluate(jinja, name=dataset.name, raw=raw)
    rows = dataset.tables["silver"]
    if raw:
        rows = f"""(
            select * from {found["source"]}
            where _parse_error is null and _delivery_id in (
                select delivery_id from {dataset.tables["deliveries"]}
                where dataset = {literal(dataset.name)} and status in ('published', 'held')
            )
        )"""
    plan = plan_profile(rows=rows, is_athena=bool(project.aws), **found)
    with open_warehouse(project) as warehouse:
        return measure(lambda sql: warehouse.query(sql)[1], plan)


def measure(ask: Callable[[str], Iterable[tuple[Any, ...]]], plan: Plan) -> Profile:
    [(rows, *coefficients)] = ask(plan.totals)
    facts: dict[int, Facts] = defaultdict(lambda: defaultdict(list))
    for sql in plan.facts:
        for column, name, *fact in ask(sql):
            facts[column][name].append(Fact(*fact))
    columns = [
        read_column(name, kind, rows, facts[number])
        for number, (name, kind) in enumerate(plan.types.items(), 1)
    ]
    # Comparing whole rows is the costliest step, and one column with no repeat settles it.
    distinct_rows = rows
    if all(column.distinct < rows for column in columns):
        [(distinct_rows,)] = ask(plan.distinct_rows)
    pairs = zip(combinations(plan.correlated, 2), coefficients, strict=True)
    correlations = [Correlation(*pair, _within_one(pearson)) for pair, pearson in pairs]
    return Profile(plan.source, rows, rows - distinct_rows, columns, correlations)


def _within_one(pearson: float | None) -> float | None:
    """Rounding can take a perfect correlation just past it."""
    found = coefficient(pearson)
    return found and max(-1.0, min(found, 1.0))
