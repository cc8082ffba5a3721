"""`graffiti suggest`."""

from itertools import chain
from typing import Annotated, Literal

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import say
from graffiti_ray.errors import UsageError


def suggest(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SOURCE]...", help="Files, folders, URLs, or - for stdin."),
    ] = None,
    text: Annotated[str | None, typer.Option("--text", help="Tag this text.")] = None,
    stored: Annotated[
        Literal["untagged", "all"] | None,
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
    from graffiti_ray.cli.suggestions import print_suggestions
    from graffiti_ray.models.suggestion import Query
    from graffiti_ray.operations import suggesting
    from graffiti_ray.operations.tagger import Tagger

    if bool(sources or text is not None) == bool(stored):
        raise UsageError("Say what to tag: sources or --text, or else --stored untagged|all.")
    if stored and given:
        raise UsageError("--given is for sources and --text; stored documents have their own tags.")
    options = suggesting.SuggestOptions(k, model, known_only, explain)
    opened = common.open_store(store)
    tagger = Tagger.load(opened.path)
    if stored:
        asked = suggesting.stored_documents(opened, untagged=stored == "untagged")
        if not print_suggestions(tagger, asked, options, as_json):
            say("Every stored document has tags. `--stored all` looks for missing ones.")
        return
    typed = [] if text is None else [suggesting.Asked(Query(text, given=given or ()))]
    if not sources:
        print_suggestions(tagger, typed, options, as_json)
        return
    from graffiti_ray.operations.reading import SourceOptions, open_sources

    reading = SourceOptions(format, folders_as_tags, tag_field, not no_fetch, allow_host or ())
    inputs = open_sources(sources, store, reading, say)
    asked = suggesting.source_documents(opened, inputs, given or (), complete=complete)
    print_suggestions(tagger, chain(typed, asked), options, as_json)
    inputs.raise_if_unread()
