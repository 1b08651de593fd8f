"""Where in frequency a stretch of audio has its sound. Wind and hum, below 200 Hz, are left out."""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sedkit.data import audio

Spectrum = tuple[np.ndarray, np.ndarray]
"""Frequencies in hertz, and their shares of the power: all zero if there is none."""

_LOWEST = 200
_FRAME_SECONDS = 0.008
_CONTEXT = 1.0
_STANDS_OUT = 20
"""Times a bin's median power. Steady noise reaches that once in a million frames."""
_LEAST_SHARE = 1e-3
"""Of all the power. What is fainter may be a lossy codec's own noise, which comes and goes."""


def whole(path: Path, start: float, length: float) -> Spectrum:
    """The spectrum of all that sounds in a stretch."""
    rate = audio.probe(path).sample_rate
    samples = audio.read(path, rate, start, length)
    count = max(len(samples), 1)
    return _shares(np.fft.rfftfreq(count, 1 / rate), np.abs(np.fft.rfft(samples, count)) ** 2)


def foreground(path: Path, start: float, length: float) -> Spectrum:
    """The spectrum of what stands out from the background in and around a stretch, if anything."""
    rate, before = audio.probe(path).sample_rate, min(start, _CONTEXT)
    size = max(16, 2 ** round(np.log2(_FRAME_SECONDS * rate)))
    samples = audio.read(path, rate, start - before, before + length + _CONTEXT)
    frames = sliding_window_view(np.pad(samples, (0, max(0, size - len(samples)))), size)
    power = np.abs(np.fft.rfft(frames[:: size // 2] * np.hanning(size))) ** 2
    middles = (1 + np.arange(len(power))) * size / 2 / rate
    own = power[np.abs(middles - before - length / 2) <= length / 2 + size / 2 / rate]
    high = own > _STANDS_OUT * np.median(power, axis=0)
    # Noise is high by chance in lone bins, and even a pure tone in three side by side.
    standing_out = (own[:, 1:-1] * (high[:, :-2] & high[:, 1:-1] & high[:, 2:])).sum(axis=0)
    hertz = np.fft.rfftfreq(size, 1 / rate)[1:-1]
    matters = standing_out.sum() > _LEAST_SHARE * own[:, 1:-1][:, hertz > _LOWEST].sum()
    return _shares(hertz, standing_out * matters)


def _shares(hertz: np.ndarray, power: np.ndarray) -> Spectrum:
    power = power * (hertz > _LOWEST)
    return hertz, power / (power.sum() + 1e-20)
