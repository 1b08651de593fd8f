"""The part of a detection job that concerns one recording: its events, and its own files."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sedkit.data import audio
from sedkit.data.tables import separator_for
from sedkit.errors import InputError
from sedkit.events import Event
from sedkit.files import write_text
from sedkit.infer import Detector, formats
from sedkit.infer.journal import Journal
from sedkit.infer.outputs import Outputs, require_free
from sedkit.infer.sources import Source
from sedkit.metrics import score_writer
from sedkit.post.stream import EventStream
from sedkit.scores import Scores

Outcome = list[Event] | str
"""A recording's events, or why it cannot be read."""
Report = Callable[[float, str], None]
"""Takes how many recordings are done, and the name of the one at hand."""
Sink = Callable[[Scores], None]


@dataclass(frozen=True)
class RecordingWriter:
    detector: Detector
    outputs: Outputs
    journal: Journal
    force: bool

    def outcomes(self, sources: Sequence[Source], report: Report) -> Generator[Outcome]:
        with closing(self.detector.each([source.path for source in sources])) as scored:
            for index, (source, windows) in enumerate(zip(sources, scored, strict=True)):
                yield self._outcome(source, _tracked(windows, source, index, report))

    def _outcome(self, source: Source, windows: Iterable[Scores]) -> Outcome:
        with self.writing(self.outputs.of(source)):
            try:
                events = self._segment(source, windows)
            except InputError as error:
                return str(error)
            if labels := self.outputs.labels(source):
                write_text(labels, "".join(self.texts([(source.name, events)])))
        self.journal.finish(source, events)
        return events

    def _segment(self, source: Source, windows: Iterable[Scores]) -> list[Event]:
        """Find one recording's events, and pass its scores on as they come."""
        outputs, segmenting = self.outputs, self.detector.card.post.stream()
        events: list[Event] = []
        with ExitStack() as stack:
            sinks = []
            if table := outputs.score_table(source):
                writer = score_writer(table, self.detector.classes, raw=outputs.raw)
                if outputs.raw:
                    windows = _shown_to(stack.enter_context(writer), windows)
                else:
                    sinks.append(stack.enter_context(writer))
            if picture := outputs.plot(source):
                sinks.append(stack.enter_context(self._plotting(picture, source, events)))
            for ended, piece in _steps(segmenting, windows):
                events += ended
                for sink in sinks:
                    sink(piece)
        return sorted(events)

    @contextmanager
    def _plotting(self, picture: Path, source: Source, events: list[Event]) -> Iterator[Sink]:
        """Collect curves, and draw them with the events that have been found by then."""
        from sedkit.report.plot import Overview
        from sedkit.report.spectrogram import spectrogram

        duration = audio.probe(source.path).duration
        overview = Overview(self.detector.classes, duration)
        yield overview.add
        sound = spectrogram(source.path, self.detector.scorer.layout.sample_rate, 0.0, duration)
        demo = " (model trained on the demo set)" if self.detector.card.demo else ""
        overview.save(picture, source.name + demo, sound, events)

    def texts(self, results: formats.Results) -> Iterator[str]:
        match self.outputs.format:
            case "dcase":
                return formats.dcase_table(results, separator_for(self.outputs.table or Path()))
            case "json":
                return formats.json_array(results)
            case "audacity":
                return (formats.audacity_labels(events) for _, events in results)
            case _:
                top = self.detector.network.features.highest_frequency
                return (formats.raven_table(events, top) for _, events in results)

    def writing(self, files: Sequence[Path]) -> AbstractContextManager[None]:
        # Checked again, because people go on labelling while a job runs for hours.
        require_free(files, self.may_replace)
        return self.journal.writing(files)

    def may_replace(self, file: Path) -> bool:
        return self.force or self.journal.owns(file)


def _tracked(
    windows: Iterable[Scores], source: Source, index: int, report: Report
) -> Iterator[Scores]:
    """Move the progress bar, which counts recordings, through a long one too."""
    duration = cache(lambda: audio.probe(source.path).duration)
    for window in windows:
        part = window.edges[0] and window.edges[0] / duration()
        report(index + part, source.name)
        yield window


def _shown_to(sink: Sink, windows: Iterable[Scores]) -> Iterator[Scores]:
    for window in windows:
        sink(window)
        yield window


def _steps(
    segmenting: EventStream, windows: Iterable[Scores]
) -> Iterator[tuple[list[Event], Scores]]:
    yield from map(segmenting.push, windows)
    yield segmenting.finish()
