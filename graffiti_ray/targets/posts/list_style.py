"""How a blog writes its lists of tags, so that a new one looks like the rest."""

import os
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

import yaml
from msgspec import Struct

from graffiti_ray.sources.files import MARKDOWN_SUFFIXES
from graffiti_ray.sources.front_matter import parse_front_matter
from graffiti_ray.sources.records import BadRecordError
from graffiti_ray.sources.sites.configuration import read_start
from graffiti_ray.sources.sites.site import Site
from graffiti_ray.targets.posts.spelling import line_start
from graffiti_ray.targets.posts.yaml_places import yaml_pair

# The search is bounded, since a commit hook makes it for one post.
ENOUGH_LISTS, MOST_POSTS, MOST_ENTRIES, HEAD_CHARACTERS = 9, 300, 5000, 8000


class ListStyle(Struct, frozen=True):
    """For YAML. The other syntaxes have one style."""

    block: bool = False  # a line with a dash for each tag, or else brackets
    indent: int = 2  # of the dashes, from the field's name
    quote: str = ""


class ListStyles:
    def __init__(self) -> None:
        self._of_folder = cache(self._commonest_in)
        self._of_post = cache(_style_of)

    def around(self, post: Path, top: Path, site: Site, field: str | None) -> ListStyle:
        """That of the nearest posts that have a list, within the folder `top`."""
        folders = post.parents[: max(len(post.parts) - len(top.parts), 1)]
        if post.stem == "index":  # a page bundle is one post
            folders = folders[1:] or post.parents[:2]
        styles = (self._of_folder(folder, site, field) for folder in folders)
        return next(filter(None, styles), ListStyle(site.block_lists))

    def _commonest_in(self, folder: Path, site: Site, field: str | None) -> ListStyle | None:
        posts = islice(_posts_below(folder, site), MOST_POSTS)
        styles = filter(None, (self._of_post(post, site, field) for post in posts))
        votes = Counter(islice(styles, ENOUGH_LISTS))
        return max(votes, key=votes.__getitem__, default=None)


def _posts_below(top: Path, site: Site) -> Iterator[Path]:
    """The nearest first, and by falling name, which puts the newest of dated ones first."""
    waiting, seen = deque([top]), 0
    while waiting and seen < MOST_ENTRIES:
        folder = waiting.popleft()
        with suppress(OSError), os.scandir(folder) as scan:
            entries = sorted(islice(scan, MOST_ENTRIES), key=lambda e: e.name, reverse=True)
            seen += len(entries)
            for entry in (entry for entry in entries if entry.name[0] != "."):
                if entry.is_dir(follow_symlinks=False):
                    if not site.why_left_out(folder / entry.name, True):
                        waiting.append(folder / entry.name)
                elif entry.name.lower().endswith(MARKDOWN_SUFFIXES) and entry.is_file():
                    yield folder / entry.name


def _style_of(post: Path, site: Site, field: str | None) -> ListStyle | None:
    try:
        text = read_start(post, HEAD_CHARACTERS)
        matter = parse_front_matter(text)
        name, tags = yaml_pair(matter.node, site.tag_key(matter, field))
    except BadRecordError:
        return None
    if not isinstance(tags, yaml.SequenceNode) or not tags.value or not tags.value[0].value:
        return None
    quotes = {getattr(item, "style", None) for item in tags.value}
    quote = next((mark for mark in "\"'" if quotes == {mark}), "")
    if tags.flow_style:
        return ListStyle(quote=quote)
    first = matter.start + tags.value[0].start_mark.index
    dash = text[line_start(text, first) : first].find("-")
    return ListStyle(True, max(dash - name.start_mark.column, 0), quote)
