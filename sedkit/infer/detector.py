"""A trained model, ready to detect in files, arrays and streams."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import repeat
from pathlib import Path
from typing import Any, Literal

import numpy as np
import numpy.typing as npt
import torch

from sedkit.console import note
from sedkit.errors import InputError
from sedkit.events import Event
from sedkit.infer.intake import Intake
from sedkit.infer.scorer import Scorer
from sedkit.infer.storage import read_network
from sedkit.infer.windows import Window, file_windows
from sedkit.model import ModelCard, model_folder
from sedkit.nn import Hardware, Network
from sedkit.post import PostProcessing
from sedkit.post.ensemble import Averager, average, check_same_classes
from sedkit.post.stream import EventStream
from sedkit.scores import Scores

Samples = npt.NDArray[Any] | torch.Tensor
"""(samples,), (samples, channels) or (channels, samples); floats or integer PCM."""
StrPath = str | os.PathLike[str]
Audio = StrPath | Samples

_RESAMPLING = 0.25
"""Seconds that the resampler may hold back, at rates from 8 kHz."""


def load(
    path: StrPath,
    device: str = "auto",
    *,
    precision: Literal["auto", "float32", "bfloat16"] | None = None,
    post: StrPath | None = None,
    others: Sequence[StrPath] = (),
) -> "Detector":
    """Open a model folder or a run folder.

    `device` is `auto`, `cpu`, `cuda`, `cuda:N` or `mps`. `precision` replaces the model's own, and
    so does the post-processing in the file `post`, which `sedkit tune -o` writes. The scores of
    the models in `others` are averaged with this one's.
    """
    if others and post is None:
        together = " ".join(f"--with {other}" for other in others)
        raise InputError(
            "a model's own thresholds do not fit a mean of several; run "
            f"`sedkit tune {path} {together} -o FILE`, and give that file as --post"
        )
    folder = model_folder(Path(path))
    card = ModelCard.read(folder)
    others_classes = [(other, ModelCard.read(Path(other)).classes) for other in others]
    check_same_classes([(path, card.classes), *others_classes])
    if post is not None:
        settings = PostProcessing.read(Path(post))
        settings.check_classes(card.classes)
        card = card.model_copy(update={"post": settings})
    hardware = Hardware.choose(device, precision or card.precision)
    detector = Detector(card, read_network(folder, card), hardware)
    detector.models += [load(other, device, precision=precision) for other in others]
    if card.demo:
        note("This model was trained on the demo set: it knows those synthetic sounds only.")
    return detector


class Detector:
    """A network with its classes and post-processing. Times are seconds."""

    def __init__(self, card: ModelCard, network: Network, hardware: Hardware) -> None:
        self.card = card
        self.network = network.to(hardware.device)
        self.scorer = Scorer(self.network, card.classes, card.window, hardware, card.silence)
        self.models = [self]
        """Those whose scores are averaged before this one's post-processing."""

    def __repr__(self) -> str:
        demo = ", trained on the demo set" if self.card.demo else ""
        return f"<Detector: {self.card.architecture.name}, {len(self.classes)} classes{demo}>"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.card.classes

    def detect(self, audio: Audio, sample_rate: int | None = None) -> list[Event]:
        """The events of a file, or of an array or tensor at `sample_rate`, by onset."""
        [events] = self.detect_each([audio], sample_rate)
        return events

    def detect_each(
        self, recordings: Iterable[Audio], sample_rate: int | None = None
    ) -> Iterator[list[Event]]:
        """What `detect` gives for each recording, in order. Short ones go faster this way."""
        if isinstance(recordings, str | os.PathLike | np.ndarray | torch.Tensor):
            raise InputError("`detect_each` takes a list of recordings; for one, call `detect`")
        return self._events(self.each(list(recordings), sample_rate))

    def scores(self, audio: Audio, sample_rate: int | None = None) -> Scores:
        """Each class's curve over the recording: after gating and smoothing, before thresholds."""
        return self.card.post.curves(self.windows(audio, sample_rate))

    def windows(self, audio: Audio, sample_rate: int | None = None) -> Iterator[Scores]:
        """The network's own frame and clip scores for each overlapping window."""
        for recording in self.each([audio], sample_rate):
            yield from recording

    def each(
        self, recordings: Sequence[Audio], sample_rate: int | None = None
    ) -> Generator[Iterator[Scores]]:
        """Each recording's `windows`, scored in shared batches as by `Scorer.each`."""
        with ExitStack() as stack:
            flows = [
                stack.enter_context(
                    closing(model.scorer.each(map(model._cut, recordings, repeat(sample_rate))))
                )
                for model in self.models
            ]
            yield from map(average, zip(*flows, strict=True))

    def stream(self, sample_rate: int) -> "Stream":
        """Start detecting in audio that arrives in blocks."""
        return Stream(self, sample_rate)

    def _events(self, recordings: Generator[Iterator[Scores]]) -> Iterator[list[Event]]:
        with closing(recordings):
            for windows in recordings:
                segmenting = self.card.post.stream()
                yield sorted(_ended(segmenting, windows) + segmenting.finish()[0])

    def _cut(self, audio: Audio, sample_rate: int | None) -> Iterator[Window]:
        if isinstance(audio, str | os.PathLike):
            yield from file_windows(self.scorer.layout, Path(audio))
            return
        if sample_rate is None:
            raise InputError("an array does not say how fast it plays; give sample_rate= in Hz")
        intake, samples = Intake(self.scorer.layout, sample_rate), _array(audio)
        if not samples.size:
            raise InputError("the audio has no samples")
        yield from intake.push(samples)
        yield from intake.finish()


class Stream:
    """Detection in live audio, in constant memory. It gives the events that a file would."""

    def __init__(self, detector: Detector, sample_rate: int) -> None:
        self._scorers = [model.scorer for model in detector.models]
        self._intakes = [Intake(scorer.layout, sample_rate) for scorer in self._scorers]
        self._averager = Averager(len(self._scorers))
        self._segmenting = detector.card.post.stream()
        self._finished = False
        # A window of a mean also waits for all the windows that overlap it.
        waits = [scorer.layout.delay for scorer in self._scorers]
        self.delay: float = max(waits) * min(len(waits), 2) + self._segmenting.delay + _RESAMPLING
        """An event is returned at most this many seconds of audio after its end."""

    def push(self, block: Samples) -> list[Event]:
        """Take the next samples, and return the events that are now known to have ended."""
        samples = _array(block)
        return self._segment(intake.push(samples) for intake in self._intakes)

    def finish(self) -> list[Event]:
        """End the stream, and return the remaining events."""
        events = self._segment(intake.finish() for intake in self._intakes)
        events += _ended(self._segmenting, self._averager.finish())
        self._finished = True
        return events + self._segmenting.finish()[0]

    def _segment(self, by_model: Iterable[Iterator[Window]]) -> list[Event]:
        if self._finished:
            raise InputError("this stream has finished; start another with `stream()`")
        means = (
            mean
            for model, windows in enumerate(by_model)
            for window in self._scorers[model].windows(windows)
            for mean in self._averager.push(model, window)
        )
        return _ended(self._segmenting, means)


def _ended(segmenting: EventStream, windows: Iterable[Scores]) -> list[Event]:
    return [event for window in windows for event in segmenting.push(window)[0]]


def _array(samples: Samples) -> np.ndarray:
    if isinstance(samples, torch.Tensor):
        # NumPy has no bfloat16.
        return (samples.float() if samples.is_floating_point() else samples).numpy(force=True)
    return np.asarray(samples)
