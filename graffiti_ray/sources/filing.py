"""For people who filed instead of tagging: folders as tags, and a hint that this is possible."""

from collections.abc import Iterable, Iterator

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.sources.cleaning import tidy
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.records import Item

# What browsers and apps call the places where a bookmark lies until it is filed.
UNFILED_FOLDERS = {
    *("bookmarks", "bookmarks bar", "bookmarks menu", "bookmarks toolbar", "other bookmarks"),
    *("mobile bookmarks", "favorites", "favourites", "favorites bar", "favourites bar"),
    *("other favorites", "imported", "unsorted", "unsorted bookmarks", "unlabeled"),
    *("lesezeichenleiste", "weitere lesezeichen", "favoris", "barre de favoris", "menu signets"),
    *("barra de marcadores", "otros marcadores", "ブックマーク バー", "书签栏"),
}
# With the other folders that the user did not choose.
BUILT_IN_FOLDERS = {
    *UNFILED_FOLDERS,
    *("reading list", "unread", "archive", "starred", "mozilla firefox", "new folder"),
}


def filed(items: Iterable[Item], options: ReadOptions) -> Iterator[Item]:
    """With folders as tags if that is asked for, and marked with how their tags were found."""
    separator = options.settings.tag_separator
    choices = options.tag_field, options.folders_as_tags and "/", separator != "auto" and separator
    read_by = "".join(choice for choice in choices if choice)
    for item in items:
        if isinstance(item, Document):
            item.tags_read_by = read_by
            if options.folders_as_tags and (folders := _chosen_folders(item)):
                item.tags = [*item.tags, *folders]
                item = tidy(item, item.url or item.path or item.title, options.settings)
        yield item


def hinting(items: Iterable[Item], hints: list[str]) -> Iterator[Item]:
    has_tags = has_folders = has_categories = False
    for item in items:
        if isinstance(item, Document):
            has_tags = has_tags or bool(item.tags)
            if not has_tags:
                has_folders = has_folders or bool(_chosen_folders(item))
                categories = names_in(item, "categories")
                has_categories = has_categories or bool(set(categories) - {"Uncategorized"})
        yield item
    if has_folders and not has_tags:
        hints.append("There are folders but no tags: --folders-as-tags learns the folders' names.")
    if has_categories and not has_tags:
        hints.append("There are categories but no tags: --tag-field categories learns those.")


def names_in(document: Document, extra: str) -> list[str]:
    names = document.extras.get(extra)
    return [str(name) for name in names] if isinstance(names, list) else []


def _chosen_folders(document: Document) -> list[str]:
    folders = names_in(document, "folder") + names_in(document, "lists")
    return [name for name in folders if fold_tag(name) not in BUILT_IN_FOLDERS]
