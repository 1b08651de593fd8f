"""What a decoder offers, and the one for the formats that libsndfile reads exactly."""

import re
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
import soundfile

BLOCK = 1 << 18
"""About the most samples of a channel that are decoded at once."""

_OGG_PAGE = 255 * 2048
"""The most samples on a page of Vorbis, as encoders write it."""
# Programs that write to a pipe cannot know the size, and put a number near 2 or 4 GiB.
_UNKNOWN_SIZES = range(0x7FFF0000, 0x80000100), range(0xFFFF0000, 1 << 32)


class AudioInfo(NamedTuple):
    sample_rate: int
    channels: int
    duration: float
    """Seconds."""


class Decoder(Protocol):
    """One open file, at its own rate."""

    sample_rate: int
    channels: int
    stores_floats: bool
    """Whether the format can hold NaN or infinity."""

    def length(self) -> int:
        """Samples in a channel."""

    def is_truncated(self) -> bool:
        """Whether the file holds less than its header promises."""

    def decode(self, first: int, stop: int | None) -> Iterator[np.ndarray]:
        """Yield (samples, channels) from sample `first` to `stop`, or on a little past it."""


class SoundFileDecoder:
    """WAV, FLAC, OGG, AIFF and their kin."""

    def __init__(self, file: soundfile.SoundFile) -> None:
        self.file = file
        self.sample_rate: int = file.samplerate
        self.channels: int = file.channels
        self.stores_floats = file.subtype in ("FLOAT", "DOUBLE")

    def length(self) -> int:
        return self.file.frames

    def is_truncated(self) -> bool:
        if self.file.format == "OGG":
            log = self.file.extra_info
            return "lacks an end-of-stream bit" in log and "Junk after the last page" in log
        if self.file.format == "FLAC":
            try:
                self.file.seek(self.file.frames - 1)
                return len(self.file.read(1)) == 0
            except soundfile.LibsndfileError:
                return True
        # libsndfile shortens a cut file to what is there, and says so only in its log.
        sizes = re.search(r"(?:data|SSND) : (\d+) \(should be (\d+)\)", self.file.extra_info)
        if not sizes:
            return False
        promised, found = map(int, sizes.groups())
        return promised > found and not any(promised in unknown for unknown in _UNKNOWN_SIZES)

    def decode(self, first: int, stop: int | None) -> Iterator[np.ndarray]:
        stop = self.length() if stop is None else min(stop, self.length())
        if 0 < first < stop:
            self._seek(first)
        # Reading 16-bit samples as they are, and scaling them in NumPy, is the faster way.
        dtype = "int16" if self.file.subtype == "PCM_16" else "float32"
        block = min(BLOCK, 30 * self.sample_rate)  # At a low rate, resampling multiplies a block.
        for position in range(first, stop, block):
            yield self.file.read(min(block, stop - position), dtype, always_2d=True)

    def _seek(self, sample: int) -> None:
        if self.file.format == "OGG":
            # libsndfile lands in the wrong place on the last page, so that is read into instead.
            landed = self.file.seek(max(0, min(sample, self.length() - _OGG_PAGE)))
            self.file.read(sample - landed, "int16")
        else:
            self.file.seek(sample)
