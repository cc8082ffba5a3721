"""Has the TagWorkers encode texts."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import ray
from ray.exceptions import RayActorError, RayTaskError
from ray.util import ActorPool

from actors.runtime.crew import Crew
from actors.runtime.spawning import Handle
from graffiti_ray.errors import GraffitiError
from graffiti_ray.models.meaning.encoder import EncoderFiles
from graffiti_ray.store.vectors import Batch, EncodeBatches

MOST_ROUNDS = 4  # an ActorPool forgets the tasks of members that die


def encode_on_workers(crew: Crew, deadline_s: float) -> EncodeBatches:
    def encode(files: EncoderFiles, batches: list[list[str]], names: bool) -> Iterator[Batch]:
        shared, left = ray.put(files), {batch[0]: batch for batch in batches}
        for _ in range(MOST_ROUNDS):
            pool = ActorPool(_one_for_each_core(crew))
            for batch in left.values():
                pool.submit(lambda worker, texts: worker.encode.remote(shared, texts, names), batch)
            for texts, vectors in _answers(pool, deadline_s):
                del left[texts[0]]
                yield texts, vectors
            if not left:
                return
        raise GraffitiError("The TagWorkers keep dying as they encode: free some memory.")

    return encode


def _one_for_each_core(crew: Crew) -> list[Handle]:
    """More would only hold more copies of the encoder."""
    free, chosen = Counter({host.name: max(host.cores, 1) for host in crew.hosts}), []
    for assignment, worker in crew.workers.items():
        if free[assignment.host] > 0:
            free[assignment.host] -= 1
            chosen.append(worker)
    return chosen


def _answers(pool: ActorPool, deadline_s: float) -> Iterator[tuple[list[str], np.ndarray]]:
    while pool.has_next():
        try:
            yield pool.get_next_unordered(deadline_s)
        except RayTaskError as error:
            raise error.cause from error
        except RayActorError:
            continue
        except TimeoutError as error:
            raise GraffitiError(
                f"No TagWorker encoded anything in {deadline_s:.0f} s, so the last model stays in"
                " service: see `graffiti status`, and train again."
            ) from error
