"""`graffiti suggest`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import say
from graffiti_ray.errors import UsageError

if TYPE_CHECKING:
    from graffiti_ray.document import Document


class Stored(StrEnum):
    UNTAGGED = "untagged"
    ALL = "all"


def suggest(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SOURCE]...", help="Files, folders, URLs, or - for stdin."),
    ] = None,
    text: Annotated[str | None, typer.Option("--text", help="Tag this text.")] = None,
    stored: Annotated[
        Stored | None,
        typer.Option(help="Tag the store's untagged documents, or complete the tags of all."),
    ] = None,
    given: Annotated[
        list[str] | None,
        typer.Option("--given", metavar="TAG", help="A tag that the document already has."),
    ] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="Take the tags that the input carries as given.")
    ] = False,
    k: common.CountOption = None,
    model: common.ModelOption = None,
    known_only: common.KnownOnlyOption = False,
    explain: common.ExplainOption = False,
    as_json: common.JsonOption = False,
    no_fetch: common.NoFetchOption = False,
    allow_host: common.AllowHostOption = None,
    format: common.FormatOption = None,
    folders_as_tags: common.FoldersAsTagsOption = None,
    tag_field: common.TagFieldOption = None,
    store: common.StoreOption = None,
) -> None:
    """Suggest tags. Stores nothing and starts no Ray.

    \b
    Examples:
      graffiti suggest --text "Sourdough without a Dutch oven" --explain
      graffiti suggest drafts/ -k 5 --json
    """
    from graffiti_ray.cli.suggestions import Request, print_suggestions, stored_queries
    from graffiti_ray.document import Document
    from graffiti_ray.operations.tagger import Tagger
    from graffiti_ray.store.queries import document_query

    if bool(sources or text is not None) == bool(stored):
        raise UsageError("Say what to tag: sources or --text, or else --stored untagged|all.")
    if stored and given:
        raise UsageError("--given is for sources and --text; stored documents have their own tags.")
    request = Request(k, model, known_only, explain, as_json)
    opened = common.open_store(store)
    tagger = Tagger.load(opened.path)
    with opened.documents.reading() as view:
        if stored:
            asked = stored_queries(view, view.ordered(), untagged=stored == Stored.UNTAGGED)
            if not print_suggestions(tagger, asked, request):
                say("Every stored document has tags. `--stored all` looks for missing ones.")
            return

        def documents() -> Iterator[Document]:
            if text is not None:
                yield Document(page=text)
            if sources:
                from graffiti_ray.operations.reading import Sources, as_added_at

                inputs = Sources(
                    sources,
                    opened.settings,
                    format=format,
                    folders_as_tags=folders_as_tags,
                    tag_field=tag_field,
                    as_added=as_added_at(store),
                    no_fetch=no_fetch,
                    allow_hosts=allow_host,
                )
                afterwards.callback(inputs.raise_if_unread)
                for batch in inputs.with_pages():
                    yield from batch

        book, known = view.book(), given or []
        with ExitStack() as afterwards:
            asked = (
                (document_query(view, d, book, (*known, *(d.tags if complete else ()))), d.path)
                for d in documents()
            )
            print_suggestions(tagger, asked, request)
