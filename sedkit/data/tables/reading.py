"""Reads tables as people and spreadsheets save them."""

import csv
import math
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from sedkit.data.tables.text import check_limit, read_text
from sedkit.data.tables.writing import FORMULA
from sedkit.errors import InputError

MAX_LINES = 1_000_000
MAX_CELLS = 10_000_000
MAX_COLUMNS = 5_000
HEAD_LINES = 30
"""How far down the header may be."""

_SEPARATORS = "\t;,"
_POINT_NUMBER = re.compile(r"[-+]?\d*\.\d+([eE][-+]?\d+)?")
_COMMA_NUMBER = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_NUMBER = re.compile(r"[-+]?(\d+|\d*[.,]\d+)([eE][-+]?\d+)?")
_FILE_NAME = re.compile(r".+\.[A-Za-z]\w{2,3}")
# A cell that opens with a quote. It is `quoted` if it ends with one before the next row of times.
_OPENS_QUOTE = re.compile(
    r'(?<![^\t\n]) *"(?:'
    r'(?P<quoted>(?:[^"\n]|""|\n(?![^"\n]*\d\t\d[\d.,]*\t))*+"(?![^\t\n]))'
    r"|[^\t\n]*)"
)


@dataclass
class Table:
    """Stripped cells in Unicode NFC. Empty rows are gone, and all rows are equally wide."""

    path: Path
    separator: str
    header: list[str]
    """As written; empty if no row names a known column."""
    rows: list[list[str]]
    lines: list[int]
    """The line of the file on which each row starts."""

    def column(self, *names: str) -> int | None:
        """The position of the first of these names in the header, however it is spelled there."""
        keys = [column_key(cell) for cell in self.header]
        for key in map(column_key, names):
            if keys.count(key) > 1:
                name = self.header[keys.index(key)]
                raise InputError(f"{self.path}: two columns are called {name}; remove one")
            if key in keys:
                return keys.index(key)
        return None

    def number(self, cell: str) -> float:
        """Read a finite number, or raise ValueError with the cause and the remedy."""
        try:
            value = float(cell)
        except ValueError:
            value = self._comma_number(cell)
        if not math.isfinite(value) or "_" in cell:
            found = repr(cell[:40]) if cell else "an empty cell"
            raise ValueError(f"{found} is not a number; write one such as 12.5")
        return value

    def _comma_number(self, cell: str) -> float:
        if not _COMMA_NUMBER.fullmatch(cell):
            return math.nan
        if not self._has_decimal_commas:
            raise ValueError(
                f"the comma in {cell!r} may mark decimals or thousands; "
                "write all numbers with a decimal point and no other mark"
            )
        return float(cell.replace(",", "."))

    @cached_property
    def _has_decimal_commas(self) -> bool:
        cells = [cell for row in self.rows for cell in row]
        if any(map(_POINT_NUMBER.fullmatch, cells)):
            return False
        with_comma = filter(_COMMA_NUMBER.fullmatch, cells)
        return self.separator == ";" or not all(map(_MAYBE_THOUSANDS.fullmatch, with_comma))


@lru_cache(maxsize=MAX_COLUMNS)
def column_key(name: str) -> str:
    """What the spellings of a column name share: `Event Label` and `event_label` are equal."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number, with a decimal point or comma."""
    return bool(_NUMBER.fullmatch(cell))


def read_table(path: Path, known: Collection[str], problems: list[str] | None = None) -> Table:
    """Read a table with tabs, semicolons or commas.

    The header is the row near the top with the most `known` column names, and what is above it
    is a title. Rows wider than the header are added to `problems`, or else raised.
    """
    return parse_table(path, read_text(path), known, problems)


def parse_table(
    path: Path, text: str, known: Collection[str], problems: list[str] | None = None
) -> Table:
    """`read_table`, for text that `read_text` has already read from `path`."""
    separator, header, skipped, body = find_header(path, text, known)
    rows, lines = _split(path, body, separator, skipped)
    if header and _ends_in_index(rows, len(header)):
        header.append("")
    width = len(header) or max(map(len, rows), default=0)
    check_limit(path, width, MAX_COLUMNS, "columns")
    check_limit(path, width * len(rows), MAX_CELLS, "cells")
    table = Table(path, separator, header, [], [])
    too_wide = []
    for row, line in zip(rows, lines, strict=True):
        if len(row) > width:
            too_wide.append(
                f"{path}:{line}: {len(row)} cells under {width} column names; name every column, "
                f"and put a cell that holds {separator!r} in double quotes"
            )
        # Tables joined end to end repeat their header, and pasted ones end in a code fence.
        elif row != header and row != ["```"]:
            table.rows.append(row if len(row) == width else row + [""] * (width - len(row)))
            table.lines.append(line)
    if problems is not None:
        problems += too_wide
    elif too_wide:
        raise InputError(*too_wide)
    return table


def find_header(path: Path, text: str, known: Collection[str]) -> tuple[str, list[str], int, str]:
    """Return the separator, the header, the number of lines down to it, and the text below."""
    if len(text) > MAX_LINES:
        check_limit(path, text.count("\n"), MAX_LINES, "lines")
    head = text.split("\n", HEAD_LINES)[:HEAD_LINES]
    keys = set(map(column_key, known))
    # Labels and decimals hold commas, so tabs and semicolons win even on somewhat fewer lines.
    counts = {mark: sum(mark in line for line in head) for mark in _SEPARATORS}
    likely = next(mark for mark in _SEPARATORS if 2 * counts[mark] >= max(counts.values()))
    separator, header, skipped, most = likely, [], 0, 0
    for number, line in enumerate(head, 1):
        check_limit(path, max(map(line.count, _SEPARATORS)), MAX_COLUMNS, "columns")
        splits = {mark: _cells(line, mark) for mark in _SEPARATORS if mark in line}
        is_data = sum(map(is_number, splits.get(likely, ()))) > 1
        for mark, cells in (splits or {"\t": _cells(line, "\t")}).items():
            named = len(keys.intersection(map(column_key, cells)))
            # One known word beside numbers or a file name is a label that is called `start`.
            if named > max(most, is_data or any(map(_FILE_NAME.fullmatch, cells))):
                separator, header, skipped, most = mark, cells, number, named
        if is_data or most > 1:
            break
    body = text[sum(map(len, head[:skipped])) + skipped :]
    if len(body) > MAX_CELLS:
        check_limit(path, body.count(separator), MAX_CELLS, "cells")
    return separator, header, skipped, body


def _cells(line: str, separator: str) -> list[str]:
    """One line's cells, leniently: it may be a title, or use another separator."""
    shortened = line[: csv.field_size_limit()]
    return _tidy(next(csv.reader([shortened], delimiter=separator, skipinitialspace=True)), True)


def _split(
    path: Path, body: str, separator: str, skipped: int
) -> tuple[list[list[str]], list[int]]:
    """Return the rows that are not empty, and their line numbers."""
    if separator == "\t" and '"' in body and "\t" in body:
        body = _OPENS_QUOTE.sub(_quoted, body)
    source = (match[0] for match in re.finditer(".*\n|.+", body)) if '"' in body else None
    reader = csv.reader(
        source or body.split("\n"), delimiter=separator, skipinitialspace=True, strict=True
    )
    escaped = "'" in body
    rows, lines, line = [], [], skipped + 1
    try:
        for cells in reader:
            if row := _tidy(cells, escaped):
                rows.append(row)
                lines.append(line)
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        remedy = 'a cell that opens with " must end with it, and double any " inside'
        raise InputError(f"{path}:{line}: not a table row ({error}); {remedy}") from None
    return rows, lines


def _quoted(cell: re.Match[str]) -> str:
    """Audacity and Raven never quote, so between tabs a quote that encloses no cell is text."""
    return cell[0] if cell["quoted"] else '"' + cell[0].replace('"', '""') + '"'


def _ends_in_index(rows: list[list[str]], named: int) -> bool:
    """Whether the nameless index that pandas writes comes after the named columns."""
    return bool(rows) and all(row[named:] == [str(number)] for number, row in enumerate(rows))


def _tidy(cells: list[str], escaped: bool) -> list[str]:
    row = list(map(str.strip, cells))
    while row and not row[-1]:
        row.pop()
    if escaped:
        return [cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell for cell in row]
    return row
