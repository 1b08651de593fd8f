"""Delimited text: the one reader and the one writer, for labels, durations and scores."""

from sedkit.data.tables.numbers import read_numbers
from sedkit.data.tables.reading import (
    HEAD_LINES,
    MAX_CELLS,
    Table,
    column_key,
    is_number,
    parse_table,
    read_table,
)
from sedkit.data.tables.text import check_limit, read_head, read_text
from sedkit.data.tables.writing import bare_cell, format_rows, separator_for, write_table

__all__ = [
    "HEAD_LINES",
    "MAX_CELLS",
    "Table",
    "bare_cell",
    "check_limit",
    "column_key",
    "format_rows",
    "is_number",
    "parse_table",
    "read_head",
    "read_numbers",
    "read_table",
    "read_text",
    "separator_for",
    "write_table",
]
