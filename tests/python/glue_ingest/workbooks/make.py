"""Makes the workbooks in this folder, with LibreOffice's `soffice` on PATH.

PYTHONPATH=tests/python python tests/python/glue_ingest/workbooks/make.py

The files named `password` are those named `table`, saved with the password "assay".
`unsaved.xls` is from xlwt, with the rows Item, Price; A, Formula("1+1"); B, 2; and C, "".
"""

import subprocess
from datetime import datetime, time, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from saved import HEADER, TABLE, WORKBOOKS, as_xlsx, workbook


def report(epoch=None):
    """As a person would lay it out. LibreOffice works out its formulas."""
    at = datetime.fromisoformat("2026-08-20 11:05:00")
    rows = [
        [None, "Sales for August"],
        [],
        [None, "Item", "Price", "Share", "Double", "At", "Took"],
        [None, "Tea", 1234.5, 0.125, "=C4*2", at, time(11, 5), None, "a note beside the table"],
        [None, "Hidden", 2, 1, "=C5*2", at.date(), timedelta(hours=30)],
        [None, "Broken", 3, 0, "=C6/D6", at, None],
        [None, '="Fo"&"rm"', -4, 0.07, '=IF(1,"","x")', "=F4+1", None],
    ]

    def style(book):
        sheet = book["Sales"]
        sheet.merge_cells("B1:G1")
        sheet.row_dimensions[5].hidden = True
        for row in range(4, 8):
            sheet[f"C{row}"].number_format = "[$€-407] #,##0.00;[Red]-#,##0.00"
            sheet[f"D{row}"].number_format = "0%"
        sheet["F7"].number_format = "dd/mm/yy hh:mm"
        sheet["IV60000"].font = Font(bold=True)
        book["Old"].sheet_state = "hidden"
        book.epoch = epoch or book.epoch

    old = [rows[2], [None, "Stale", 9, 9, 9]]
    return workbook({"Notes": [["Made by hand"]], "Sales": rows, "Old": old}, style)


def convert(name, content, forms):
    with TemporaryDirectory() as folder:
        Path(folder, f"{name}.xlsx").write_bytes(content)
        for form in forms:
            command = ["soffice", "--headless", "--convert-to", form, "--outdir", WORKBOOKS]
            subprocess.run([*command, f"{name}.xlsx"], cwd=folder, check=True)


if __name__ == "__main__":
    convert("table", as_xlsx(HEADER, TABLE), ["xlsx", "xlsm", "xls", "ods"])
    convert("report", report(), ["xlsx", "xls", "ods"])
    convert("report-1904", report(CALENDAR_MAC_1904), ["xlsx", "xls", "ods"])
