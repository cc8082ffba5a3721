"""The store's graffiti.toml."""

import tomllib
from pathlib import Path

import msgspec
from msgspec import Struct, field

from graffiti_ray.errors import StoreError
from graffiti_ray.settings.crawl import CrawlSettings, FetchSettings
from graffiti_ray.settings.models import ModelSettings
from graffiti_ray.settings.serve import ServeSettings
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.settings.system import SystemSettings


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
