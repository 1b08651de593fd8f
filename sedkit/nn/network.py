"""The part of a detector that has weights."""

from collections.abc import Iterator
from contextlib import contextmanager

from torch import Tensor, nn

from sedkit.nn.batch import Output
from sedkit.nn.blocks import Block
from sedkit.nn.contracts import Architecture, FeatureExtractor
from sedkit.plugin import Choice


class Network(nn.Module):
    """A feature extractor followed by an architecture."""

    def __init__(self, features: FeatureExtractor, architecture: Architecture) -> None:
        super().__init__()
        self.features = features
        self.architecture = architecture

    @classmethod
    def build(cls, features: Choice, architecture: Choice, classes: int) -> "Network":
        extractor = features.build()
        return cls(extractor, architecture.build(extractor.width, extractor.grid, classes))

    def forward(self, waveforms: Tensor) -> Output:
        return self.architecture(self.features(waveforms))

    @contextmanager
    def scoring(self) -> Iterator[None]:
        """Evaluation mode, for a while in which no weight changes and no gradient is taken."""
        modes = {module: module.training for module in self.modules()}
        blocks = [module for module in modes if isinstance(module, Block)]
        self.eval()
        for block in blocks:
            block.derived = {}
        try:
            yield
        finally:
            for block in blocks:
                block.derived = None
            for module, training in modes.items():
                if training != module.training:
                    module.train(training)
