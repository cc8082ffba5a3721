"""Which kind of target a source is, and reaching one that an earlier run wrote to."""

from pathlib import Path

from msgspec.structs import replace

from graffiti_ray.errors import UsageError
from graffiti_ray.identity import is_inside, is_web_url
from graffiti_ray.sources.files import ARCHIVE_MAGIC, SourceFile
from graffiti_ray.sources.firefox import is_backup
from graffiti_ray.sources.formats import recognise
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.reading import open_source
from graffiti_ray.targets.changes import Target
from graffiti_ray.targets.copies import BookmarkCopy
from graffiti_ray.targets.journal import COPIED, Kind, Run
from graffiti_ray.targets.linkding import LinkdingBookmarks
from graffiti_ray.targets.markdown import MarkdownFiles, is_post

KINDS_IN_WORDS = "Markdown, bookmark HTML, a Firefox backup or linkding:URL"


def target_kind(spec: str, options: ReadOptions) -> Kind:
    if spec.startswith("linkding:"):
        return "linkding"
    if is_web_url(spec):  # not repeated in the message, since it may hold a secret
        raise UsageError(f"Tags cannot be written to a web address: name {KINDS_IN_WORDS}.")
    path = Path(spec)
    if open_source(spec, options).origin.kind == "once":
        raise UsageError(f"Tags cannot be written to a pipe: name {KINDS_IN_WORDS}.")
    if path.is_dir() or is_post(spec):
        return "markdown"
    file = SourceFile.at(path, options)
    if not file.head.startswith(ARCHIVE_MAGIC):
        if is_backup(file):
            return "firefox"
        if recognise(file) == "netscape":
            return "netscape"
    raise UsageError(
        f"Tags can be written to {KINDS_IN_WORDS}, and {spec} is none of these:"
        " use `graffiti export --suggest` instead."
    )


def is_one_post(spec: str) -> bool:
    return is_post(spec) and Path(spec).is_file()


def reopen(run: Run, options: ReadOptions) -> Target | None:
    """Where an earlier run wrote. None if that is out of reach, like an export."""
    if run.kind == "linkding":
        return LinkdingBookmarks(run.target, any_url=True)
    if run.kind == "markdown":
        return MarkdownFiles(run.destination, replace(options, remembered=run.folder_options))
    copy = Path(run.destination.name)
    exists = run.kind in COPIED and copy.is_file()
    return BookmarkCopy(run.kind, copy, copy, options) if exists else None


def overlap(one: str, other: str) -> bool:
    """Whether two targets are the same, or one lies in the other."""
    return is_inside(one, other) or is_inside(other, one)
