"""The mel spectrogram that log-mel feature extractors share."""

import warnings
from functools import partial
from typing import Literal

import numpy as np
import torch
from torch import Tensor
from torchaudio.functional import melscale_fbanks

from sedkit.grid import TimeGrid
from sedkit.nn.contracts import FeatureExtractor
from sedkit.nn.kernels.mel import nonzero_spans, weigh
from sedkit.nn.kernels.openmp import parallel_map

_SAMPLES_IN_A_PIECE = 2**17


class MelSpectrogram(FeatureExtractor):
    """Linear Slaney mels of a centred, reflect-padded STFT, as librosa computes them."""

    taper: Tensor
    filters: Tensor

    def __init__(
        self,
        sample_rate: int,
        fft: int,
        hop: int,
        mels: int,
        *,
        taper: Literal["hann", "hamming"],
        power: bool,
        equal_area: bool,
    ) -> None:
        super().__init__()
        self.sample_rate, self.width = sample_rate, mels
        self.grid = TimeGrid.centred(hop / sample_rate)
        self.fft, self.hop, self.power = fft, hop, power
        with warnings.catch_warnings(action="ignore"):  # Empty bands are floored like silence.
            norm = "slaney" if equal_area else None
            top = sample_rate / 2
            filters = melscale_fbanks(fft // 2 + 1, 0.0, top, mels, sample_rate, norm, "slaney")
        window = torch.hann_window if taper == "hann" else torch.hamming_window
        self.register_buffer("taper", window(fft), persistent=False)
        # Each filter lies in one piece of memory, as the kernel reads it.
        self.register_buffer("filters", filters.T.contiguous().T, persistent=False)

    def forward(self, waveforms: Tensor) -> Tensor:
        # Torch says best why audio is too short to reflect.
        short = waveforms.shape[1] <= self.fft // 2
        usual = all(
            part.is_cpu and part.dtype == torch.float32 and not part.requires_grad
            for part in (waveforms, self.taper, self.filters)
        )
        if torch.jit.is_tracing() or not usual or short:
            return self.plain(waveforms)
        filters = np.ascontiguousarray(self.filters.numpy().T)
        mels = partial(self._in_pieces, filters, nonzero_spans(filters))
        return torch.stack(parallel_map(mels, waveforms.numpy()))

    def plain(self, waveforms: Tensor) -> Tensor:
        """The mels in plain torch: the definition that the CPU's way follows."""
        tracing = torch.jit.is_tracing()  # ONNX has no complex numbers.
        spectrum = torch.stft(
            waveforms, self.fft, self.hop, window=self.taper, return_complex=not tracing
        )
        if tracing:
            squares = spectrum.square()
            magnitudes = (squares[..., 0] + squares[..., 1]).sqrt()
        else:
            magnitudes = spectrum.abs()
        return (magnitudes.square() if self.power else magnitudes).transpose(1, 2) @ self.filters

    def _in_pieces(self, filters: np.ndarray, spans: np.ndarray, waveform: np.ndarray) -> Tensor:
        """The mels of one row. A piece's spectrum stays in the processor's cache."""
        padded = torch.from_numpy(np.pad(waveform, self.fft // 2, "reflect"))
        frames = padded.unfold(0, self.fft, self.hop)
        mels = np.empty((len(frames), len(filters)), np.float32)
        size = _SAMPLES_IN_A_PIECE // self.fft
        for index, piece in enumerate(frames.split(size)):
            spectrum = torch.fft.rfft(piece * self.taper).numpy()
            weigh(spectrum, self.power, filters, spans, mels[index * size :])
        return torch.from_numpy(mels)
