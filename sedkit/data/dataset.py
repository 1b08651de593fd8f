"""A checked data set: which stretch of which file is in which subset, and what is known of it."""

import hashlib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sedkit.data.tables import read_table, write_table
from sedkit.errors import InputError
from sedkit.events import Labels, Span

TRAINING = ("strong", "weak", "unlabeled")
HELD_OUT = ("validation", "test")
SUBSETS = (*TRAINING, *HELD_OUT)


@dataclass(frozen=True, slots=True)
class Recording:
    """An audio file, or a stretch of one. Label times count from `start`."""

    name: str
    """Unique in its subset."""
    path: Path
    start: float
    duration: float
    labels: Labels

    @property
    def spans(self) -> tuple[Span, ...]:
        """The parts that the labels speak of."""
        return ((0.0, self.duration),) if self.labels.spans is None else self.labels.spans

    @property
    def labelled_seconds(self) -> float:
        return sum(end - start for start, end in self.spans)


@dataclass(frozen=True)
class Dataset:
    """Any subset may be empty. Held-out recordings have only tags if nothing has events."""

    classes: tuple[str, ...]
    strong: tuple[Recording, ...] = ()
    weak: tuple[Recording, ...] = ()
    unlabeled: tuple[Recording, ...] = ()
    validation: tuple[Recording, ...] = ()
    test: tuple[Recording, ...] = ()
    notes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """The files that were missing, if skipping them was asked for."""
    top_frequencies: dict[str, float] = field(default_factory=dict)
    """For each class whose labels give one, the median upper frequency in hertz."""
    learnt: tuple["SplitRow", ...] = ()
    """Other audio, on which the weights that training starts from were trained."""

    @property
    def subsets(self) -> dict[str, tuple[Recording, ...]]:
        return {subset: getattr(self, subset) for subset in SUBSETS}

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the audio, labels or split, but not their location. Reads every file."""
        digest = hashlib.sha256(repr(self.classes).encode())
        for subset, recording in self._members():
            labels = recording.labels
            sets = [None if s is None else sorted(s) for s in (labels.tags, labels.classes)]
            crc = self._checksums[recording.path]
            stretch = recording.name, recording.start, recording.duration, crc
            digest.update(repr((subset, stretch, labels.events, labels.spans, sets)).encode())
        return digest.hexdigest()

    def save_split(self, path: Path) -> None:
        """Write a table of the stretch of audio that each recording of each subset is."""
        rows = [
            SplitRow(subset, r.name, r.path, r.start, r.start + r.duration, self._checksums[r.path])
            for subset, r in self._members()
        ]
        rows += [row._replace(subset="learnt") for row in self.learnt]
        cells = (
            (subset, name, str(file), f"{start:.3f}", f"{end:.3f}", crc)
            for subset, name, file, start, end, crc in rows
        )
        write_table(path, SplitRow._fields, cells)

    @cached_property
    def _checksums(self) -> dict[Path, int]:
        return {path: checksum(path) for path in {r.path for _, r in self._members()}}

    def _members(self) -> Iterator[tuple[str, Recording]]:
        return ((subset, r) for subset, recordings in self.subsets.items() for r in recordings)


class SplitRow(NamedTuple):
    subset: str
    name: str
    path: Path
    start: float
    end: float
    checksum: int | None = None
    """Of the file's bytes. The column is optional."""


def read_split(path: Path) -> list[SplitRow]:
    """Read what `Dataset.save_split` wrote."""
    table = read_table(path, SplitRow._fields)

    def row(subset: str, name: str, file: str, start: str, end: str, crc: str = "") -> SplitRow:
        times = table.number(start), table.number(end)
        return SplitRow(subset, name, Path(file), *times, int(crc) if crc else None)

    try:
        return [row(*cells) for cells in table.rows]
    except (TypeError, ValueError):
        raise InputError(f"{path}: not the split that a run saved; restore it") from None


def checksum(path: Path) -> int:
    """The CRC-32 of a file's bytes."""
    crc = 0
    with path.open("rb", buffering=0) as file:
        while piece := file.read(1 << 18):
            crc = zlib.crc32(piece, crc)
    return crc
