"""Frame scores on disk, as sed_scores_eval keeps them: one table a recording.

A table has `onset`, `offset` and a column a class. A raw table lists a recording's windows one
after another, and `NAME.clips.csv` beside it has one row a window, with its clip scores.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np

from sedkit.data.labels.columns import LABEL
from sedkit.data.tables import (
    HEAD_LINES,
    column_key,
    format_rows,
    is_number,
    parse_table,
    read_head,
    read_numbers,
    read_table,
    separator_for,
)
from sedkit.errors import InputError
from sedkit.files import atomic
from sedkit.metrics.timeline import LATEST
from sedkit.scores import Scores

_TIMES = ("onset", "offset")
# Seconds by which a frame may start away from the end of the one before, through rounding.
_ROUNDING = 1e-4


def clips_path(table: Path) -> Path:
    """Where the clip scores of a raw table are."""
    return table.with_suffix(".clips.csv")


@contextmanager
def score_writer(
    path: Path, classes: Sequence[str], *, raw: bool = False
) -> Iterator[Callable[[Scores], None]]:
    """Yield a function that adds the next piece of a curve, or with `raw` the next window.

    The table appears when the block ends well.
    """
    with ExitStack() as stack:
        add_frames = stack.enter_context(_row_writer(path, classes))
        add_clips = stack.enter_context(_row_writer(clips_path(path), classes)) if raw else None

        def write(scores: Scores) -> None:
            add_frames(scores.edges, scores.frames)
            if add_clips:
                add_clips(scores.edges[[0, -1]], scores.clip[None])

        yield write
    if not raw:  # Those of the table that this one replaced.
        clips_path(path).unlink(missing_ok=True)


@contextmanager
def _row_writer(
    path: Path, classes: Sequence[str]
) -> Iterator[Callable[[np.ndarray, np.ndarray], None]]:
    separator = separator_for(path)
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.write(format_rows([[*_TIMES, *classes]], separator))

        def write(edges: np.ndarray, values: np.ndarray) -> None:
            # Nine digits tell any two float32 values apart.
            number = "%r" if values.dtype == np.float64 else "%.9g"
            row = separator.join(["%.6f"] * 2 + [number] * len(classes)) + "\n"
            cells = np.column_stack((edges[:-1], edges[1:], values))
            file.write(row * len(cells) % tuple(cells.ravel().tolist()))

        yield write


def is_score_table(path: Path) -> bool:
    """Whether a file holds frame scores rather than events, going by its first rows."""
    if path.suffix.lower() != ".tsv":
        return False
    table = parse_table(path, read_head(path, HEAD_LINES + 5), _TIMES, problems=[])
    keys = set(map(column_key, table.header))
    named = sum(map(bool, table.header))
    if not keys >= set(_TIMES) or named < 3 or keys & {"filename", "eventlabel", "label"}:
        return False
    # A class may be called `sound`, as a column of labels may. Only the labels are words.
    labels = [column for name in LABEL if (column := table.column(name)) is not None]
    cells = [row[column] for row in table.rows for column in labels]
    return not labels or (len(table.header) > 3 and bool(cells) and all(map(is_number, cells)))


def read_score_table(path: Path) -> tuple[Scores, ...]:
    """A recording's windows: just one, unless the table is raw. Classes are in the table's order.

    Without clip scores, each curve's maximum stands in.
    """
    classes, onsets, offsets, frames = _read(path)
    if not clips_path(path).exists():
        return (Scores(frames, _edges(path, onsets, offsets), classes, frames.max(axis=0)),)

    clip_classes, _, ends, clips = _read(clips_path(path))
    bounds = _window_bounds(onsets, offsets, ends)
    if clip_classes != classes or bounds is None:
        raise InputError(
            f"{clips_path(path)}: its classes or windows are not those of {path.name}; "
            "write both again, or remove this file"
        )
    return tuple(
        Scores(frames[a:b], _edges(path, onsets[a:b], offsets[a:b], a), classes, clip)
        for (a, b), clip in zip(pairwise(bounds), clips, strict=True)
    )


def _read(path: Path) -> tuple[tuple[str, ...], np.ndarray, np.ndarray, np.ndarray]:
    header, values = read_numbers(path, _TIMES)
    keys = list(map(column_key, header))
    # The first of each name is the time, as a class may be called `onset` too.
    times = [keys.index(time) for time in _TIMES if time in keys]
    # pandas writes its index as a column without a name.
    columns = [column for column, name in enumerate(header) if name and column not in times]
    classes = tuple(" ".join(header[column].split()) for column in columns)
    if len(times) < 2 or not 0 < len(set(classes)) == len(classes):
        raise InputError(f"{path}:1: expected the columns onset, offset, and each class once")
    if not len(values):
        raise InputError(f"{path}: no rows; give one row a frame")
    onsets, offsets = (values[:, column].copy() for column in times)
    return classes, onsets, offsets, values.take(columns, axis=1)


def _window_bounds(onsets: np.ndarray, offsets: np.ndarray, ends: np.ndarray) -> list[int] | None:
    """The rows at which windows start, and the number of rows; None if `ends` do not fit."""
    if len(ends) == 1:
        return [0, len(onsets)]
    bounds = [0]
    for row, offset in enumerate(offsets.tolist(), 1):
        if len(bounds) <= len(ends) and abs(offset - ends[len(bounds) - 1]) <= _ROUNDING:
            bounds.append(row)
    return bounds if len(bounds) == len(ends) + 1 and bounds[-1] == len(onsets) else None


def _edges(path: Path, onsets: np.ndarray, offsets: np.ndarray, first_row: int = 0) -> np.ndarray:
    edges = np.append(onsets, offsets[-1])
    bad = (onsets < 0) | (edges[1:] <= onsets) | (offsets < onsets) | (offsets > LATEST)
    bad[1:] |= abs(onsets[1:] - offsets[:-1]) > _ROUNDING
    if bad.any():
        row = int(bad.argmax())
        line = read_table(path, _TIMES).lines[first_row + row]
        raise InputError(
            f"{path}:{line}: a frame from {onsets[row]:g} to {offsets[row]:g} s is out of order; "
            "each frame must end after it starts, where the next one starts"
        )
    return edges
