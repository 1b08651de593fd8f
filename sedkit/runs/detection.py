"""Detection over files and folders: the job behind `sedkit detect`.

Under torchrun, each rank takes a share of the recordings, and the first writes the one table.
"""

import json
import sys
import zlib
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

from sedkit.console import note, progress
from sedkit.errors import InputError
from sedkit.events import Event
from sedkit.files import write_text
from sedkit.infer import Detector, formats
from sedkit.infer.journal import Journal
from sedkit.infer.outputs import Outputs, require_free
from sedkit.infer.sources import Source, find_sources
from sedkit.infer.storage import checksum
from sedkit.infer.workers import count_workers, forked
from sedkit.nn import Ranks
from sedkit.runs.recordings import Outcome, RecordingWriter

Found = tuple[Source, list[Event]]


def detect_files(
    detector: Detector, paths: Sequence[Path], outputs: Outputs, *, force: bool, resume: bool
) -> None:
    """Write the events of every readable recording; then raise `InputError` for the others."""
    sources = find_sources(paths)
    outputs.check(sources)
    job = _Job(detector, outputs, force)
    if resume:
        job.journal.recall()
    elif job.journal.exists() and not force:
        remedy = "add --resume to finish it, or --force to start again"
        raise InputError(f"{outputs.events}: an earlier job is unfinished; {remedy}")
    try:
        with job.ranks.joined(detector.scorer.hardware.device):
            job.run(sources)
    except KeyboardInterrupt:
        if job.journal.exists():
            note("Interrupted. To go on, repeat the command with --resume.")
        raise


class _Job:
    def __init__(self, detector: Detector, outputs: Outputs, force: bool) -> None:
        self.detector = detector
        self.outputs = outputs
        self.ranks = Ranks.of_process()
        self.journal = Journal(outputs.journal, _settings(detector, outputs))
        self.writer = RecordingWriter(detector, outputs, self.journal, force)
        self.failures: list[str] = []

    def run(self, sources: Sequence[Source]) -> None:
        found = self._recalled(sources)
        if found:
            note(f"Resuming: {len(found):,} of {len(sources):,} recordings are done.")
        pending = [source for source in sources if source not in found]
        files = [path for source in pending for path in self.outputs.of(source)]
        table = self.outputs.table
        require_free([*files, table] if table else files, self.writer.may_replace)
        self._start(pending)

        with closing(self._detect(pending[self.ranks.rank :: self.ranks.size])) as own:
            results = own if self.ranks.size == 1 else self._gathered(own, pending)
            if not self.ranks.leads:
                return
            if self.outputs.events is None:
                self._print((source.name, events) for source, events in results)
            else:
                found.update(results)
        self._conclude(sources, found)

    def _start(self, pending: Sequence[Source]) -> None:
        """Each exchange waits for all ranks, so none writes a journal that another still reads."""
        names = json.dumps([source.name for source in pending]).encode()
        if len(set(self.ranks.gather(names))) > 1:
            raise InputError(
                "the processes see different recordings or progress; put the audio and the "
                "outputs on a file system that they share, and add no audio while they start"
            )
        if self.ranks.leads:
            self.journal.start()
        self.ranks.gather(b"")
        if not self.ranks.leads:
            self.journal.start_part(self.ranks.rank)

    def _gathered(self, own: Iterable[Found], pending: Sequence[Source]) -> list[Found]:
        """Do this rank's share. Return the results of all in order, and take on their failures."""
        events = {source.name: found for source, found in own}
        messages = self.ranks.gather(json.dumps([events, self.failures]).encode())
        shares, failures = zip(*map(json.loads, messages), strict=True)
        self.failures = sorted(chain.from_iterable(failures))
        rows = dict(chain.from_iterable(share.items() for share in shares))
        return [(s, [Event(*row) for row in rows[s.name]]) for s in pending if s.name in rows]

    def _conclude(self, sources: Sequence[Source], found: dict[Source, list[Event]]) -> None:
        """Write the table. The journal stays if `--resume` may yet add to what was written."""
        if (table := self.outputs.table) and found:
            with self.writer.writing([table]):
                texts = self.writer.texts((s.name, found[s]) for s in sources if s in found)
                write_text(table, "".join(texts))
        if found:
            count = sum(map(len, found.values()))
            note(f"Wrote {self.outputs.events}: {count:,} events in {len(found):,} recordings.")
        if not (self.failures and found):
            self.journal.remove()
        if self.failures:
            retry = "; after mending them, --resume adds them" if found else ""
            others = f"{len(self.failures):,} of {len(sources):,} recordings are left out{retry}"
            raise InputError(*self.failures, *[others] * (len(sources) > 1))

    def _recalled(self, sources: Sequence[Source]) -> dict[Source, list[Event]]:
        return {
            source: events
            for source in sources
            if (events := self.journal.events(source)) is not None
            and all(path.exists() for path in self.outputs.of(source))
        }

    def _detect(self, sources: Sequence[Source]) -> Generator[Found]:
        with closing(self._outcomes(sources)) as outcomes:
            for source, outcome in zip(sources, outcomes, strict=True):
                if isinstance(outcome, str):
                    self.failures.append(outcome)
                else:
                    yield source, [Event(*fields) for fields in outcome]

    def _outcomes(self, sources: Sequence[Source]) -> Generator[Outcome]:
        """From worker processes, where those pay. This process does whatever they leave."""
        done = 0
        # Only a journal can tell a failed worker's files from those that a person made.
        traceable = self.outputs.journal or not any(map(self.outputs.of, sources[:1]))
        if count := self.ranks.size == 1 and traceable and count_workers(self.detector, sources):
            working = forked(self.detector, self._as_worker, sources, count)
            with working as outcomes, progress("Detecting", len(sources)) as update:
                for done, outcome in enumerate(outcomes, 1):
                    update(completed=done, status=sources[done - 1].name)
                    yield outcome
            if done == len(sources):
                return
            note("A worker process failed, so one process does the rest.")
            self.journal.recall()
            self.journal.start()
        with progress("Detecting", len(sources)) as update:
            yield from self.writer.outcomes(
                sources[done:], lambda at, name: update(completed=done + at, status=name)
            )

    def _as_worker(self, number: int, share: Sequence[Source]) -> Generator[Outcome]:
        self.journal.start_part(number + 1)
        yield from self.writer.outcomes(share, lambda *_: None)

    def _print(self, results: formats.Results) -> None:
        # A pipe gets each recording at once; on a terminal, the progress bar would tear the rows.
        for text in self.writer.texts(list(results) if sys.stdout.isatty() else results):
            print(text, end="", flush=True)


def _settings(detector: Detector, outputs: Outputs) -> dict[str, object]:
    """What must stay the same for a resumed job to be one job."""
    cards = "".join(model.card.model_dump_json(exclude={"post"}) for model in detector.models)
    weights = [checksum(model.network.state_dict()) for model in detector.models]
    return {
        "model": [zlib.crc32(cards.encode()), *weights],
        "post-processing": zlib.crc32(detector.card.post.model_dump_json().encode()),
        "kind of scores": outputs.raw,
    }
