"""Finds where a file was in the split of the run whose weights training starts from."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from sedkit.data.dataset import HELD_OUT, SplitRow, checksum


class InheritedSplit:
    """A file is known by its path or, if it has moved, by its name and its bytes."""

    def __init__(self, rows: Iterable[SplitRow]) -> None:
        self._by_path: dict[str, list[SplitRow]] = defaultdict(list)
        self._by_name: dict[str, dict[int, list[SplitRow]]] = defaultdict(dict)
        for row in rows:
            if row.subset != "unlabeled":
                self._by_path[_composed(row.path.resolve())].append(row)
                if row.checksum is not None:
                    self._by_name[_composed(row.path.name)].setdefault(row.checksum, []).append(row)
        self._checksum = cache(checksum)

    def rows(self, path: Path) -> list[SplitRow]:
        """The stretches of a file that had labels in that run."""
        if self._by_path and (found := self._by_path.get(_composed(path.resolve()))):
            return found
        namesakes = self._by_name.get(_composed(path.name))
        return namesakes.get(self._checksum(path), []) if namesakes else []

    def learnt_outside(self, paths: Iterable[Path]) -> tuple[SplitRow, ...]:
        """The training audio in other files than these. The weights go on knowing it."""
        used = {row for path in paths for row in self.rows(path)}
        rows = (row for rows in self._by_path.values() for row in rows)
        return tuple(row for row in rows if row.subset not in HELD_OUT and row not in used)


def _composed(path: Path | str) -> str:
    """Reading a table composes the accents of the paths in it."""
    return unicodedata.normalize("NFC", str(path))
