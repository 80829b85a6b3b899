"""Spreading work over this machine's cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each file in progress holds a row group or two in memory.
_MAX_WORKERS = 8


def spread_locally(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield `function(item)` in order. Threads suffice: hashing and Arrow release the GIL."""
    pool = ThreadPoolExecutor(min(pa.cpu_count(), _MAX_WORKERS))
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)
