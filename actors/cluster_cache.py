"""One on each host: answers its workers, and asks the TermRegistry only for misses."""

import shutil

import numpy as np
import ray
from numpy.typing import NDArray

from actors.runtime.spawning import Handle, actor_log
from actors.runtime.standing_gauge import StandingGauge
from graffiti_ray.store.terms import TermCache
from graffiti_ray.system.placement import HostFolder


class ClusterCache:
    def __init__(self, name: str, folder: HostFolder, terms: Handle) -> None:
        self._name = name
        self._folder = folder
        self._terms = terms
        self._asked = self._hits = 0
        self._hit_rate = StandingGauge(
            "graffiti_cache_hit_rate", "Share of words known on this host"
        )
        self._log = actor_log("cache")

    def __repr__(self) -> str:
        return self._name

    def ids(self, words: list[str]) -> NDArray[np.uint32]:
        cache = TermCache(self._folder.cache)
        ids = cache.known(words)
        self._asked += len(words)
        self._hits += len(ids)
        if misses := [word for word in words if word not in ids]:
            registered = ray.get(self._terms.register.remote(misses))
            new = dict(zip(misses, registered, strict=True))
            cache.remember(new)
            ids |= new
        self._hit_rate.value = hit_rate = self._hits / max(1, self._asked)
        self._log.info("words=%d misses=%d hit_rate=%.3f", len(words), len(misses), hit_rate)
        return np.fromiter(map(ids.__getitem__, words), np.uint32, len(words))

    def contents(self) -> dict[str, int]:
        return TermCache(self._folder.cache).contents()

    def clear(self) -> None:
        shutil.rmtree(self._folder.cache)
