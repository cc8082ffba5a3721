"""`graffiti tags`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graffiti_ray.cli.common import JsonOption, StoreOption, open_store
from graffiti_ray.cli.output import counted, plain, print_json, print_table, say
from graffiti_ray.errors import NoModelError, StoreError, UsageError

if TYPE_CHECKING:
    from graffiti_ray.store.documents import Edit
    from graffiti_ray.store.layout import Store
    from graffiti_ray.tags.changes import Decision, RuleChange, Uses

tags = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="""List, correct and tidy tags. Starts no Ray and changes none of your files.

    \b
    Examples:
      graffiti tags duplicates
      graffiti tags merge js javascript
    """,
)
Tags = Annotated[list[str], typer.Argument(metavar="TAG...", help="Quote a tag that has spaces.")]
Document = Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its URL or path.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]


@tags.command("list")
def list_all(as_json: JsonOption = False, store: StoreOption = None) -> None:
    """Every tag, with its documents and how well it is predicted.

    "found" is how often the tag was among the first five suggestions for a document that
    carries it, over the "tested" documents that the last training held out.
    """
    from graffiti_ray.operations.tagger import Tagger
    from graffiti_ray.tags.listing import list_tags

    opened, held_out = open_store(store), None
    with suppress(NoModelError, StoreError):  # the list needs no model, nor a readable one
        held_out = Tagger.load(opened.path).held_out
    with opened.documents.reading() as view:
        rows = list_tags(view, held_out or {})
    if as_json:
        print_json(rows)
    elif rows:
        lines = (
            (
                row.tag,
                f"{row.documents:,}",
                "-" if row.found is None else f"{row.found:.0%}",
                f"{row.tested:,}",
                "; ".join(["ignored"] * row.ignored + [f"also {tag}" for tag in row.merged]),
            )
            for row in rows
        )
        print_table(("tag", "documents", "found", "tested", ""), lines, "<>>>")
    if not rows:
        say("The store has no tags: add tagged documents with `graffiti add SOURCE`.")
    elif held_out is None:
        say("Run `graffiti train` to see how well each tag is predicted.")


@tags.command()
def duplicates(as_json: JsonOption = False, store: StoreOption = None) -> None:
    """Tags that probably mean the same.

    By case, hyphen, plural, spelling, or being on the same documents.
    """
    from graffiti_ray.tags.duplicates import find_duplicates
    from graffiti_ray.tags.usage import tag_uses

    with open_store(store).documents.reading() as view:
        book = view.book()
        uses = tag_uses(view, book)
    for ignored in book.ignored:
        uses.pop(ignored, None)
    found = find_duplicates(uses)
    if as_json:
        print_json(found)
    elif found:
        lines = (
            (d.tag, f"{d.documents:,}", d.into, f"{d.into_documents:,}", d.reason) for d in found
        )
        print_table(("tag", "documents", "into", "documents", "reason"), lines, "<><>")
        say("Join a pair with `graffiti tags merge TAG INTO`. Case needs no merge.")
    else:
        say(f"No likely duplicates among {counted(len(uses), 'tag')}.")


@tags.command()
def accept(
    document: Document,
    names: Tags,
    undo: Undo = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Give a stored document these tags, to be learnt from.

    \b
    Example:
      graffiti tags accept https://example.org/post baking "rye bread"
    """
    _review(store, document, names, "accepted", undo=undo, as_json=as_json)


@tags.command()
def reject(
    document: Document,
    names: Tags,
    undo: Undo = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Take these tags off a stored document. They are not suggested for it again.

    \b
    Example:
      graffiti tags reject posts/rye.md python
    """
    _review(store, document, names, "rejected", undo=undo, as_json=as_json)


@tags.command()
def merge(
    names: Annotated[
        list[str], typer.Argument(metavar="TAG... INTO", help="The last one is the tag that stays.")
    ],
    undo: Undo = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Treat tags as another one, now and in later imports. A new name renames.

    \b
    Examples:
      graffiti tags merge js ecmascript javascript
      graffiti tags merge --undo js
    """
    from graffiti_ray.tags import changes

    if len(names) < 2 and not undo:
        raise UsageError("Name the tag to merge and then the one that stays: merge js javascript.")
    with _changing(store, names) as (_, edit, named, uses):
        book = edit.book()
        if undo:
            done = changes.unmerge(book, named, uses)
        else:
            changes.refuse_lists(named[:-1], book, uses)
            done = changes.merge(book, named[:-1], named[-1], uses)
        edit.set_value("tag book", book)
    _report(done, "{tag} is apart from {into} again" if undo else "{tag} counts as {into}", as_json)


@tags.command()
def ignore(
    names: Tags, undo: Undo = False, as_json: JsonOption = False, store: StoreOption = None
) -> None:
    """Neither learn nor suggest these tags. Holds for later imports; documents keep them.

    \b
    Example:
      graffiti tags ignore misc imported-2019
    """
    from graffiti_ray.tags import changes

    with _changing(store, names) as (_, edit, named, uses):
        book = edit.book()
        if not undo:
            changes.refuse_lists(named, book, uses)
        done = changes.ignore(book, named, uses, undo=undo)
        edit.set_value("tag book", book)
    _report(done, "{tag} is no longer ignored" if undo else "{tag} is ignored", as_json)


@contextmanager
def _changing(path: Path | None, names: list[str]) -> Iterator[tuple[Store, Edit, list[str], Uses]]:
    """One transaction, the tags in their usual spelling, and each tag's uses before merges."""
    from graffiti_ray.store.tag_book import TagBook
    from graffiti_ray.tags.changes import typed_tags, usual_spelling
    from graffiti_ray.tags.usage import tag_uses

    store = open_store(path)
    names = typed_tags(names, store.settings.sources)
    with store.documents.reading() as view:
        unmerged = TagBook(concepts=view.book().concepts)
        uses = tag_uses(view, unmerged)
    with store.documents.editing() as edit:
        yield store, edit, [usual_spelling(unmerged.shown(name), uses) for name in names], uses


def _report(changes: list[RuleChange], sentence: str, as_json: bool) -> None:
    from graffiti_ray.document import fold_tag

    if as_json:
        print_json(changes)
        return
    for change in changes:
        outcome = sentence.format(tag=f"“{change.tag}”", into=f"“{change.into}”")
        if change.into and fold_tag(change.tag) == fold_tag(change.into):
            outcome = f"“{change.tag}” is one tag in upper and lower case"
        already = "" if change.changed else ", as before"
        print(plain(f"{outcome}{already} ({counted(change.documents, 'document')})."), flush=True)
    if any(change.changed and not change.documents for change in changes):
        say("A rule for a tag that no document has waits for later imports; --undo drops it.")
    if any(change.changed for change in changes):
        say("Suggestions follow after the next `graffiti train`.")


def _review(
    path: Path | None, name: str, names: list[str], decision: Decision, *, undo: bool, as_json: bool
) -> None:
    from graffiti_ray.store.queries import rejected_tags
    from graffiti_ray.tags.changes import decide, refuse_lists, take_back

    with _changing(path, names) as (store, edit, named, uses):
        record, book = edit.find(name), edit.book()
        if undo:
            take_back(edit, record, named, decision)
        else:
            refuse_lists(named, book, uses)
            decide(edit, record, named, decision, store.settings.sources.max_tags)
    kept, rejected = book.topics(record), rejected_tags(record, book)
    if as_json:
        print_json([{"url": record.name, "tags": kept, "rejected": rejected}])
        return
    print(plain(record.name))
    print(plain(f"  tags: {', '.join(kept) or 'none'}"))
    if rejected:
        print(plain(f"  rejected: {', '.join(rejected)}"))
