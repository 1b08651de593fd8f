"""Two windows of one subset become one."""

from typing import ClassVar, Literal

import numpy as np
import torch
from torch import Generator, Tensor

from sedkit.nn import Augmenter, Batch, send
from sedkit_dcase.signal.draws import numpy_generator


class Mixing(Augmenter):
    domain: ClassVar[Literal["waveforms", "features"]] = "waveforms"
    moves_sound = True

    def partners(self, batch: Batch, rng: np.random.Generator) -> np.ndarray:
        """For each row, the other row that it is mixed with, or itself if it is left alone."""
        own = np.arange(len(batch.subsets))
        partners = own.copy()
        for subset in self.options.subsets:
            if rows := batch.rows(subset):
                ring = rng.permutation(rows)
                partners[ring] = np.roll(ring, 1)
        return np.where(rng.random(len(own)) < self.options.probability, partners, own)


class Mixup(Mixing):
    """A blended target needs both of its parts, so it is known only if both are."""

    def __call__(self, batch: Batch, generator: Generator) -> Batch:
        rng, device = numpy_generator(generator), batch.inputs.device
        other = send(torch.from_numpy(self.partners(batch, rng)), device)
        drawn = rng.beta(self.options.alpha, self.options.alpha, len(other))
        shares = send(torch.from_numpy(drawn).float(), device)
        # The tags of a bag are true of no window in particular, so they cannot be blended.
        alone = _is_alone(batch)
        other = torch.where(alone & alone[other], other, torch.arange(len(other), device=device))
        known, valid = _known_frames(batch), batch.valid.maximum(batch.valid[other])
        return batch.replace(
            inputs=batch.inputs.lerp(batch.inputs[other], shares[:, None]),
            frames=batch.frames.lerp(batch.frames[other], shares[:, None, None]),
            frame_mask=known * known[other] * valid[..., None],
            tags=batch.tags.lerp(batch.tags[other], shares[:, None]),
            tag_mask=batch.tag_mask * batch.tag_mask[other],
            valid=valid,
        )


class Mix(Mixing):
    def __call__(self, batch: Batch, generator: Generator) -> Batch:
        rng, device = numpy_generator(generator), batch.inputs.device
        partners = self.partners(batch, rng)
        decibels = rng.uniform(-1, 1, len(partners)) * self.options.decibels
        drawn = 10 ** (decibels / 20) * (partners != np.arange(len(partners)))
        gains = send(torch.from_numpy(drawn).float(), device)
        other = send(torch.from_numpy(partners), device)
        return _united(batch, other, batch.inputs[other].mul_(gains[:, None]).add_(batch.inputs))


class Overlay(Mixing):
    """On a logarithmic scale, the sum of two sounds is within 3 dB of the louder one."""

    domain = "features"

    def __call__(self, batch: Batch, generator: Generator) -> Batch:
        rng, device = numpy_generator(generator), batch.inputs.device
        other = send(torch.from_numpy(self.partners(batch, rng)), device)
        drawn = rng.uniform(-1, 1, (len(other), 1, 1)) * self.options.gain
        gains = send(torch.from_numpy(drawn).float(), device) * batch.inputs.std(correction=0)
        added = batch.inputs.index_select(0, other).add_(gains)
        return _united(batch, other, added.clamp_min_(batch.inputs))


def _united(batch: Batch, other: Tensor, inputs: Tensor) -> Batch:
    """A class is present if it is known to be in either window, and absent if in neither."""
    known, valid = _known_frames(batch), batch.valid.maximum(batch.valid[other])
    present = batch.frames * batch.frame_mask
    frames = present.maximum(present[other])
    tags, tag_mask = _united_tags(batch, other)
    return batch.replace(
        inputs=inputs,
        frames=frames,
        frame_mask=(known * known[other] * valid[..., None]).maximum(frames.round()),
        tags=tags,
        tag_mask=tag_mask,
        valid=valid,
    )


def _united_tags(batch: Batch, other: Tensor) -> tuple[Tensor, Tensor]:
    """The tags of each bag, and their mask, once row `other[r]` is added to row `r`."""
    present = batch.tags * batch.tag_mask
    # One window of a bag surely lacks what the bag lacks, but need not hold what the bag holds.
    brought = (present * _is_alone(batch)[:, None])[other]
    settled = (batch.tag_mask * (1 - present.ceil()))[other].maximum(brought.ceil())
    tags = present.maximum(batch.highest_in_bag(brought))
    known = batch.tag_mask * (1 - batch.highest_in_bag(1 - settled))
    return tags, known.maximum(tags.ceil())


def _is_alone(batch: Batch) -> Tensor:
    sizes = torch.zeros_like(batch.bags).index_add(0, batch.bags, torch.ones_like(batch.bags))
    return sizes[batch.bags] == 1


def _known_frames(batch: Batch) -> Tensor:
    """The frame mask, and padding too: silence adds no class."""
    return batch.frame_mask.maximum(1 - batch.valid[..., None])
