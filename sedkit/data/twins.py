"""Finds files that hold the same sound, whatever their name, format, rate or level.

A short sketch of every file draws up a shortlist, and portraits of the few on it decide.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from sedkit.data import audio

_RATE = 4000
_WIDER_RATES = (32_000, 384_000)
"""A file with no low sound is read at these rates in turn, and folded down by dropping samples."""
_SKETCH = 512
"""Samples in a sketch."""
_PLACES = 12
"""Seconds of a file in its portrait."""
_WIDTH = 160
"""Numbers to which a portrait boils down a second's waveform, and as many for its phases."""
_ALIKE = np.array([0.9, 0.5])
"""The correlations of waveforms and of phases that an MP3 copy keeps."""
_LENGTH_SLACK = 0.1
_AUDIBLE = 1e-4
_RINGING = 0.03
"""Seconds at either end of a file in which resampling turns a constant offset into a sound."""
_SIGNS = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), _RATE)


def sketch(path: Path, duration: float) -> np.ndarray:
    """An excerpt (`_SKETCH`,) of unit length, or zeros if the file is silent throughout."""
    for rate in _rates(path):
        excerpt = _read(path, rate, _second_at(0.37, duration), _SKETCH / _RATE)
        if _is_audible(excerpt) or len(excerpt := _first_sound(path, rate, duration)):
            break
    return _unit(_changes(excerpt, _SKETCH))


def find_twins(
    wanted: Sequence[Path], sketches: Mapping[Path, np.ndarray], durations: Mapping[Path, float]
) -> dict[Path, Path]:
    """Map the files that sound like a `wanted` one, and that one too, to one of their kind."""
    paths, everything = list(sketches), np.array(list(sketches.values()))
    lengths = np.array([durations[path] for path in paths])
    portrait = cache(lambda path: _portrait(path, durations[path]))
    kinds: dict[Path, Path] = {}
    for first in range(0, len(wanted), 256):
        some = wanted[first : first + 256]
        alike = np.array([sketches[path] for path in some]) @ everything.T > _ALIKE[0]
        for path, row in zip(some, alike, strict=True):
            as_long = np.abs(lengths - durations[path]) <= _LENGTH_SLACK
            if path in kinds or len(shortlist := np.flatnonzero(row & as_long)) < 2:
                continue
            portraits = np.array([portrait(paths[i]) for i in shortlist])
            same = (np.einsum("fpkw,pkw->fpk", portraits, portrait(path)) > _ALIKE).all((1, 2))
            kinds |= {paths[i]: path for i in shortlist[same]}
    return kinds


def _portrait(path: Path, duration: float) -> np.ndarray:
    """Unit vectors (`_PLACES`, 2, `_WIDTH`) from all along a file, for its waveform and phases.

    Waveforms tell apart mixtures that share a background; phases, takes of one steady tone.
    """
    starts = [_second_at((place + 0.37) / _PLACES, duration) for place in range(_PLACES)]
    for rate in _rates(path):
        seconds = {start: _read(path, rate, start, 1.0) for start in set(starts)}
        tapered = {start: second * np.hanning(len(second)) for start, second in seconds.items()}
        if any(map(_is_audible, tapered.values())):
            break
    # What is far quieter than the rest does not survive rounding or a lossy codec.
    floor = 0.01 * max(np.linalg.norm(second) for second in tapered.values())
    return np.array([_views(tapered[start], floor) for start in starts], np.float16)


def _views(second: np.ndarray, floor: float) -> list[np.ndarray]:
    if np.linalg.norm(second) <= floor:
        return [_unit(np.ones(_WIDTH))] * 2
    # Summing with random signs shortens a vector and keeps its correlation with others.
    waveform = (_changes(second, _RATE) * _SIGNS).reshape(-1, _WIDTH).sum(0)
    spectrum = np.fft.rfft(second, _RATE)
    phases = np.angle(spectrum[np.linspace(100, 1700, _WIDTH // 2, dtype=int)])
    return [_unit(waveform), _unit(np.concatenate([np.cos(phases), np.sin(phases)]))]


def _second_at(share: float, duration: float) -> int:
    """A whole second at an odd share of the length, on which copies of nearly one length agree."""
    return int(share * duration)


def _rates(path: Path) -> Iterator[int]:
    """The rates at which to listen, for as long as the last one left out some of the file."""
    yield _RATE
    native = audio.probe(path).sample_rate
    yield from (rate for last, rate in pairwise((_RATE, *_WIDER_RATES)) if last < native)


def _read(path: Path, rate: int, start: float, seconds: float) -> np.ndarray:
    return audio.read(path, rate, start, seconds)[:: rate // _RATE]


def _first_sound(path: Path, rate: int, duration: float) -> np.ndarray:
    """The excerpt that begins when a file first nears the peak of its first audible seconds."""
    heard, step, passed = np.zeros(0, np.float32), rate // _RATE, 0
    for whole in audio.blocks(path, rate, _RINGING, max(0.0, duration - 2 * _RINGING)):
        block, passed = whole[-passed % step :: step], passed + len(whole)
        if len(heard) or _is_audible(block):
            heard = np.concatenate([heard, block])
        if len(heard) > 30 * _RATE:
            break
    if not len(heard):
        return heard
    level = np.abs(heard)
    return heard[np.argmax(level > level.max() / 2) :][:_SKETCH]


def _is_audible(samples: np.ndarray) -> bool:
    return bool(len(samples) and np.ptp(samples) > 2 * _AUDIBLE)


def _changes(samples: np.ndarray, length: int) -> np.ndarray:
    """Differences between samples, in which an offset or a hum counts for little, padded."""
    changes = np.zeros(length, np.float32)
    changes[1 : len(samples)] = samples[1:] - samples[:-1]
    return changes


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (float(np.linalg.norm(vector)) or 1.0)
