"""Smoothing along the rows of (rows, frames) arrays. Lengths are seconds; nothing is shifted."""

import numpy as np

from sedkit.grid import TimeGrid


def moving_average(curves: np.ndarray, seconds: float, grid: TimeGrid) -> np.ndarray:
    """A centred box filter with point-reflected ends. Under three frames it does nothing."""
    length = grid.frames(seconds)
    if length < 3:
        return curves
    half = length // 2
    # One more frame in front makes every box a difference of two running sums.
    padded = np.pad(curves, ((0, 0), (half + 1, half)), "reflect", reflect_type="odd")
    sums = np.cumsum(padded, axis=1, dtype=np.float64)
    boxes = sums[:, length:] - sums[:, :-length]
    if length % 2 == 0:
        # An even box has no middle frame; the mean of two neighbouring boxes has.
        boxes, length = boxes[:, 1:] + boxes[:, :-1], 2 * length
    means = np.divide(boxes, length, out=np.empty_like(curves), casting="same_kind")
    return np.clip(means, 0, 1, out=means)


def median_filter(curves: np.ndarray, seconds: float, grid: TimeGrid) -> np.ndarray:
    """A centred median with repeated ends. An even number of frames is rounded down to odd."""
    half = (grid.frames(seconds) - 1) // 2
    if half < 1:
        return curves
    from scipy import ndimage

    # SciPy's fast algorithm takes one dimension only; the padding keeps the rows apart.
    padded = curves.take(np.arange(-half, curves.shape[1] + half), axis=1, mode="clip")
    medians = ndimage.median_filter(padded.ravel(), 2 * half + 1)
    return medians.reshape(padded.shape)[:, half:-half]
