"""Convolutional blocks, on maps of shape (rows, bands, frames, channels).

CPU convolutions are fastest with the channels last and the long axis next to them.
Pooling rounds up, so that no frame or band is lost and any size of input works.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sedkit.grid import TimeGrid
from sedkit.nn.dropout import Dropout
from sedkit.nn.kernels import rows
from sedkit.nn.kernels.gate import gate_of_filtered, gate_of_maps
from sedkit.nn.kernels.moments import Moments
from sedkit.nn.kernels.patches import patch_moments
from sedkit.nn.kernels.relu import relu_of_filtered, relu_of_scaled
from sedkit.nn.norm import BatchNorm


class Block(nn.Module, ABC):
    """A 3×3 convolution and batch norm, then what a subclass adds. `pool` is (frames, bands).

    If `strided`, the convolution does the first halving of each axis, and so half the work.
    """

    def __init__(
        self, inputs: int, channels: int, pool: tuple[int, int], strided: bool = False
    ) -> None:
        super().__init__()
        self.shrinks = bands, frames = pool[1], pool[0]  # in the order of the maps' axes
        self.stride = (2 - bands % 2, 2 - frames % 2) if strided else (1, 1)
        self.pool = bands // self.stride[0], frames // self.stride[1]
        self.conv = nn.Conv2d(inputs, channels, 3, self.stride, padding=1)
        self.norm = BatchNorm(channels)
        self.derived: dict[str, Tensor] | None = None
        """What was computed from the weights alone, during `Network.scoring`."""

    def forward(self, maps: Tensor) -> Tensor:
        if not rows.usable(maps, self.conv.out_channels):
            return self.plain(maps)
        if self.conv.in_channels > 1 or maps.requires_grad or self.stride != (1, 1):
            return self._fused(maps)
        images = F.pad(maps[..., 0].float(), (1, 1, 1, 1)).contiguous()
        with torch.autocast("cpu", enabled=False):
            filters = self._once("filters", lambda: self._normalised_filters(images))
        return self._fused_first(images, filters)

    @abstractmethod
    def plain(self, maps: Tensor) -> Tensor:
        """The block in plain torch: the definition that the CPU kernels follow."""

    @abstractmethod
    def _fused(self, maps: Tensor) -> Tensor:
        """The block on a CPU."""

    @abstractmethod
    def _fused_first(self, images: Tensor, filters: Tensor) -> Tensor:
        """The block on a CPU, for padded one-channel images and `_normalised_filters`."""

    def _once(self, name: str, derive: Callable[[], Tensor]) -> Tensor:
        """Many small operations cost more than their arithmetic: threads queue for Python."""
        if (derived := self.derived) is None or self.norm.training:
            return derive()
        if name not in derived:
            derived[name] = derive()
        return derived[name]

    def _normalised(self, maps: Tensor) -> Tensor:
        return _as_image(lambda image: self.norm(self.conv(image)), maps)

    def _convolved(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        """The convolution without its bias, and the (2, channels) scale and shift still due."""
        weights = self.conv.weight
        maps = _as_image(lambda image: F.conv2d(image, weights, None, self.stride, 1), maps)
        if not self.norm.training:
            return maps, self._once("affine", lambda: self.norm.folded(self.conv))
        maps, mean, variance = Moments.apply(maps.contiguous())
        return maps, self.norm.folded(self.conv, (mean, variance, maps.shape[:3].numel()))

    def _normalised_filters(self, images: Tensor) -> Tensor:
        """Convolution and batch norm as one filter: (10, channels), the last row being the bias.

        The statistics of a filter's output follow from those of the patches that it sees.
        """
        weights = self.conv.weight.flatten(1).T
        batch = None
        if self.norm.training:
            mean, covariance = patch_moments(images)
            exact = weights.double()
            variance = (covariance @ exact * exact).sum(0)
            batch = ((mean @ exact).float(), variance.float(), images[:, 2:, 2:].numel())
        scale, shift = self.norm.folded(self.conv, batch)
        return torch.cat([weights * scale, shift[None]])


class ReluBlock(Block):
    """Convolution, batch norm, ReLU, max pooling, and dropout of whole channels."""

    def __init__(
        self,
        inputs: int,
        channels: int,
        pool: tuple[int, int],
        dropout: float,
        strided: bool = False,
    ) -> None:
        super().__init__(inputs, channels, pool, strided)
        self.dropout = nn.Dropout2d(dropout)

    def plain(self, maps: Tensor) -> Tensor:
        def rest(image: Tensor) -> Tensor:
            return self.dropout(F.max_pool2d(image, self.pool, ceil_mode=True).relu())

        return _as_image(rest, self._normalised(maps))

    def _fused(self, maps: Tensor) -> Tensor:
        maps, affine = self._convolved(maps)
        return relu_of_scaled(maps, self._dropped(affine, len(maps)), self.pool)

    def _fused_first(self, images: Tensor, filters: Tensor) -> Tensor:
        return relu_of_filtered(images, self._dropped(filters, len(images)), self.pool)

    def _dropped(self, terms: Tensor, count: int) -> Tensor:
        """Each row's (terms, channels) after dropout, whose factors may come before the ReLU."""
        if not self.dropout.training:
            return terms.expand(count, -1, -1)
        return terms * self.dropout(torch.ones(count, terms.shape[1], 1, 1)).view(count, 1, -1)


class GatedBlock(Block):
    """Convolution, batch norm, a sigmoid gate, dropout and average pooling."""

    def __init__(self, inputs: int, channels: int, pool: tuple[int, int], dropout: float) -> None:
        super().__init__(inputs, channels, pool)
        self.dropout = Dropout(dropout)

    @abstractmethod
    def gate(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        """The values and the logits of `values * sigmoid(logits)`, each shaped like `maps`.

        Both must be affine in the channels, and the same function at every place of a row.
        """

    def plain(self, maps: Tensor) -> Tensor:
        def average(image: Tensor) -> Tensor:
            return F.avg_pool2d(image, self.pool, ceil_mode=True, count_include_pad=False)

        values, logits = self.gate(self._normalised(maps))
        return _as_image(average, self.dropout(values * logits.sigmoid()))

    def _fused(self, maps: Tensor) -> Tensor:
        values, logits = self.gate(self._normalised(maps))
        return gate_of_maps(values, logits, self.dropout.draw(*values.shape), self.pool)

    def _fused_first(self, images: Tensor, filters: Tensor) -> Tensor:
        # The gate is affine, so its answers to nine unit patches and an empty one are filters too.
        bias = filters[9:]
        probes = torch.cat([filters[:9] + bias, bias]).expand(len(images), -1, -1)
        with torch.autocast("cpu", enabled=False):
            answers = [answer[:, :, 0] for answer in self.gate(probes[:, :, None])]
        values, logits = (torch.cat([a[:, :9] - a[:, 9:], a[:, 9:]], 1) for a in answers)
        dropout = self.dropout.draw(*images[:, 2:, 2:].shape, filters.shape[1])
        return gate_of_filtered(images, values, logits, dropout, self.pool)


class ConvStack(nn.Module):
    """Blocks in a row, from (rows, frames, width) to (rows, pooled frames, `self.width`)."""

    def __init__(self, blocks: Iterable[Block], width: int, grid: TimeGrid) -> None:
        super().__init__()
        blocks = list(blocks)
        self.blocks = nn.Sequential(*blocks)
        bands, frames = (math.prod(block.shrinks[axis] for block in blocks) for axis in (0, 1))
        self.width = math.ceil(width / bands) * blocks[-1].conv.out_channels
        self.grid = grid.pooled(frames)

    def forward(self, features: Tensor) -> Tensor:
        maps = self.blocks(features.transpose(1, 2)[..., None])
        return maps.transpose(1, 2).flatten(2)


def _as_image(layer: Callable[[Tensor], Tensor], maps: Tensor) -> Tensor:
    """Apply a layer that wants channels first. Nothing is copied: memory stays channels-last."""
    return layer(maps.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
