"""Events as text. Each format is made a recording at a time, so that a pipe sees it early."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence

from sedkit.data.tables import bare_cell, format_rows
from sedkit.events import Event

Results = Iterable[tuple[str, Sequence[Event]]]
"""Each recording's name and events."""

LABEL_SUFFIXES = {"audacity": ".txt", "raven": ".Table.1.selections.txt"}
"""The formats that have one file a recording."""

_RAVEN_HEADER = (
    *("Selection", "View", "Channel", "Begin Time (s)", "End Time (s)"),
    *("Low Freq (Hz)", "High Freq (Hz)", "Annotation", "Confidence"),
)


def dcase_table(results: Results, separator: str) -> Iterator[str]:
    """As in DESED, a recording without events has a row with its name alone."""
    yield format_rows([("filename", "onset", "offset", "event_label")], separator)
    for name, events in results:
        rows = [(name, *_times(event), event.label) for event in events]
        yield format_rows(rows or [(name, "", "", "")], separator)


def json_array(results: Results) -> Iterator[str]:
    """The rows of the DCASE table with their confidences, one a line."""
    nothing = dict.fromkeys(("onset", "offset", "event_label", "confidence"))
    yield "["
    lead = "\n  "
    for name, events in results:
        for fields in map(_fields, events) if events else [nothing]:
            yield lead + json.dumps({"filename": name} | fields, ensure_ascii=False)
            lead = ",\n  "
    yield "\n]\n"


def json_line(event: Event) -> str:
    return json.dumps(_fields(event), ensure_ascii=False)


def audacity_labels(events: Sequence[Event]) -> str:
    return "".join("\t".join([*_times(event), bare_cell(event.label)]) + "\n" for event in events)


def raven_table(events: Sequence[Event], top: float) -> str:
    """Selections reach from 0 to `top` Hz, since a detector does not place a sound in frequency."""
    rows = [
        (number, "Spectrogram 1", 1, *_times(event), 0.0, top, event.label, _confidence(event))
        for number, event in enumerate(events, 1)
    ]
    return format_rows([_RAVEN_HEADER, *rows])


def _fields(event: Event) -> dict[str, object]:
    onset, offset = map(float, _times(event))
    return {
        "onset": onset,
        "offset": offset,
        "event_label": event.label,
        "confidence": _confidence(event),
    }


def _times(event: Event) -> list[str]:
    """Microseconds, rounded down so that no event ends after its recording."""
    return [f"{math.floor(time * 1e6 + 1e-4) / 1e6:.6f}" for time in (event.onset, event.offset)]


def _confidence(event: Event) -> float | None:
    return None if event.confidence is None else round(event.confidence, 4)
