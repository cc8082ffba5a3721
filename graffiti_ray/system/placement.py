"""Which workers run on which host, and which of them owns each followed tag."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from graffiti_ray.document import fold_tag
from graffiti_ray.settings.system import SystemSettings

HEAD = "head"
IMPORT_WORKERS = 4  # more would only wait for the registry
WORKER_MEMORY = 400 << 20  # several times a worker's own, so that training has room too


class Host(Struct, frozen=True):
    name: str  # HEAD, or its address
    address: str
    cores: int
    memory: int


class Assignment(Struct, frozen=True):
    """One TagWorker. Its shard belongs to the host and slot, whoever sits there."""

    host: str
    slot: int
    tags: tuple[str, ...] = ()  # folded

    @property
    def shard(self) -> str:
        return f"{self.host}/{self.slot}"

    @property
    def name(self) -> str:
        return f"TagWorker[{self.tags[0] if self.tags else self.shard}]"


def shard_host(shard: str) -> str:
    return shard.partition("/")[0]


def shard_slot(shard: str) -> int:
    return int(shard.partition("/")[2])


class HostFolder(Struct, frozen=True):
    """Where a host keeps its cache and shards. Only that host asks for `path`."""

    generation: str  # of the term IDs and the tokenizer that they were made with
    on_head: str | None

    @property
    def path(self) -> Path:
        elsewhere = os.environ.get("GRAFFITI_DATA", "~/.graffiti-data")
        return Path(self.on_head or elsewhere).expanduser() / self.generation

    @property
    def cache(self) -> Path:
        return self.path / "cache"

    def shard(self, slot: int) -> Path:
        return self.path / "shards" / str(slot)


def collator_count(cores: int, settings: SystemSettings) -> int:
    return settings.collators or min(cores, 8)


def actor_count(settings: SystemSettings, cores: int, *, training: bool) -> int:
    """On one host with no followed tag, the Master, registries and cache included."""
    workers = settings.workers or min(cores, IMPORT_WORKERS)
    return 4 + workers + (collator_count(cores, settings) if training else 0)


def place_workers(
    hosts: Sequence[Host],
    tags: Sequence[str],
    settings: SystemSettings,
    before: Sequence[Assignment],
) -> list[Assignment]:
    """One worker for each tag up to a host's cap. A tag stays where it was if it can."""
    owned = _spread_over_hosts(hosts, tags, settings, before)
    assignments = []
    for host in hosts:
        here = owned[host.name]
        cap = settings.max_workers or min(max(8, host.cores), max(1, host.memory // WORKER_MEMORY))
        count = settings.workers or min(cap, max(len(here), min(host.cores, IMPORT_WORKERS)))
        if settings.worker_per_tag:
            count = max(count, len(here))
        was = {
            tag: assignment.slot
            for assignment in before
            if assignment.host == host.name
            for tag in assignment.tags
        }
        dealt = _deal(sorted(here, key=lambda tag: tag not in was), was, count)
        assignments += [Assignment(host.name, slot, tuple(dealt[slot])) for slot in range(count)]
    return assignments


def _spread_over_hosts(
    hosts: Sequence[Host],
    tags: Sequence[str],
    settings: SystemSettings,
    before: Sequence[Assignment],
) -> dict[str, list[str]]:
    names = {key: host.name for host in hosts for key in (host.address, host.name)}
    # A tag pinned to an absent host goes elsewhere until that host returns.
    pins = {fold_tag(tag): names[host] for tag, host in settings.pins.items() if host in names}
    numbers = {host.name: number for number, host in enumerate(hosts)}
    was = {
        tag: numbers[assignment.host]
        for assignment in before
        if assignment.host in numbers
        for tag in assignment.tags
    }
    earlier = {
        tag: rank
        for rank, tag in enumerate(tag for assignment in before for tag in assignment.tags)
    }
    in_order = sorted(tags, key=lambda tag: earlier.get(tag, len(earlier)))
    dealt = _deal([tag for tag in in_order if tag not in pins], was, len(hosts))
    return {
        host.name: [tag for tag in in_order if pins.get(tag) == host.name] + dealt[number]
        for number, host in enumerate(hosts)
    }


def _deal(tags: Sequence[str], was: dict[str, int], count: int) -> list[list[str]]:
    """Even shares, with as few tags moved as that allows."""
    shares: list[list[str]] = [[] for _ in range(count)]
    most = math.ceil(len(tags) / count)
    sizes: Counter[int] = Counter()
    moved: list[str] = []
    for tag in tags:
        share = was.get(tag, count)
        sizes[share] += 1
        (shares[share] if share < count and sizes[share] <= most else moved).append(tag)
    for tag in moved:
        min(shares, key=len).append(tag)
    while len(max(shares, key=len)) - len(min(shares, key=len)) > 1:
        min(shares, key=len).append(max(shares, key=len).pop())
    return shares
