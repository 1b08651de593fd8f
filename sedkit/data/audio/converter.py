"""Mixing down and resampling, a piece at a time."""

import numpy as np
import soxr


class Converter:
    """Turns a stream into mono float32 at `target_rate`. The pieces may have any size."""

    def __init__(self, source_rate: int, target_rate: int) -> None:
        same = source_rate == target_rate
        self._resampler = None if same else soxr.ResampleStream(source_rate, target_rate, 1)

    def push(self, samples: np.ndarray) -> np.ndarray:
        """Take (samples,) or (samples, channels), floats or integer PCM; return what is ready."""
        mono = _mono(samples)
        return self._resampler.resample_chunk(mono) if self._resampler else mono

    def finish(self) -> np.ndarray:
        """Return the samples that the resampler still holds."""
        nothing = np.zeros(0, np.float32)
        return self._resampler.resample_chunk(nothing, last=True) if self._resampler else nothing


def _mono(samples: np.ndarray) -> np.ndarray:
    if samples.dtype.kind in "iu":
        full_scale = 2.0 ** (8 * samples.itemsize - 1)
        unsigned, samples = samples.dtype.kind == "u", samples.astype(np.float32)
        samples *= 1 / full_scale
        if unsigned:
            samples -= 1
    if samples.ndim == 2:
        # Adding whole channels is many times faster than `mean` along so short an axis.
        first, *others = samples.T
        samples = sum(others, first) / samples.shape[1] if others else first
    return np.ascontiguousarray(samples, np.float32)
