"""--tag-field and --folders-as-tags stay with a path, and with all that is below it."""

from collections.abc import Collection, Sequence
from pathlib import PurePath

from msgspec import Struct

from graffiti_ray.identity import is_inside


class FolderOptions(Struct, frozen=True, omit_defaults=True):
    """Both by absolute path. The nearest entry at or above a file holds for it."""

    tag_fields: dict[str, str] = {}
    folders_as_tags: dict[str, bool] = {}

    def tag_field(self, path: str) -> str | None:
        field = self.tag_fields.get(_nearest(self.tag_fields, path))
        return None if field is None or field.lower() == "tags" else field

    def top_folder(self, path: str) -> str | None:
        """Below which folders are tags, if they are."""
        top = _nearest(self.folders_as_tags, path)
        return top if self.folders_as_tags.get(top) else None

    def choosing(
        self, paths: Sequence[str], tag_field: str | None, folders_as_tags: bool | None
    ) -> FolderOptions:
        """For these paths and all inside them. An option that is None stays as it was."""
        fields, folders, chosen = self.tag_fields, self.folders_as_tags, set(paths)
        if tag_field:
            fields = {p: v for p, v in fields.items() if not _nearest(chosen, p)}
            fields |= dict.fromkeys(paths, tag_field)
        if folders_as_tags is not None:
            folders = {p: v for p, v in folders.items() if not _nearest(chosen, p)}
            for path in paths:
                if folders.get(_nearest(folders, path), False) != folders_as_tags:
                    folders[path] = folders_as_tags
        return FolderOptions(fields, folders)

    def only(self, path: str) -> FolderOptions:
        return FolderOptions().choosing(
            [path], self.tag_fields.get(path), self.folders_as_tags.get(path)
        )

    def moved(self, old: str, new: str) -> FolderOptions:
        """Also for the same paths in a folder's new place."""

        def there(path: str) -> str:
            return str(new / PurePath(path).relative_to(old)) if is_inside(path, old) else path

        return FolderOptions(
            {there(p): v for p, v in self.tag_fields.items()} | self.tag_fields,
            {there(p): v for p, v in self.folders_as_tags.items()} | self.folders_as_tags,
        )


def _nearest(entries: Collection[str], path: str) -> str:
    """Looked up level by level, since each post that was named alone may have an entry."""
    upwards = (path, *map(str, PurePath(path).parents)) if entries else ()
    return next((place for place in upwards if place in entries), "")
