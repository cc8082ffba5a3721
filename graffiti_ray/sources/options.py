"""The options of one reading."""

from msgspec import Struct, field
from msgspec.structs import replace

from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.folder_options import FolderOptions


class ReadOptions(Struct, frozen=True):
    settings: SourceSettings = SourceSettings()
    format: str | None = None
    folders_as_tags: bool | None = None
    tag_field: str | None = None
    # What the store remembers of the two above. It holds where they are None.
    remembered: FolderOptions = field(default_factory=FolderOptions)

    def chosen_for(self, path: str) -> FolderOptions:
        return self.remembered.choosing([path], self.tag_field, self.folders_as_tags)

    def for_export(self, path: str) -> ReadOptions:
        """An export is a source of its own, so what is remembered of its folder does not hold."""
        return replace(self, remembered=self.remembered.only(path))
