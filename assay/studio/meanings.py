"""A line about each setting, for someone who has not read the manual. One without still works."""

import re

SETTINGS = {
    "above_header": "what to do with rows above the header that look like data",
    "aliases": "other headers that this column may have",
    "currency": "the sign or code that amounts may carry, such as $",
    "date_format": "the exact form of its dates, such as %d.%m.%Y",
    "date_order": "whether 03/04 is day first, month first or year first",
    "decimal_mark": "whether 1,5 or 1.5 is one and a half",
    "default": "the value to use when it is missing",
    "encoding": "how the file's text is stored, such as windows-1252",
    "escape": "the sign that goes before a quote inside a value",
    "expression": "work it out from other columns, in SQL",
    "extract": "keep only what a regular expression matches",
    "feed": "whether a file has changes, or the whole table",
    "file_date": "the form of the date in a file's name",
    "find_totals": "whether to set rows of totals aside",
    "for_files": "settings for only some of the files",
    "header": "whether the first row names the columns",
    "key": "the columns that identify a row",
    "letter_case": "put it in lower, upper or title case",
    "likely_key": "hold a file that repeats a value of this column",
    "map": "swap whole values for others",
    "max_rejected": "hold a file if more than this share is rejected",
    "max_removed": "hold a snapshot that would remove more than this share",
    "members": "the files of a zip to read",
    "negative": "which of debit and credit is negative",
    "null_values": "words that mean missing",
    "on_duplicate": "what to do when rows share a key",
    "on_narrow_type": "what to do when a value does not fit its type",
    "on_overlap": "what to do with rows that are published already",
    "on_resend": "what to do when a file comes again, changed",
    "optional": "files may lack this column",
    "order_by": "the columns that say which version is newest",
    "records": "the JSON array that has the rows",
    "replace": "swap what a regular expression matches",
    "round": "the decimal places to round to",
    "separator": "what parts the columns",
    "serial_dates": "read a spreadsheet's day numbers as dates",
    "sheet": "the sheet of a workbook to read",
    "short_rows": "what to do with rows that stop early",
    "since": "only files that land from this time on have it",
    "time_zone": "the zone that its times are in",
    "unmarked": "what an amount with no debit or credit word is",
}


def of_setting(name: str) -> str:
    return f"{name}: {SETTINGS[name]}" if name in SETTINGS else name


def of_rule(name: str, says: str, column: str | None) -> str:
    """`says` is the catalogue's sentence, with a place for each argument."""
    words = says.replace("{subject}", column or "the row").replace("{}", column or "…")
    words = re.sub(r"\{\w*\}", "…", words.replace("{does}", "fits"))
    return name if words == "…" else f"{name}: {words}"
