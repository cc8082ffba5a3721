"""Tagging many documents on every core of this machine."""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any

from graffiti_ray.errors import GraffitiError
from graffiti_ray.models.forking import only_thread
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.models.tag_model import TagModel

_BATCH = 64
_QUERIES_PER_PROCESS = 128  # at least, or forking costs more than it saves

_inherited: tuple[TagModel, Sequence[Query], dict[str, Any]]  # in a forked process


def suggest_on_all_cores(
    model: TagModel,
    queries: Sequence[Query],
    /,
    *,
    processes: int | None = None,
    **options: Any,
) -> list[list[Suggestion]]:
    """As `model.suggest_batch(queries, **options)`.

    The processes are forked, so they start at once and share the model with all that it has
    learnt. That is safe only on Linux, and while no other thread uses models.
    """
    cores = os.process_cpu_count() or 1
    processes = min(processes or cores, len(queries) // _QUERIES_PER_PROCESS)
    if processes > 1 and _can_fork():
        with only_thread() as alone:
            if alone:
                return _forked(model, queries, options, processes)
    return model.suggest_batch(queries, **options)


def _can_fork() -> bool:
    return sys.platform == "linux" and not multiprocessing.parent_process()


def _forked(
    model: TagModel, queries: Sequence[Query], options: dict[str, Any], processes: int
) -> list[list[Suggestion]]:
    model.suggest_batch(queries[:1], **options)  # what this loads, the processes need not
    size = _BATCH * max(1, min(16, len(queries) // (8 * _BATCH * processes)))
    batches = [slice(start, start + size) for start in range(0, len(queries), size)]
    fork = multiprocessing.get_context("fork")
    executor = ProcessPoolExecutor(processes, fork, _adopt, (model, queries, options))
    try:
        with warnings.catch_warnings():  # of other threads, which use no model
            warnings.simplefilter("ignore", DeprecationWarning)
            answers = executor.map(_suggest, batches)
        return [answer for batch in answers for answer in batch]
    except BrokenExecutor as error:
        raise GraffitiError("A tagging process died, most likely for lack of memory.") from error
    finally:
        executor.shutdown(cancel_futures=True)


def _adopt(model: TagModel, queries: Sequence[Query], options: dict[str, Any]) -> None:
    global _inherited
    _inherited = model, queries, options
    if os.environ.get("OPENBLAS_NUM_THREADS") != "1":  # or each process would use every core
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Or after `kill -9` of a command, this process would keep the locks that it inherited."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _suggest(batch: slice) -> list[list[Suggestion]]:
    model, queries, options = _inherited
    return model.suggest_batch(queries[batch], **options)
