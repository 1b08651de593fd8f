"""Whether a recipe can resolve what is in a data set, in time and in frequency."""

from collections.abc import Iterator
from statistics import median

import numpy as np

from sedkit.data import audio
from sedkit.data.dataset import Dataset, Recording
from sedkit.data.slots import MAX_BAG
from sedkit.data.spectrum import Spectrum, foreground, whole

_LISTENED_TO = 8
"""Examples of each class whose spectrum is measured."""


def suitability(
    dataset: Dataset, *, hop: float, highest_frequency: float, window: float, collar: float
) -> list[str]:
    """Notes on a recipe whose output frames are `hop` seconds and whose features end in hertz."""
    return [
        *_timing(dataset, hop, collar),
        *_bandwidth(dataset, highest_frequency),
        *_long_tags(dataset, window),
    ]


def typical_lengths(dataset: Dataset) -> dict[str, float]:
    """The median seconds of each class's events, outside the test set."""
    lengths: dict[str, list[float]] = {}
    for recording in (*dataset.strong, *dataset.validation):
        for event in recording.labels.events or ():
            lengths.setdefault(event.label, []).append(event.offset - event.onset)
    return {label: median(found) for label, found in sorted(lengths.items())}


def usual_duration(dataset: Dataset) -> float:
    """Nine tenths of the labelled training time lie in recordings of at most these seconds."""
    durations = np.sort([recording.duration for recording in (*dataset.strong, *dataset.weak)])
    return float(durations[np.argmax(durations.cumsum() >= 0.9 * durations.sum())])


def bandwidth(dataset: Dataset) -> float:
    """The hertz below which every class has its labels and four fifths of its power."""
    tops = [
        median(_rolloff(*example) for example in examples)
        for examples in _examples(dataset).values()
    ]
    return max([0.0, *tops, *dataset.top_frequencies.values()])


def highest_rate(dataset: Dataset) -> int:
    """The highest sample rate among a few labelled recordings of each class."""
    paths = {example[0].path for examples in _examples(dataset).values() for example in examples}
    return max(audio.probe(path).sample_rate for path in paths)


def _timing(dataset: Dataset, hop: float, collar: float) -> Iterator[str]:
    typical = typical_lengths(dataset)

    def shorter_than(limit: float) -> str:
        return ", ".join(f"{label} ({s:.3g} s)" for label, s in typical.items() if s < limit)

    if brief := shorter_than(2 * hop):
        yield (
            f"frames of {hop:.3g} s are too coarse for the typical event of {brief}; "
            "shorten the features' hop, or pool less in time"
        )
    if typical and hop > 2 * collar:
        yield (
            f"frames of {hop:.3g} s are too coarse to place an onset within the collar of "
            f"{collar:g} s; shorten them, or raise metrics.collar"
        )
    if brief := shorter_than(collar / 2):
        yield (
            f"the collar of {collar:g} s is over twice the typical event of {brief}, so a "
            "detection beside the event counts as right; lower metrics.collar"
        )


def _bandwidth(dataset: Dataset, highest: float) -> Iterator[str]:
    stop = f"the features stop at {highest:,.0f} Hz"
    remedy = "raise their sample rate and top frequency"
    drawn = [f"{c} ({top:,.0f} Hz)" for c, top in dataset.top_frequencies.items() if top > highest]
    if drawn:
        yield f"{stop}, below the labels of {', '.join(drawn)}; {remedy}"
    shares = {
        label: median(_share_above(*example, highest) for example in examples)
        for label, examples in _examples(dataset).items()
    }
    if deaf := [f"{label} ({share:.0%})" for label, share in shares.items() if share > 0.5]:
        yield f"{stop}, below most of the sound of {', '.join(deaf)}; {remedy}"


def _examples(dataset: Dataset) -> dict[str, list[tuple[Recording, float, float]]]:
    """For each class, a few recordings with a start and a length at which it should sound."""
    found: dict[str, list[tuple[Recording, float, float]]] = {}
    for recording in (*dataset.strong, *dataset.weak):
        for onset, offset, label, _ in recording.labels.events or ():
            found.setdefault(label, []).append((recording, onset, min(offset - onset, 1.0)))
        for label in recording.labels.tags or ():
            found.setdefault(label, []).append((recording, 0.0, min(recording.duration, 5.0)))
    return {
        label: found[label][:: len(found[label]) // _LISTENED_TO + 1] for label in sorted(found)
    }


def _share_above(recording: Recording, start: float, length: float, frequency: float) -> float:
    spectra = _spectra(recording, start, length)
    return max(float(shares[hertz > frequency].sum()) for hertz, shares in spectra)


def _rolloff(recording: Recording, start: float, length: float) -> float:
    spectra = _spectra(recording, start, length)
    return max(float(hertz[np.argmax(shares.cumsum() > 0.8)]) for hertz, shares in spectra)


def _spectra(recording: Recording, start: float, length: float) -> list[Spectrum]:
    """A steady sound shows in the whole; a call over louder noise, only in what stands out."""
    return [take(recording.path, recording.start + start, length) for take in (whole, foreground)]


def _long_tags(dataset: Dataset, window: float) -> Iterator[str]:
    if count := sum(recording.duration > MAX_BAG * window for recording in dataset.weak):
        yield (
            f"{count:,} tagged recordings outlast a bag of {MAX_BAG} windows of {window:g} s, so "
            "a tag that sounds only briefly is often missed; cut them shorter, or time the events"
        )
