"""A check's rows as Parquet. The engine writes them."""

from pathlib import Path
from tempfile import TemporaryDirectory

from assay.actions.check.column_types import Sheet
from assay.actions.check.outcomes import NOT_DATA, Report, text_list
from assay.actions.sample import SampleProject
from assay.warehouse import literal, quoted

FILES = ("curated.parquet", "quarantined.parquet", "row_outcomes.parquet")
_ADDED = (
    "_source_row", "_raw_record", "failure_reasons", "failure_reason", "DataQualityRulesPass",
    "DataQualityRulesFail", "DataQualityRulesSkip", "DataQualityEvaluationResult",
)  # fmt: skip


def write_outputs(samples: SampleProject, sheet: Sheet, report: Report, folder: Path) -> None:
    """Earlier files are replaced only once all three new ones are whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".assay-", dir=folder) as drafts:
        for name, query in zip(FILES, _queries(sheet, report), strict=True):
            path = literal(str(Path(drafts, name)))
            samples.query(f"copy ({query} order by _source_row) to {path} (format parquet)")
        for name in FILES:
            Path(drafts, name).replace(folder / name)


def _columns(sheet: Sheet) -> str:
    """Under their headers, unless one is blank or would be the name of two columns."""
    headers = [column.header.strip() for column in sheet.columns]
    names = [name.lower() for name in (*headers, *_ADDED)]
    return ", ".join(
        f"own.{quoted(column.name)} as "
        + quoted(header if header and names.count(header.lower()) == 1 else column.name)
        for column, header in zip(sheet.columns, headers, strict=True)
    )


def _queries(sheet: Sheet, report: Report) -> tuple[str, str, str]:
    marking = {rule.row_rule: rule.entry.text for rule in report.rules if rule.row_rule}
    others = list(dict.fromkeys(rule.entry.text for rule in report.rules if not rule.row_rule))
    names, texts = text_list(list(marking)), text_list(list(marking.values()))
    failed = (
        "list_transform(coalesce(failure_reasons, []), "
        f"lambda name: coalesce(({texts})[list_position({names}, name)], name))"
    )
    columns = _columns(sheet)
    marks = f"""
        select _source_row, {failed} as failed,
            coalesce(list_contains(failure_reasons, 'row_is_well_formed'), false) as is_malformed
        from bronze_input left join rejected_input using (_source_row)
        where {NOT_DATA} is not true"""
    return (
        f"select {columns}, _source_row from silver_input as own",
        f"""select {columns}, _source_row, _raw_record, {failed} as failure_reasons, failure_reason
            from rejected_input as own where not {NOT_DATA}""",
        f"""select {columns}, _source_row,
                list_filter(
                    {texts}, lambda t: not (marks.is_malformed or list_contains(marks.failed, t))
                ) as DataQualityRulesPass,
                marks.failed as DataQualityRulesFail,
                if(marks.is_malformed, {texts}, []) || {text_list(others)} as DataQualityRulesSkip,
                if(len(marks.failed) = 0, 'Passed', 'Failed') as DataQualityEvaluationResult
            from bronze_input as own inner join ({marks}) as marks using (_source_row)""",
    )
