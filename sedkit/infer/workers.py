"""Worker processes for an archive. Between short recordings, threads would queue for Python."""

import ctypes
import gc
import json
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain, cycle, islice
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from time import monotonic
from typing import Any

import numpy as np
import torch

from sedkit.infer.detector import Detector
from sedkit.infer.sources import Source
from sedkit.nn import MelSpectrogram

_MAX_WORKERS = 16
_RECORDINGS_EACH = 32
_PATIENCE = 10
"""Seconds for a worker to get ready, and to end."""
_PR_SET_PDEATHSIG = 1

Work = Callable[[int, Sequence[Source]], Generator[Any]]
"""Takes a worker's number and its share, and yields for each source what JSON can hold."""


def count_workers(detector: Detector, sources: Sequence[Source]) -> int:
    """A worker for each of torch's threads, or none where forking is unsafe or would not pay."""
    count = min(torch.get_num_threads(), _MAX_WORKERS)
    # Other extractors may hold a runtime, a file or a connection that two must not share.
    plain = all(isinstance(model.network.features, MelSpectrogram) for model in detector.models)
    on_cpu = detector.scorer.hardware.device.type == "cpu"
    if not (count > 1 and plain and on_cpu and sys.platform == "linux"):
        return 0
    # A recording that stands out would be left to one core while the others wait.
    sizes = [source.path.stat().st_size for source in sources if source.path.exists()]
    return count if sum(sizes) > max(sizes, default=0) * count * _RECORDINGS_EACH else 0


@contextmanager
def forked(
    detector: Detector, work: Work, sources: Sequence[Source], count: int
) -> Iterator[Iterator[Any]]:
    """Deal the sources out to workers, and give the results in the order of the sources.

    If a worker fails, they end early. The caller can then do the rest, and meet the error itself.
    """
    context = multiprocessing.get_context("fork")
    pipes: list[Connection] = []
    workers: list[BaseProcess] = []

    def start(number: int) -> None:
        pipe, other_end = context.Pipe(duplex=False)
        pipes.append(pipe)
        job = detector, work(number, sources[number::count]), other_end, os.getpid()
        worker = context.Process(target=_serve, args=job, daemon=True)
        with other_end:
            worker.start()
        workers.append(worker)

    def results() -> Iterator[Any]:
        received = 0
        for result in islice(_in_turn(pipes), count, None):  # Each first says that it is ready.
            received += 1
            yield result
        for worker in workers if received == len(sources) else ():
            worker.join(_PATIENCE)

    _rehearse(detector)  # Workers then share the compiled kernels, rather than each load its own.
    try:
        with suppress(OSError):
            for number in range(count):
                start(number)
        ready = len(workers) == count and all(pipe.poll(_PATIENCE) for pipe in pipes)
        yield results() if ready else iter(())
    finally:
        _end(workers)
        for pipe in pipes:
            pipe.close()


def _rehearse(detector: Detector) -> None:
    detector.detect(np.random.default_rng(0).uniform(-0.5, 0.5, 8000), 8000)


def _serve(detector: Detector, results: Generator[Any], pipe: Connection, parent: int) -> None:
    # Ctrl-C is for the parent, which then ends its workers. Unwinding removes unfinished files.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    # An orphan would write beside the job that resumes.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() != parent:
        return
    torch.set_num_threads(1)  # OpenMP's threads do not survive a fork.
    gc.freeze()  # Collecting the parent's objects would copy every page that they lie on.
    for model in detector.models:
        model.scorer.reads_ahead = False
    with suppress(Exception), closing(results):
        _rehearse(detector)  # Nor do a plugin's: one that waits for them hangs here, and is ended.
        for result in chain(["ready"], results):
            pipe.send_bytes(json.dumps(result).encode())


def _end(workers: Sequence[BaseProcess]) -> None:
    for worker in workers:
        worker.terminate()
    deadline = monotonic() + _PATIENCE
    for worker in workers:
        worker.join(max(0, deadline - monotonic()))
        worker.kill()
        worker.join()


def _in_turn(pipes: list[Connection]) -> Iterator[Any]:
    """A result from each pipe in turn. All are read meanwhile, so no worker waits for another."""
    received: dict[Connection, deque[Any]] = {pipe: deque() for pipe in pipes}
    running = set(pipes)
    for due in cycle(pipes):
        while not received[due]:
            if due not in running:
                return
            for pipe in running.intersection(wait(running)):
                try:
                    received[pipe].append(json.loads(pipe.recv_bytes()))
                except (EOFError, OSError):
                    running.remove(pipe)
        yield received[due].popleft()
