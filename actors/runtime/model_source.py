"""The published models, as an actor on any host gets them."""

import ray

from actors.runtime.spawning import MASTER
from graffiti_ray.store.published import ModelListing


class MasterModels:
    """A ModelSource."""

    def listing(self, version: int) -> ModelListing | None:
        answer: ray.ObjectRef = ray.get_actor(MASTER).model_listing.remote(version)
        return ray.get(answer)

    def chunk(self, folder: str, name: str, start: int) -> bytes:
        answer: ray.ObjectRef = ray.get_actor(MASTER).model_chunk.remote(folder, name, start)
        return ray.get(answer)
