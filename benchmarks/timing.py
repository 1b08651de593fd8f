"""Timing for all benchmarks. Compare only figures from one run: machines and their loads differ."""

import subprocess
import sys
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple

from sedkit.cli.allocator import keep_freed_memory

ROOT = Path(__file__).parents[1]
SEDKIT = sys.executable, "-m", "sedkit"
SCORES = ROOT.parent / "shared/reference/desed_validation"

# A child's peak memory starts from its parent's, so a small, fresh process starts the command.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    """The most resident memory."""


def best_time(work: Callable[[], object], repeat: int = 5) -> float:
    """The shortest of `repeat` calls, in seconds. So a first call that compiles does not count."""
    return min(timeit.repeat(work, setup="gc.enable()", number=1, repeat=repeat))


def in_turn(*measures: Callable[[], float], rounds: int) -> list[float]:
    """The median of each measure. They take turns, so that a changing load falls on all alike."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return list(map(median, zip(*results, strict=True)))


@contextmanager
def as_command() -> Iterator[Callable]:
    """Yield `call(function, *arguments)`, which runs in a process that keeps freed memory.

    Commands do that. It cannot be undone, so it must not reach the baseline's process.
    """
    with ProcessPoolExecutor(1, get_context("spawn"), keep_freed_memory) as process:
        yield lambda *call: process.submit(*call).result()


def output_of(*command: object) -> str:
    """Run a command in the repository's root, and return its standard output."""
    done = subprocess.run(list(map(str, command)), cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return done.stdout


def cost_of(*command: object, repeat: int = 1) -> Cost:
    """The quickest of `repeat` runs of a whole command, start-up included."""
    unit = 1 if sys.platform == "darwin" else 1024
    runs = (output_of(sys.executable, "-c", _MEASURE, *command).split() for _ in range(repeat))
    return min(Cost(float(seconds), int(peak) * unit / 1e9) for seconds, peak in runs)


def cost_of_call(function: Callable, *arguments: object) -> Cost:
    """Call a module's function with literal arguments, in a process of its own."""
    code = f"import {function.__module__} as module; module.{function.__name__}(*{arguments!r})"
    return cost_of(sys.executable, "-c", code)
