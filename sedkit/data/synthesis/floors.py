"""Finds the steady noise of a source file, which would otherwise be labelled as its sound."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sedkit.console import note

TRIM = 30.0
"""dB below its loudest moment at which a source is silent, unless its noise is louder."""

_FRAME = 0.01
_SMOOTHED = 5
"""Frames over which the level of noise evens out."""
_LEAST_FRAMES = 30
_STEADY = 3
"""dB by which the level of a floor wavers either way."""
_LEAST_DEPTH = 12


class Floor(NamedTuple):
    trim: float
    """dB below the loudest moment at which to cut, to be just above the noise."""
    clear: bool
    """Whether it lies on both sides of the sound, with few levels between the two."""


def find_floor(samples: np.ndarray, sample_rate: int) -> Floor | None:
    """A level that fills a quarter of a file, well below its sound but within `TRIM` dB."""
    size = round(_FRAME * sample_rate)
    if len(samples) < _LEAST_FRAMES * size:
        return None
    frames = (samples - samples.mean())[: len(samples) // size * size].reshape(-1, size)
    power = np.square(frames, dtype=float).mean(axis=1) + 1e-20
    power /= power.max()
    levels = 10 * np.log10(np.convolve(power, np.ones(_SMOOTHED) / _SMOOTHED, "valid"))
    floor = np.quantile(levels, 0.1, method="lower")
    quiet = abs(levels - floor) < _STEADY
    noise = power[_SMOOTHED // 2 :][: len(quiet)][quiet]
    trim = -10 * np.log10(np.quantile(noise, 0.99)) - 2
    if quiet.sum() < max(_LEAST_FRAMES, len(quiet) / 4) or floor > -_LEAST_DEPTH:
        return None
    if not _STEADY < trim < TRIM:
        return None
    loud = levels > floor + 2 * _STEADY
    between = np.sum((levels >= floor + _STEADY) & ~loud)
    peak = levels.argmax()
    around = quiet[:peak].any() and quiet[peak:].any()
    return Floor(float(trim), bool(around and 4 * between <= min(quiet.sum(), 2 * loud.sum())))


def class_trims(
    sounds: Mapping[str, Sequence[Path]], floors: Mapping[Path, Floor | None]
) -> dict[Path, float]:
    """The files to cut above their noise. A class decides, as one sizzle with a pop looks noisy."""
    trims: dict[Path, float] = {}
    trimmed, doubtful = [], []
    for label, paths in sounds.items():
        found = {path: floor for path in paths if (floor := floors[path])}
        clear = sum(floor.clear for floor in found.values())
        if 2 * clear > len(paths):
            trims |= {path: floor.trim for path, floor in found.items()}
            trimmed.append(label)
        elif 2 * len(found) > len(paths) or 10 * clear > len(paths):
            doubtful.append(f"{label} ({len(found)} of {len(paths)} files)")
    if trimmed:
        note(
            f"{'; '.join(trimmed)}: the steady noise around the sound is taken for silence; "
            f"if it is part of the sound, give --trim {TRIM:g}"
        )
    if doubtful:
        note(
            f"{'; '.join(doubtful)}: a steady level under the loudest part is labelled too; "
            "if it is noise, give a lower --trim, such as 15"
        )
    return trims
