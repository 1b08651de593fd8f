"""Finds classes that resampling would remove, leaving their files' noise to be labelled."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from sedkit.data import audio
from sedkit.data.spectrum import foreground, whole

_LISTENED_TO = 8
"""Files of each class."""
_SECONDS = 10
_LEAST_KEPT = 0.02
"""A share of a sound's power. Hiss and clatter keep far more, however high they reach."""
_HEADROOM = 1.1
"""A resampler fades out below half the rate."""


def lost_classes(folder: Path, files: Mapping[str, Sequence[Path]], sample_rate: int) -> list[str]:
    """The problem, if most files of any class lose their sound at this rate."""
    lost: dict[str, int] = {}
    for label, paths in files.items():
        heard = paths[:: len(paths) // _LISTENED_TO + 1]
        rates = [rate for path in heard if (rate := _needed_rate(path, sample_rate))]
        if 2 * len(rates) > len(heard):
            lost[label] = max(rates)
    if not lost:
        return []
    return [
        f"{folder}: the sound of {'; '.join(lost)} lies above {sample_rate / 2:,.0f} Hz, so clips "
        f"at {sample_rate:,} Hz would lose it; give --sample-rate {max(lost.values())}"
    ]


def _needed_rate(path: Path, sample_rate: int) -> int | None:
    """A rate that holds a file's sound, if `sample_rate` does not."""
    info = audio.probe(path)
    if info.sample_rate <= sample_rate:
        return None
    seconds = min(info.duration, _SECONDS)
    kept, full = (audio.read(path, rate, 0, seconds) for rate in (sample_rate, info.sample_rate))
    # A sound that fills its file does not stand out; a call over louder noise only stands out.
    vanishes = len(kept) > 0 and kept.var() < _LEAST_KEPT * full.var()
    hertz, shares = (whole if vanishes else foreground)(path, 0, seconds)
    if not (vanishes or shares[hertz > sample_rate / 2].sum() > 1 - _LEAST_KEPT):
        return None
    top = max(hertz[(shares.cumsum() > 0.95).argmax()], sample_rate / 2)
    return min(info.sample_rate, 1000 * math.ceil(2 * _HEADROOM * top / 1000))
