"""Spreading work over a Spark cluster."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from pyspark import TaskContext

from glue_ingest.glue.exchange import in_plain_words

Item = TypeVar("Item")
Result = TypeVar("Result")

# Small files share a task, because starting one takes longer than reading them.
_MOST_TASKS = 64
# One fewer than Spark allows, so that the cause comes back as a message, not a Java trace.
_ATTEMPTS = 3


class TaskFailed(Exception):
    """A worker failed on each attempt."""


def spread_on_spark(
    context: Any, function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """Yield `function(item)` in order. Spark may call it twice for an item.

    Each task is a Spark job of its own, so early results arrive while later tasks still run.
    """
    size = math.ceil(len(items) / max(_MOST_TASKS, 4 * context.defaultParallelism))
    shares = [items[start : start + size] for start in range(0, len(items), size)]

    def submit(share: Sequence[Item]) -> Any:
        return context.parallelize([share], 1).map(partial(_task, function)).collect()[0]

    pool = ThreadPoolExecutor(len(shares))
    try:
        for results in pool.map(submit, shares):
            if isinstance(results, TaskFailed):
                context.cancelAllJobs()
                raise results
            yield from results
    finally:
        pool.shutdown(cancel_futures=True)


def _task(function: Callable[[Item], Result], share: Sequence[Item]) -> list[Result] | TaskFailed:
    try:
        return [function(item) for item in share]
    except Exception as error:
        task = TaskContext.get()
        if task and task.attemptNumber() + 1 < _ATTEMPTS:
            raise
        return TaskFailed(in_plain_words(error))
