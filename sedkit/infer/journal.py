"""What a detection job has done so far, so that it can go on after any interruption.

The journal is JSON lines, to which a running job only adds. The first holds the job's settings. It
also says which files are the job's own: resuming replaces those, and never one that a person made.
Every process but the first adds to a numbered part of its own.
"""

import glob
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sedkit.errors import InputError
from sedkit.events import Event
from sedkit.files import write_text
from sedkit.infer.sources import Source

Stamp = list[int]


class Journal:
    """With no `path`, nothing is kept."""

    def __init__(self, path: Path | None, settings: dict[str, Any]) -> None:
        self._main = self._path = path
        self._settings = settings
        self._finished: dict[str, dict[str, Any]] = {}
        self._outputs: dict[str, Stamp | None] = {}  # None while it is being written

    def exists(self) -> bool:
        return self._main is not None and self._main.exists()

    def recall(self) -> None:
        """Take up an interrupted job, which must have had the same settings, but not ranks."""
        if self._main and self.exists():
            for path in self._main, *self._parts():
                self._read(path)

    def start(self) -> None:
        """Begin the first process's file, which takes in all that was recalled."""
        if self._main:
            recalled = {"outputs": self._outputs, "finished": self._finished}
            write_text(self._main, "\n".join(map(json.dumps, [self._settings, recalled])))
            self._remove_parts()

    def start_part(self, number: int) -> None:
        """Add to a file of this process's own from now on. The first must have started."""
        if self._main:
            self._path = self._main.with_name(f"{self._main.name}.{number}")
            write_text(self._path, json.dumps(self._settings))

    def events(self, source: Source) -> list[Event] | None:
        """A recording's events, if it was finished and has not changed since."""
        entry = self._finished.get(source.name)
        if entry is None or entry["audio"] != _stamp(source.path):
            return None
        return [Event(*fields) for fields in entry["events"]]

    def owns(self, output: Path) -> bool:
        """Whether the job wrote this file, and nobody has changed it since."""
        return self._outputs.get(str(output.absolute()), []) in (None, _stamp(output))

    @contextmanager
    def writing(self, outputs: Sequence[Path]) -> Iterator[None]:
        """Claim files before they appear, since the job may be killed just as they do."""
        claimed = [output.absolute() for output in outputs]
        self._add("outputs", {str(output): None for output in claimed})
        try:
            yield
        finally:
            self._add("outputs", {str(output): _stamp(output) for output in claimed})

    def finish(self, source: Source, events: Sequence[Event]) -> None:
        self._add("finished", {source.name: {"audio": _stamp(source.path), "events": events}})

    def remove(self) -> None:
        if self._main:
            self._remove_parts()
            self._main.unlink(missing_ok=True)

    def _parts(self) -> list[Path]:
        main = self._main
        found = main.parent.glob(f"{glob.escape(main.name)}.*") if main else ()
        return [path for path in found if path.suffix[1:].isdigit()]

    def _remove_parts(self) -> None:
        for path in self._parts():
            path.unlink()

    def _read(self, path: Path) -> None:
        with path.open("rb") as lines:
            entries = map(_entry, lines)
            earlier = next(entries, {})
            if changed := [key for key, now in self._settings.items() if earlier.get(key) != now]:
                raise InputError(
                    f"{path}: the interrupted job had another {' and '.join(changed)}; "
                    "repeat its command with --resume, or start again with --force alone"
                )
            for entry in entries:
                self._outputs |= entry.get("outputs", {})
                self._finished |= entry.get("finished", {})

    def _add(self, kind: str, items: dict[str, Any]) -> None:
        if self._path is None or not items:
            return
        with self._path.open("a") as file:
            # The line break comes first, to set the entry apart from one that was cut short.
            file.write("\n" + json.dumps({kind: items}))


def _entry(line: bytes) -> dict[str, Any]:
    try:
        return json.loads(line)
    except ValueError:
        return {}  # Cut short by a kill or a full disk: that work is done again.


def _stamp(path: Path) -> Stamp:
    if not path.exists():
        return [-1]
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]
