"""Borrows torch's own threads.

They spin between operations, so a pool of ours would fight them for the cores, and lose.
"""

import ctypes
import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

# GCC's, LLVM's and Intel's OpenMP all have this entry, except on Windows.
_parallel = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None)
_Task = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_this_thread = threading.local()


def parallel_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Give each thread an item at a time. Torch's operations in `work` stay on that thread.

    Other threads do not share the caller's autocast and gradient modes.
    """
    if not _parallel or torch.get_num_threads() == 1 or getattr(_this_thread, "busy", False):
        return list(map(work, items))
    numbered = list(enumerate(items))
    waiting = iter(numbered)
    results: list[Any] = [None] * len(numbered)
    errors: list[BaseException] = []

    def task(_: object) -> None:
        try:
            _this_thread.busy = True
            for index, item in waiting:
                results[index] = work(item)
        except BaseException as error:  # It cannot pass through C.
            errors.append(error)
            deque(waiting, maxlen=0)
        finally:
            _this_thread.busy = False

    _parallel(_Task(task), None, torch.get_num_threads(), 0)
    if errors:
        raise errors[0]
    return results
