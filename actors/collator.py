"""A member of the pool that does the heavy part of training, beside the shards."""

from collections.abc import Callable
from typing import Any

from graffiti_ray.store.shards import Shard, ShardContents
from graffiti_ray.system.placement import HostFolder


class Collator:
    def __init__(self, name: str, folder: HostFolder) -> None:
        from graffiti_ray.models.training import warm_up

        self._name = name
        self._folder = folder
        warm_up()

    def __repr__(self) -> str:
        return self._name

    def collate(
        self, slot: int, ids: list[int], digests: list[bytes], gone: list[int]
    ) -> ShardContents:
        shard = Shard(self._folder.shard(slot))
        shard.drop(gone)
        return shard.collate(ids, digests)

    def run(self, function: Callable[..., Any], *arguments: object) -> Any:
        return function(*arguments)
