"""`graffiti tags`."""

from typing import Annotated

import typer

from graffiti_ray.cli.common import JsonOption, StoreOption, open_store
from graffiti_ray.cli.output import counted, print_json, print_table, say
from graffiti_ray.cli.tags_output import (
    NEXT_STEPS,
    print_changes,
    print_receipt,
    print_rules,
    print_topics,
    row_notes,
)
from graffiti_ray.cli.train import hint_at_meaning
from graffiti_ray.errors import UsageError

tags = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="""Find, list, correct and tidy tags. Starts no Ray and changes none of your files.

    \b
    Examples:
      graffiti tags discover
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

    "found" is how often the tag got a `yes` for a document that carries it, over the
    "tested" documents that the last training held out.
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
                row_notes(row),
            )
            for row in rows
        )
        print_table(("tag", "documents", "found", "tested", ""), lines, "<>>>")
    if not rows:
        say("The store has no tags: find some with `graffiti tags discover`.")
    elif not listed.trained and any(row.documents for row in rows):
        say("Run `graffiti train` to see how well each tag is predicted.")


@tags.command()
def discover(
    count: Annotated[int, typer.Option("-n", metavar="N", help="How many topics.")] = 30,
    adopt: Annotated[bool, typer.Option("--adopt", help="Declare them, like `tags add`.")] = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Propose topics to file the documents under: those that your tags leave uncovered.

    \b
    Examples:
      graffiti tags discover
      graffiti tags discover -n 15 --adopt
    """
    from graffiti_ray.operations.topics import adopt_topics, discover_topics

    opened = open_store(store)
    found = discover_topics(opened, count)
    if adopt and found.topics:
        adopt_topics(opened, found.topics)
    print_topics(found, as_json=as_json, adopted=adopt)
    if adopt and found.topics:
        hint_at_meaning(opened)


@tags.command()
def add(
    names: Tags,
    about: Annotated[
        str, typer.Option("--about", metavar="TEXT", help="What the tag is for, in a few words.")
    ] = "",
    undo: Undo = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Declare tags that no document has yet. They are suggested at once, as your own.

    \b
    Examples:
      graffiti tags add python cooking "machine learning"
      graffiti tags add money --about "taxes, pensions, saving and investing"
    """
    from graffiti_ray.models.topic import Topic
    from graffiti_ray.operations.topics import declare_tags, undeclare_tags

    opened = open_store(store, create=not undo)
    if undo:
        done = undeclare_tags(opened, names)
    else:
        done = declare_tags(opened, [Topic(tag, about) for tag in names])
    print_changes(done, "{tag} is no longer declared" if undo else "{tag} is declared", as_json)
    if not undo:
        say(NEXT_STEPS)
        hint_at_meaning(opened)


@tags.command()
def duplicates(as_json: JsonOption = False, store: StoreOption = None) -> None:
    """Tags that probably mean the same.

    By case, hyphen, plural, spelling, a qualifier, or as two names on the same documents.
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

    print_receipt(decide_tags(open_store(store), document, names, "accepted", undo=undo), as_json)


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

    print_receipt(decide_tags(open_store(store), document, names, "rejected", undo=undo), as_json)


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
    print_rules(
        done, "{tag} is apart from {into} again" if undo else "{tag} counts as {into}", as_json
    )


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
    print_rules(done, "{tag} is no longer ignored" if undo else "{tag} is ignored", as_json)
