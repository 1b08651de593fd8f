"""From a complex spectrum to mels in one pass, without the filterbank's zeros."""

from functools import partial
from typing import Any

import numpy as np

from sedkit.jit import compiled


def nonzero_spans(filters: np.ndarray) -> np.ndarray:
    """(mels, bins) to (mels, 2): each filter's first bin, and the one after its last."""
    used = filters != 0
    return np.stack([used.argmax(1), used.shape[1] - used[:, ::-1].argmax(1)], 1)


@partial(compiled, fastmath={"reassoc", "contract"})
def weigh(spectrum: Any, power: bool, filters: Any, spans: Any, mels: Any) -> None:
    """Fill (frames, mels) from the power or the magnitude of (frames, bins)."""
    levels = np.empty(spectrum.shape[1], np.float32)
    for frame in range(len(spectrum)):
        for index in range(len(levels)):
            value = spectrum[frame, index]
            square = value.real * value.real + value.imag * value.imag
            levels[index] = square if power else np.sqrt(square)
        for mel in range(len(filters)):
            first, stop = spans[mel, 0], spans[mel, 1]
            heard, weights, total = levels[first:stop], filters[mel, first:stop], np.float32(0)
            for index in range(len(heard)):
                total += heard[index] * weights[index]
            mels[frame, mel] = total
