"""`graffiti tags`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from graffiti_ray.cli.common import JsonOption, StoreOption, open_store
from graffiti_ray.cli.output import counted, plain, print_json, print_table, say, shorten
from graffiti_ray.errors import UsageError

if TYPE_CHECKING:
    from graffiti_ray.operations.feedback import Receipt
    from graffiti_ray.tags.changes import RuleChange
    from graffiti_ray.tags.listing import TagRow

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
    from graffiti_ray.operations.tags import list_tags

    listed = list_tags(open_store(store))
    rows = listed.rows
    if as_json:
        print_json(rows)
    elif rows:
        lines = (
            (
                row.tag,
                f"{row.documents:,}",
                "-" if row.found is None else f"{row.found:.0%}",
                f"{row.tested:,}",
                _notes(row),
            )
            for row in rows
        )
        print_table(("tag", "documents", "found", "tested", ""), lines, "<>>>")
    if not rows:
        say("The store has no tags: find some with `graffiti tags discover`.")
    elif not listed.trained:
        say("Run `graffiti train` to see how well each tag is predicted.")


@tags.command()
def duplicates(as_json: JsonOption = False, store: StoreOption = None) -> None:
    """Tags that probably mean the same.

    By case, hyphen, plural, spelling, or a word that adds nothing.
    """
    from graffiti_ray.operations.tags import list_duplicates

    compared = list_duplicates(open_store(store))
    found = compared.pairs
    if as_json:
        print_json(found)
    elif found:
        lines = (
            (d.tag, f"{d.documents:,}", d.into, f"{d.into_documents:,}", d.reason) for d in found
        )
        print_table(("tag", "documents", "into", "documents", "reason"), lines, "<><>")
        say("Join a pair with `graffiti tags merge TAG INTO`. Case needs no merge.")
    else:
        say(f"No likely duplicates among {counted(compared.tags, 'tag')}.")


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
    from graffiti_ray.operations.tags import decide_tags

    _print_receipt(decide_tags(open_store(store), document, names, "accepted", undo=undo), as_json)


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
    from graffiti_ray.operations.tags import decide_tags

    _print_receipt(decide_tags(open_store(store), document, names, "rejected", undo=undo), as_json)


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
      graffiti tags merge 'recipes/*' recipes
      graffiti tags merge --undo js
    """
    from graffiti_ray.operations.tags import merge_tags, unmerge_tags

    if len(names) < 2 and not undo:
        raise UsageError("Name the tag to merge and then the one that stays: merge js javascript.")
    opened = open_store(store)
    done = unmerge_tags(opened, names) if undo else merge_tags(opened, names[:-1], names[-1])
    _report(done, "{tag} is apart from {into} again" if undo else "{tag} counts as {into}", as_json)


@tags.command()
def ignore(
    names: Tags, undo: Undo = False, as_json: JsonOption = False, store: StoreOption = None
) -> None:
    """Neither learn nor suggest these tags. Holds for later imports; documents keep them.

    \b
    Examples:
      graffiti tags ignore misc imported-2019
      graffiti tags ignore 'status/*'
    """
    from graffiti_ray.operations.tags import ignore_tags

    done = ignore_tags(open_store(store), names, undo=undo)
    _report(done, "{tag} is no longer ignored" if undo else "{tag} is ignored", as_json)


def _notes(row: TagRow) -> str:
    notes = ["ignored"] * row.ignored + [f"also {tag}" for tag in row.merged]
    if row.declared:
        notes.append(f"declared: {shorten(row.about)}" if row.about else "declared")
    return "; ".join(notes)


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


def _print_receipt(receipt: Receipt, as_json: bool) -> None:
    if as_json:
        print_json([{"url": receipt.name, "tags": receipt.tags, "rejected": receipt.rejected}])
        return
    print(plain(receipt.name))
    print(plain(f"  tags: {', '.join(receipt.tags) or 'none'}"))
    if receipt.rejected:
        print(plain(f"  rejected: {', '.join(receipt.rejected)}"))
