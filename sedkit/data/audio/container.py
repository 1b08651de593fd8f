"""MP3, M4A and the sound track of a video, through the FFmpeg that PyAV ships."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import av
import numpy as np

from sedkit.data.audio.decoder import BLOCK
from sedkit.errors import InputError

# FFmpeg also knows playlists, which would have it open other files and URLs.
_OPTIONS = {
    "format_whitelist": "mp3,aac,mov,matroska,avi,asf,mpeg,mpegts,ogg,flac,wav,amr,wv",
    "protocol_whitelist": "file",
}
# PyAV before 19 (all that Python 3.11 can have) fails on a title that is not UTF-8 unless told.
_LENIENT: dict[str, Any] = (
    {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
)
_PRE_ROLL = 1.0
"""Seconds decoded and dropped after a seek: a lossy frame depends on those before it."""
_SLACK = 0.1
"""Seconds by which timestamps and headers may be off without meaning anything."""


@contextmanager
def open_container(path: Path) -> Iterator["ContainerDecoder"]:
    try:
        with av.open(str(path.absolute()), options=_OPTIONS, **_LENIENT) as container:
            tracks = container.streams.audio
            if not (tracks and tracks[0].codec_context and tracks[0].codec_context.sample_rate):
                raise InputError(f"{path}: has no sound track; remove it")
            yield ContainerDecoder(container)
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: not audio, or damaged ({error.strerror}); replace or remove it"
        ) from None


class ContainerDecoder:
    """The first sound track of a file. Time counts from the track's first sample."""

    stores_floats = False

    def __init__(self, container: av.container.InputContainer) -> None:
        self.container = container
        self.stream = container.streams.audio[0]
        self.sample_rate = self.stream.codec_context.sample_rate
        self.channels = self.stream.codec_context.layout.nb_channels
        self.tick = self.stream.time_base or 0
        self.samples_a_tick = float(self.tick * self.sample_rate)
        self.origin = self.stream.start_time or 0

    def length(self) -> int:
        promised = self._promised
        agree = promised is not None and abs(promised - self._found) < _SLACK * self.sample_rate
        # Only the header knows how much of the last packet is padding.
        return promised if promised and agree else self._found

    def is_truncated(self) -> bool:
        return (self._promised or 0) - self._found > _SLACK * self.sample_rate

    def decode(self, first: int, stop: int | None) -> Iterator[np.ndarray]:
        # A frame is so short that handling each alone would take longer than decoding it.
        for _, alike in groupby(self._pieces(first, stop), lambda piece: piece.shape[1]):
            block, size = [], 0
            for piece in alike:
                block.append(piece)
                if (size := size + len(piece)) >= min(BLOCK // 2, 10 * self.sample_rate):
                    yield np.concatenate(block)
                    block, size = [], 0
            if block:
                yield np.concatenate(block)

    def _pieces(self, first: int, stop: int | None) -> Iterator[np.ndarray]:
        if (seconds := first / self.sample_rate - _PRE_ROLL) > 0:
            self.container.seek(self.origin + int(seconds / self.tick), stream=self.stream)
        for position, samples in self._placed(at_start=seconds <= 0):
            if stop is not None and position >= stop:
                return
            while first < position:  # The track has a hole, where a recorder dropped packets.
                yield np.zeros((min(position - first, BLOCK), 1), np.float32)
                first = min(position, first + BLOCK)
            if position + len(samples) > first:
                yield samples[first - position :]
                first = position + len(samples)

    def _placed(self, at_start: bool) -> Iterator[tuple[int, np.ndarray]]:
        """Each frame's first sample and its (samples, channels)."""
        # Files joined end to end may change their form midway, and a resampler takes only one.
        to_floats = cache(lambda *_: av.AudioResampler("fltp", rate=self.sample_rate))
        position = 0 if at_start else None
        for frame in self._frames():
            # Some containers round timestamps to a millisecond, so counting samples is preferred.
            stamped = (
                (position or 0) if frame.pts is None else self._samples(frame.pts - self.origin)
            )
            if position is None or abs(stamped - position) > _SLACK * self.sample_rate:
                position = stamped
            form = frame.format.name, frame.layout.name, frame.sample_rate
            for converted in to_floats(*form).resample(frame):
                yield position, converted.to_ndarray().T
                position += converted.samples

    def _frames(self) -> Iterator[av.AudioFrame]:
        for packet in self.container.demux(self.stream):
            try:
                yield from packet.decode()
            except av.InvalidDataError:
                continue  # As players do: tags and cut frames pass for packets in many MP3s.

    def _samples(self, ticks: int) -> int:
        return round(ticks * self.samples_a_tick)

    @cached_property
    def _promised(self) -> int | None:
        """The length by the header. Where there is none, FFmpeg's guess can be far off."""
        name = self.container.format.name
        # It is an MP3's header that tells of the encoder's delay, and so moves the origin.
        stated = "mp4" in name or (name == "mp3" and self.origin > 0)
        return self._samples(self.stream.duration) if stated and self.stream.duration else None

    @cached_property
    def _found(self) -> int:
        """The length by the packets, which are read but not decoded."""
        packets = self.container.demux(self.stream)
        ends = (packet.pts + (packet.duration or 0) for packet in packets if packet.pts is not None)
        return self._samples(max(ends, default=self.origin) - self.origin)
