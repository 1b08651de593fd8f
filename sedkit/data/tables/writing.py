"""Writes tables that programs and spreadsheets can both open."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from sedkit.files import write_text

# Spreadsheets run a cell that starts like this, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[-+=@\t\r]")


def format_rows(rows: Iterable[Sequence[object]], separator: str = "\t") -> str:
    """Lines of a table. `None` is an empty cell; text that looks like a formula stays text."""
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return out.getvalue()


def bare_cell(text: str) -> str:
    """A cell between tabs, on one line, for a program that would show a table's quoting."""
    text = " ".join(text.split())
    if FORMULA.match(text):
        return f"'{text}"
    if FORMULA.match(text.lstrip('"')):  # A spreadsheet would drop the quotes and run the rest.
        return format_rows([[text]]).rstrip("\n")
    # With a space after them, the reader does not take enclosing quotes for quoting.
    return f"{text} " if text.startswith('"') and text.endswith('"') else text


def separator_for(path: Path) -> str:
    """Commas for a `.csv` file, and tabs for any other."""
    return "," if path.suffix.lower() == ".csv" else "\t"


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table atomically."""
    write_text(path, format_rows([header, *rows], separator_for(path)))
