"""The options of one reading."""

from msgspec import Struct, field

from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.folder_options import FolderOptions


class ReadOptions(Struct, frozen=True):
    settings: SourceSettings = SourceSettings()
    format: str | None = None
    folders_as_tags: bool | None = None
    tag_field: str | None = None
    as_added: FolderOptions = field(
        default_factory=FolderOptions
    )  # for the two above, where they are None

    def chosen_for(self, path: str) -> FolderOptions:
        return self.as_added.choosing(path, self.tag_field, self.folders_as_tags)
