"""What flows through a training step."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor

from sedkit.grid import TimeGrid
from sedkit.nn.hardware import send


@dataclass(frozen=True)
class Batch:
    """Windows of audio and their targets. A mask is 1 where its target is known, else 0."""

    inputs: Tensor
    """Waveforms (rows, samples) before feature extraction; (rows, frames, width) after it."""
    sample_rate: int
    grid: TimeGrid
    """The grid of `frames`, `frame_mask` and `valid`."""
    frames: Tensor
    """(rows, frames, classes): 1 where a class sounds."""
    frame_mask: Tensor
    tags: Tensor
    """(rows, classes): 1 if a class sounds somewhere in the row's bag."""
    tag_mask: Tensor
    valid: Tensor
    """(rows, frames): 1 on audio, 0 on padding."""
    bags: Tensor
    """(rows,) integers below `rows`. Windows of one long, tagged recording share a number."""
    subsets: tuple[str, ...]
    """For each row, `strong`, `weak` or `unlabeled`."""
    keys: tuple[Hashable | None, ...] = ()
    """For each row as it was drawn, a name if that very window will be drawn again."""

    def replace(self, **changes: Any) -> "Batch":
        return replace(self, **changes)

    def rows(self, *subsets: str) -> list[int]:
        """The rows that come from these subsets."""
        return [row for row, subset in enumerate(self.subsets) if subset in subsets]

    def select(self, rows: list[int]) -> "Batch":
        """A batch of these rows alone. Give all the rows of a bag, or none."""
        if rows == list(range(len(self.subsets))):
            return self
        index = send(torch.tensor(rows), self.valid.device)
        tensors = {name: item[index] for name, item in vars(self).items() if torch.is_tensor(item)}
        bags = tensors.pop("bags")
        first_of_bag = (bags[:, None] == bags).int().argmax(1)
        subsets = tuple(self.subsets[row] for row in rows)
        return self.replace(**tensors, bags=first_of_bag, subsets=subsets, keys=())

    def highest_in_bag(self, scores: Tensor) -> Tensor:
        """For (rows, classes) scores, the highest of each class among the rows of the same bag."""
        bags = self.bags[:, None].expand_as(scores)
        return torch.zeros_like(scores).scatter_reduce(0, bags, scores, "amax")[self.bags]

    def on(self, grid: TimeGrid, count: int) -> "Batch":
        """The targets for `count` frames of another grid: the share of each that a class fills."""
        if (grid, count) == (self.grid, self.valid.shape[1]):
            return self
        bounds = torch.from_numpy(self.grid.cover(grid, count, self.valid.shape[1]))
        starts, stops = send(bounds, self.valid.device)

        def mean(targets: Tensor) -> Tensor:
            sums = torch.nn.functional.pad(targets.cumsum(1), (0, 0, 1, 0))
            return (sums[:, stops] - sums[:, starts]) / (stops - starts)[:, None]

        known = mean(self.frame_mask)
        return self.replace(
            grid=grid,
            frames=mean(self.frames * self.frame_mask) / known.clamp_min(1e-6),
            frame_mask=(known >= 0.5).float(),
            valid=(mean(self.valid[..., None])[..., 0] > 0).float(),
        )

    def retimed(self, times: Tensor) -> "Batch":
        """Move the targets with the sound: new frame `t` of row `r` shows old frame `times[r, t]`.

        A frame from outside the window is padding. A tag whose labelled frames are all lost
        becomes unknown; a tag without timed labels is kept.
        """
        count = self.valid.shape[1]
        times = send(times, self.valid.device) if times.is_cpu else times
        inside = (times >= 0) & (times < count)
        index = times.clamp(0, count - 1)

        def moved(targets: Tensor) -> Tensor:
            return torch.take_along_dim(targets, index[..., None], 1) * inside[..., None]

        frames = moved(self.frames)
        had_frames = self.frames.amax(1) > 0
        lost = had_frames & (frames.amax(1) == 0)
        return self.replace(
            frames=frames,
            frame_mask=moved(self.frame_mask),
            valid=moved(self.valid[..., None])[..., 0],
            tag_mask=self.tag_mask * ~lost,
        )


class Output(NamedTuple):
    """What an architecture computes. Scores are float32 probabilities."""

    frames: Tensor
    """(rows, frames, classes), on the architecture's grid."""
    clip: Tensor
    """(rows, classes)."""
    trunk: Tensor
    """(rows, frames, trunk_width): what `Architecture.trunk` returned."""
    embedding: Tensor
    """(rows, embedding_width): one vector that sums up the window."""
