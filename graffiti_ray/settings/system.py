"""The [system] section of graffiti.toml."""

from typing import Annotated

from msgspec import Meta, Struct

from graffiti_ray.settings.ranges import Positive, Seconds


class SystemSettings(Struct, frozen=True, forbid_unknown_fields=True):
    address: str | None = None  # of a Ray cluster; without it, commands start a private Ray
    workers: Positive | None = None  # TagWorkers on each host; by default, by cores and tags
    max_workers: Positive | None = None  # on each host; by default, by cores and memory
    worker_per_tag: bool = False  # whatever max_workers says
    collators: Positive | None = None  # on each host; by default, by cores
    pins: dict[str, str] = {}  # followed tag -> a host's address, or "head"
    auto_train: bool = True  # in full, by a started system or the server
    retrain_share: Annotated[float, Meta(ge=0)] = 0.05  # of the documents must have changed
    retrain_quiet_s: Seconds = 60  # before a started system trains
    dashboard_port: Annotated[int, Meta(ge=1, le=65535)] | None = None  # the first free from 8265
    # How long a command waits for a system that makes no progress. Ray cannot wait for `inf`.
    deadline_s: Annotated[float, Meta(gt=0, le=1e9)] = 300
