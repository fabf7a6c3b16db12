"""Threads, progress and random numbers: how work runs, never what it gives."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")

# Beyond this, reading and writing are bound by the disk, and each thread holds a block in memory.
MOST_DEFAULT_THREADS = 8


def default_threads() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MOST_DEFAULT_THREADS)


@dataclass
class Settings:
    threads: int
    show_progress: bool = False


settings = Settings(default_threads())


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], ahead: int = 0
) -> Iterator[Result]:
    """Like `map`, on `settings.threads` threads. Only `ahead` more items wait for one."""
    if settings.threads == 1 or (isinstance(items, Sized) and len(items) < 2):
        yield from map(work, items)
        return
    with ThreadPoolExecutor(settings.threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > settings.threads + ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def side_by_side(*jobs: Callable[[], Any]) -> list[Any]:
    """The results of jobs that do not depend on each other."""
    return list(in_threads(lambda job: job(), jobs, ahead=len(jobs)))


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar for a loop that takes over a second, if progress is switched on."""
    if not settings.show_progress:
        return items
    from tqdm import tqdm

    return tqdm(items, desc=label, total=total, delay=1, leave=False)


def generator_for(seed: int, *names: str) -> "np.random.Generator":
    """Random numbers that depend on the seed and a group's name, not on the order of work."""
    import numpy as np

    digest = hashlib.sha256("\0".join(names).encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest[:8], "little")])
