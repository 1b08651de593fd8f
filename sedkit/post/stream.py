"""The one path from windows of scores to events, for files and live input alike."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sedkit.events import Event
from sedkit.post.spans import find_spans
from sedkit.post.windows import Stitcher, grid_of, join_edges
from sedkit.scores import Scores

if TYPE_CHECKING:
    from sedkit.post.settings import PostProcessing


@dataclass
class _Open:
    """An event that may still grow. `stop` counts frames from the start of the recording."""

    onset: float
    offset: float
    stop: int
    peak: float


class EventStream:
    """Takes a recording's windows in order, and gives each event once it has ended.

    `push` and `finish` return the events that ended and the next piece of the smoothed curves,
    which may have no frames. Memory does not grow with the recording or with its events.
    """

    def __init__(self, post: "PostProcessing") -> None:
        self._post = post
        self._segmenter = post.segmenter.build()
        self._reach = max(self._segmenter.reach(own.settings) for own in post.classes.values())
        self.delay: float = self._reach + self._segmenter.gap
        """An event is returned by the first window that starts this many seconds after its end,
        give or take two frames."""
        self._classes: tuple[str, ...] = ()
        self._clip = np.zeros(1, np.float32)  # The highest clip scores so far.

    def push(self, window: Scores) -> tuple[list[Event], Scores]:
        if not self._classes:
            self._start(window)
        gated = self._post.gated(window)
        adapted = [
            gated.adapted(row, self._segmenter, settings)
            for row, settings in enumerate(self._settings)
        ]
        self._clip = np.maximum(self._clip, window.clip)
        return self._advance(*self._stitcher.push(np.array(adapted), window.edges))

    def finish(self) -> tuple[list[Event], Scores]:
        if not self._classes:
            classes = tuple(self._post.classes)
            return [], Scores(
                np.zeros((0, len(classes))), np.zeros(1), classes, np.zeros(len(classes))
            )
        return self._advance(*self._stitcher.finish(), last=True)

    def _start(self, window: Scores) -> None:
        self._post.check_classes(window.classes)
        self._classes = window.classes
        self._settings = [self._post.classes[label].settings for label in window.classes]
        self._grid = grid_of(window.edges)
        space = self._segmenter.space(self._grid)
        self._smoothings = [tuple(space.until("smooth", own).items()) for own in self._settings]
        self._margin = math.ceil(self._reach / self._grid.hop) + (self._reach > 0)
        self._gap = self._grid.frames(self._segmenter.gap)
        self._stitcher = Stitcher(len(window.classes))
        # Stitched frames: the first `_context` of them are done, and kept for smoothing the rest.
        self._curves = np.zeros((len(window.classes), 0), np.float32)
        self._edges = np.zeros(1)
        self._context = 0
        self._done = 0
        self._open: dict[int, _Open] = {}

    def _advance(
        self, curves: np.ndarray, edges: np.ndarray, last: bool = False
    ) -> tuple[list[Event], Scores]:
        """Take stitched frames, and decide on all that have their margin of later frames."""
        self._curves = np.concatenate([self._curves, curves], axis=1)
        self._edges = join_edges([self._edges, edges])
        stop = max(self._context, self._curves.shape[1] - (0 if last else self._margin))
        edges = self._edges[self._context : stop + 1]
        smoothed, on, hold = self._decide(slice(self._context, stop))
        events = self._follow(smoothed, on, hold, edges) if stop > self._context else []
        ended = [row for row, e in self._open.items() if last or self._done - e.stop > self._gap]
        events += [self._close(row) for row in ended]
        dropped = max(0, stop - self._margin)
        self._curves, self._edges = self._curves[:, dropped:], self._edges[dropped:]
        self._context = stop - dropped
        events.sort(key=lambda event: (event.offset, event.label))
        return events, Scores(smoothed.T, edges, self._classes, self._clip)

    def _decide(self, new: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The new frames' smoothed curves, and their decisions between two false frames."""
        smoothed = np.zeros_like(self._curves[:, new])
        on, hold = np.zeros((2, len(smoothed), smoothed.shape[1] + 2), bool)
        for row, curve in self._smoothed() if smoothed.size else ():
            context = self._settings[row], self._grid
            smoothed[row] = curve[0, new]
            on[row, 1:-1] = self._segmenter.detect(curve, *context)[0, new]
            if (held := self._segmenter.hold(curve, *context)) is not None:
                hold[row, 1:-1] = held[0, new]
        return smoothed, on, hold

    def _smoothed(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each row that is not all zeros, as (1, frames). Those smoothed alike share one call."""
        alike = defaultdict(list)
        for row in np.flatnonzero(self._curves.any(axis=1)).tolist():
            alike[self._smoothings[row]].append(row)
        for settings, rows in alike.items():
            curves = self._segmenter.smooth(self._curves[rows], dict(settings), self._grid)
            yield from zip(rows, curves[:, None], strict=True)

    def _follow(
        self, smoothed: np.ndarray, on: np.ndarray, hold: np.ndarray, edges: np.ndarray
    ) -> list[Event]:
        """Extend the open events and start new ones. Returns those that a new one displaced."""
        for row, event in self._open.items():
            on[row, 1] |= hold[row, 1] and event.stop == self._done
        firsts, stops = find_spans(on.ravel(), hold.ravel())
        rows, firsts = np.divmod(firsts - 1, on.shape[1])
        stops = (stops - 1) % on.shape[1]
        closed = []
        for row, first, stop in zip(rows.tolist(), firsts.tolist(), stops.tolist(), strict=True):
            if row in self._open and self._done + first - self._open[row].stop > self._gap:
                closed.append(self._close(row))
            event = self._open.setdefault(row, _Open(float(edges[first]), 0.0, 0, 0.0))
            event.offset, event.stop = float(edges[stop]), self._done + stop
            event.peak = max(event.peak, float(smoothed[row, first:stop].max()))
        self._done += smoothed.shape[1]
        return closed

    def _close(self, row: int) -> Event:
        event = self._open.pop(row)
        return Event(event.onset, event.offset, self._classes[row], event.peak)
