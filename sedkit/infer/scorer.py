"""The one path from audio to scores, for validation, tuning, test and detection."""

import contextlib
import itertools
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import torch

from sedkit.data import Recording
from sedkit.errors import InputError
from sedkit.infer.windows import Layout, Window, file_windows
from sedkit.model import SILENCE
from sedkit.nn import Hardware, Network
from sedkit.nn.kernels.openmp import parallel_map
from sedkit.scores import Scores

_BATCH_ROWS = 32
"""A multiple of torch's widest vector loop, whose leftovers are rounded in another way."""
_BATCH_SECONDS = 320

Item = TypeVar("Item")
Outcome = Scores | InputError


class Scorer:
    """Runs a network over windows. A window's scores do not depend on what it is batched with."""

    def __init__(
        self,
        network: Network,
        classes: Sequence[str],
        window: float,
        hardware: Hardware,
        silence: float = SILENCE,
    ) -> None:
        self.network = network
        self.classes = tuple(classes)
        self.hardware = hardware
        rate, grid = network.features.sample_rate, network.architecture.grid
        self.layout = Layout(window, rate, grid, silence)
        self.reads_ahead = True
        """Whether another thread decodes. Where each core has a process, it gets in the way."""
        self._rows = max(1, min(_BATCH_ROWS, int(_BATCH_SECONDS / window)))

    def score(self, recordings: Sequence[Recording]) -> dict[str, tuple[Scores, ...]]:
        """Each recording's windows, by name."""
        sources = (file_windows(self.layout, r.path, r.start, r.duration) for r in recordings)
        with contextlib.closing(self.each(sources)) as scored:
            return {recording.name: tuple(next(scored)) for recording in recordings}

    def each(self, sources: Iterable[Iterable[Window]]) -> Generator[Iterator[Scores]]:
        """Yield each source's scores. Asking for the next source skips what is left of this one.

        Sources share batches. One that fails raises its `InputError` from its own iterator, and
        the others go on.
        """
        batches = _batched(itertools.chain.from_iterable(map(_caught, sources)), self._rows)
        with contextlib.closing(_read_ahead(batches) if self.reads_ahead else batches) as decoded:
            flow = itertools.chain.from_iterable(map(self._paired, decoded))
            for first in flow:
                outcomes = _one_recording(itertools.chain([first], flow))
                yield map(_raised, outcomes)
                deque(outcomes, maxlen=0)

    def windows(self, windows: Iterable[Window]) -> Iterator[Scores]:
        """The scores of windows that are at hand."""
        for batch in _batched(windows, self._rows):
            # Silent rows take no part, but one row is needed to learn the number of frames.
            heard = [window.samples for window in batch if window.samples is not None]
            frames, clips = self._forward(heard or [np.zeros(self.layout.length, np.float32)])
            rows = zip(frames, clips, strict=True)
            for window in batch:
                silent = window.samples is None
                curves, clip = (0 * frames[0], 0 * clips[0]) if silent else next(rows)
                edges = window.edges(self.layout.grid, len(curves))
                yield Scores(curves[: len(edges) - 1], edges, self.classes, clip)

    def _paired(self, batch: list[Window | InputError]) -> list[tuple[Outcome, bool]]:
        """Each item's scores or error, and whether it ends its recording."""
        scores = self.windows(item for item in batch if isinstance(item, Window))
        return [
            (next(scores), item.end is not None) if isinstance(item, Window) else (item, True)
            for item in batch
        ]

    def _forward(self, waveforms: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Frame scores (rows, frames, classes) and clip scores (rows, classes).

        Kernels choose their order of summation by shape, and bfloat16 turns the difference into
        other events. So every call has the same shapes, whatever the number of rows. A CPU takes
        the trunk a row at a time, which also keeps it in the cache.
        """
        device, architecture = self.hardware.device, self.network.architecture
        rows = [torch.from_numpy(waveform)[None] for waveform in waveforms]
        with self.network.scoring(), torch.no_grad():
            if device.type == "cpu":
                trunks = parallel_map(self._trunk, rows)
            else:
                trunks = [self._trunk(self._filled(rows).to(device))]
            with self.hardware.autocast():
                output = architecture.head(self._filled(trunks))
        count = len(waveforms)
        return output.frames[:count].cpu().numpy().copy(), output.clip[:count].cpu().numpy()

    @torch.no_grad()
    def _trunk(self, waveforms: torch.Tensor) -> torch.Tensor:
        features = self.network.features(waveforms)
        with self.hardware.autocast():
            return self.network.architecture.trunk(features)

    def _filled(self, pieces: list[torch.Tensor]) -> torch.Tensor:
        """Join rows into a whole batch, repeating the first as needed."""
        return torch.cat(pieces + [pieces[0][:1]] * (self._rows - sum(map(len, pieces))))


def _caught(windows: Iterable[Window]) -> Iterator[Window | InputError]:
    try:
        yield from windows
    except InputError as error:
        yield error


def _raised(outcome: Outcome) -> Scores:
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def _one_recording(flow: Iterable[tuple[Outcome, bool]]) -> Iterator[Outcome]:
    for outcome, last in flow:
        yield outcome
        if last:
            return


def _batched(items: Iterable[Item], size: int) -> Generator[list[Item]]:
    remaining = iter(items)
    while batch := list(itertools.islice(remaining, size)):
        yield batch


def _read_ahead(batches: Iterator[list[Item]]) -> Generator[list[Item]]:
    """Make the next batch on another thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while batch := coming.result():
            coming = pool.submit(next, batches, None)
            yield batch
