"""Reads a reference, a system's output and durations, and finds every way they fail to fit."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sedkit.console import note, progress
from sedkit.data.labels import SUFFIXES, scan_labels, similar_names
from sedkit.data.tables import read_text
from sedkit.errors import InputError
from sedkit.events import Event, Labels
from sedkit.metrics.curves import fault
from sedkit.metrics.extents import Source, StrPath, read_durations, within_spans
from sedkit.metrics.names import match_names
from sedkit.metrics.score_tables import is_score_table, read_score_table
from sedkit.metrics.timeline import LATEST
from sedkit.scores import Scores


@dataclass(frozen=True)
class Inputs:
    """All by the reference's names for its recordings. There are `predicted` or `windows`."""

    labels: dict[str, Labels]
    durations: dict[str, float] | None
    classes: tuple[str, ...]
    predicted: dict[str, Labels]
    windows: dict[str, tuple[Scores, ...]]
    """With the same order of classes in all."""


@dataclass
class _Side:
    """What one source holds, and where each recording and class first appears in it."""

    problems: list[str]
    labels: dict[str, Labels] = field(default_factory=dict)
    windows: dict[str, tuple[Scores, ...]] = field(default_factory=dict)
    recordings: dict[str, str] = field(default_factory=dict)
    classes: dict[str, str] = field(default_factory=dict)
    nameless: bool = False
    """Whether the source is one file that does not say which recording it describes."""


def read_inputs(
    reference: Source,
    predictions: Source,
    durations: Source | None = None,
    spans: StrPath | None = None,
) -> Inputs:
    """Read and check them all. Score tables give their own durations, unless others are given."""
    problems: list[str] = []
    truth = _read_side(reference, "reference", problems)
    if truth.windows:
        problems.append(f"{_title(reference, 'reference')}: holds scores; give the labels first")
    labels = {name: known for name, known in truth.labels.items() if known != Labels()}
    if not labels and not problems:
        problems.append(f"{_title(reference, 'reference')}: labels no recording; add its rows")
    # Without all of the reference's recordings, every name of theirs would be one more problem.
    readable = not problems
    if spans is not None and readable:
        labels = within_spans(labels, spans, problems)

    system = _read_side(predictions, "predictions", problems)
    # A lone file that names no recording is about the reference's only one, or has nothing to say.
    if system.nameless and (truth.nameless or not system.classes):
        names = dict(zip(system.recordings, truth.recordings, strict=False))
    else:
        names = match_names(system.recordings, truth.recordings, problems if readable else [])
    problems += _misspellings(truth.classes, system.classes)
    names = {name: recording for name, recording in names.items() if recording in labels}
    windows = {names[name]: each for name, each in system.windows.items() if name in names}
    if system.windows and readable:
        place, remedy = _title(predictions, "predictions"), "score every clip of the reference"
        missing = sorted(labels.keys() - names.values())
        problems += [f"{place}: no scores for {name}; {remedy}" for name in missing]

    seconds = None
    if durations is not None:
        seconds = read_durations(durations, labels, problems)
    if problems:
        raise InputError(*problems)
    if windows:
        windows = {name: windows[name] for name in labels}
        seconds = seconds or {name: float(each[-1].edges[-1]) for name, each in windows.items()}
    predicted = {names[name]: each for name, each in system.labels.items() if name in names}
    classes = tuple(sorted(truth.classes | system.classes))
    return Inputs(labels, seconds, classes, predicted, windows)


def _title(source: Source, role: str) -> str:
    return role if isinstance(source, Mapping) else str(source)


def _read_side(source: Source, role: str, problems: list[str]) -> _Side:
    side = _Side(problems)
    if isinstance(source, Mapping):
        for name, value in source.items():
            _add_value(side, name, value, f"{role}[{name!r}]")
        return side
    path = Path(source)
    root, files = (path, _files_in(path)) if path.is_dir() else (path.parent, [path])
    tables = [file for file in files if file.suffix.lower() == ".tsv"]
    try:
        if not files:
            problems.append(f"{path}: no label files or score tables here; check the path")
        elif tables and is_score_table(tables[0]):
            _add_score_tables(side, root, tables)
        elif root == path or role == "reference" or read_text(path).strip():
            for file in files:
                _add_label_file(side, root, file)
    except InputError as error:
        problems += error.problems
    side.nameless &= root != path
    return side


def _files_in(folder: Path) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )


def _name_in(root: Path, file: Path, stem: str) -> str:
    """The recording that a file is named after. macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", file.relative_to(root).with_name(stem).as_posix())


def _add_value(side: _Side, name: str, value: Any, place: str) -> None:
    side.recordings[name] = place
    try:
        if isinstance(value, Scores):
            _require_names(value.classes)
            if found := fault(value, value.classes):
                raise InputError(found)
            _add_windows(side, name, (value,), place)
        else:
            side.labels[name] = known = _as_labels(value)
            for label in known.present:
                side.classes.setdefault(label, place)
    except InputError as error:
        side.problems += [f"{place}: {problem}" for problem in error.problems]


def _as_labels(value: Any) -> Labels:
    try:
        known = value if isinstance(value, Labels) else Labels(tuple(Event(*e) for e in value))
    except TypeError:
        raise InputError("expected events; give a list of (onset, offset, class name)") from None
    _require_names(event.label for event in known.events or ())
    _require_names(known.tags or ())
    return known


def _require_names(classes: Iterable[object]) -> None:
    for label in classes:
        if not isinstance(label, str):
            raise InputError(f"the class {label!r} is not text; give its name, or str() of its id")


def _add_label_file(side: _Side, root: Path, file: Path) -> None:
    found = scan_labels(file)
    side.problems += found.problems
    for remark in found.notes:
        note(remark)
    if found.kind == "files" and found.rows:
        side.problems.append(f"{file}: only lists files; add onset, offset and event_label")
    side.nameless = bool(found.rows) and all(row.recording is None for row in found.rows)
    lines: dict[str | None, int] = {}
    for row in found.rows:
        lines.setdefault(row.recording, row.line)
        if row.label and row.label not in side.classes:
            side.classes[row.label] = found.place(row.line)
        if row.offset and row.offset > LATEST:
            problem = f"the offset {row.offset:g} is past {LATEST:,} s; give times in seconds"
            side.problems.append(f"{found.place(row.line)}: {problem}")
    for key, known in found.labels().items():
        name = _name_in(root, file, key) if side.nameless else key
        place = found.place(lines.get(key, lines.get(None, 1)))
        if (earlier := side.recordings.setdefault(name, place)) != place:
            side.problems.append(f"{place}: {name} is also in {earlier}; keep one of them")
        side.labels[name] = known


def _add_score_tables(side: _Side, root: Path, tables: list[Path]) -> None:
    side.nameless = True
    with progress("Reading scores", len(tables)) as update:
        for table in tables:
            name = _name_in(root, table, table.stem)
            side.recordings[name] = str(table)
            try:
                _add_windows(side, name, read_score_table(table), f"{table}:1")
            except InputError as error:
                side.problems += error.problems
            update(advance=1)


def _add_windows(side: _Side, name: str, windows: tuple[Scores, ...], place: str) -> None:
    own = windows[0].classes
    if not side.windows:
        side.classes = dict.fromkeys(own, place)
    classes = tuple(side.classes)
    if odd := set(own).symmetric_difference(classes):
        first = side.classes[classes[0]]
        problem = f"only one of this and {first} has {', '.join(sorted(odd))}"
        side.problems.append(f"{place}: {problem}; give all the same classes")
    elif own != classes:
        order = list(map(own.index, classes))
        windows = tuple(
            Scores(w.frames[:, order], w.edges, classes, w.clip[order]) for w in windows
        )
    side.windows[name] = windows


def _misspellings(wanted: dict[str, str], given: dict[str, str]) -> list[str]:
    places = given | wanted
    problems = []
    for group in similar_names(places):
        first, *others = sorted(group, key=lambda label: label not in wanted)
        problems += [
            f"{places[label]}: the class {label!r} is spelled {first!r} in {places[first]}; "
            "use one spelling"
            for label in others
        ]
    return problems
