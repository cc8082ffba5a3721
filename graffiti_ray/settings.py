"""The store's graffiti.toml."""

import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from graffiti_ray.crawl.settings import CrawlSettings, FetchSettings
from graffiti_ray.errors import StoreError
from graffiti_ray.models.settings import ModelSettings
from graffiti_ray.sources.settings import SourceSettings
from graffiti_ray.web_settings import ServeSettings

Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0)]


class SystemSettings(Struct, frozen=True, forbid_unknown_fields=True):
    address: str | None = None  # of a Ray cluster; without it, commands start a private Ray
    workers: Count | None = None  # TagWorkers on each host; by default, by cores and tags
    max_workers: Count | None = None  # on each host; by default, by cores and memory
    worker_per_tag: bool = False  # whatever max_workers says
    collators: Count | None = None  # on each host; by default, by cores
    pins: dict[str, str] = {}  # followed tag -> a host's address, or "head"
    auto_train: bool = True  # while started
    retrain_share: Annotated[float, Meta(ge=0)] = 0.05  # of the documents must have changed
    retrain_quiet_s: Seconds = 60  # or any have, and then none for this long
    dashboard_port: Annotated[int, Meta(ge=1, le=65535)] | None = None  # the first free from 8265
    deadline_s: Seconds = 300  # how long a command waits for a system that makes no progress


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    system: SystemSettings = field(default_factory=SystemSettings)
    sources: SourceSettings = field(default_factory=SourceSettings)
    fetch: FetchSettings = field(default_factory=FetchSettings)
    crawl: CrawlSettings = field(default_factory=CrawlSettings)
    models: ModelSettings = field(default_factory=ModelSettings)
    serve: ServeSettings = field(default_factory=ServeSettings)


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        return msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), Settings)
    except (msgspec.ValidationError, ValueError) as error:
        raise StoreError(f"Correct the settings in {path}: {error}.") from error
