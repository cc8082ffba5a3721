"""`graffiti add`."""

from typing import TYPE_CHECKING, Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, print_json, print_table, progress_bar, say, shorten

if TYPE_CHECKING:
    from collections import Counter

    from graffiti_ray.operations.adding import Added
    from graffiti_ray.operations.reading import Sources

MOST_CAUSES = 5
OUTCOME_WORDS = {
    "unchanged": "unchanged",
    "repeated": "merged duplicates",
    "outdated": "removed earlier",
    "retired": "retired",
}


def add(
    sources: common.SourcesArgument,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be read; touch no store.")
    ] = False,
    as_json: common.JsonOption = False,
    no_fetch: common.NoFetchOption = False,
    retry: common.RetryOption = False,
    allow_host: common.AllowHostOption = None,
    format: common.FormatOption = None,
    folders_as_tags: common.FoldersAsTagsOption = None,
    tag_field: common.TagFieldOption = None,
    store: common.StoreOption = None,
    address: common.AddressOption = None,
) -> None:
    """Store documents, and fetch the pages that come without text.

    \b
    Example:
      graffiti add bookmarks.html blog/content --no-fetch
    """
    from actors.runtime.system import attach
    from graffiti_ray.operations import adding
    from graffiti_ray.operations.reading import SourceOptions, open_sources

    options = SourceOptions(
        format, folders_as_tags, tag_field, not no_fetch, allow_host or (), older_pages=True
    )
    inputs = open_sources(sources, store, options, say)
    if dry_run:
        _print_preview(inputs, as_json)
    else:
        opened = common.open_store(store, create=True)
        with attach(opened, address, say, training=False) as system, progress_bar() as progress:
            added = adding.add(opened, inputs, system, retry=retry, progress=progress)
        say_added(added)
        if as_json:
            print_json([added.counts()])
    inputs.raise_if_unread()


def say_added(added: Added) -> None:
    outcomes, fetches = added.outcomes, added.fetches
    if added.concepts:
        say(f"The vocabulary has {counted(added.concepts, 'concept')}.")
    parts = [f"Added {outcomes['added']:,}", f"updated {outcomes['updated']:,}"]
    parts += [f"{words} {outcomes[key]:,}" for key, words in OUTCOME_WORDS.items() if outcomes[key]]
    say(f"{', '.join(parts)}, {_skipped(added.skipped)}.")
    if fetches:
        failures = (f", {fetches[s]:,} {s}" for s in ("dead", "blocked", "skipped") if fetches[s])
        say(f"Links: {fetches['ok']:,} with their page{''.join(failures)}.")
    if fetches["dead"]:
        say("Dead links teach through their titles. Add with --retry to try them again now.")
    if fetches["blocked"]:
        say("Blocked links lead to private addresses. `--allow-host HOST` lets them through.")


def _skipped(skipped: Counter[str]) -> str:
    if not skipped:
        return "skipped 0"
    causes = [f"{count:,} {cause}" for cause, count in skipped.most_common(MOST_CAUSES)]
    if len(skipped) > MOST_CAUSES:
        causes.append(counted(len(skipped) - MOST_CAUSES, "other cause"))
    return f"skipped {skipped.total():,} ({'; '.join(causes)})"


def _print_preview(inputs: Sources, as_json: bool) -> None:
    from graffiti_ray.operations.adding import preview
    from graffiti_ray.urls import redacted

    documents = preview(inputs)
    if as_json:
        print_json(
            {"url": d.url, "title": d.title, "text": d.text, "tags": d.tags, "date": d.date}
            | ({"path": d.path} if d.path else {})
            | ({"private": True} if d.private else {})
            for d in documents
        )
    elif documents:
        names = (shorten(d.title or redacted(d.url or "") or d.text) for d in documents)
        rows = (
            (name, (d.date or "")[:10], ", ".join(d.tags))
            for name, d in zip(names, documents, strict=True)
        )
        print_table(("Document", "Date", "Tags"), rows)
    tagged = sum(bool(document.tags) for document in documents)
    concepts = f", {counted(len(inputs.concepts), 'concept')}" if inputs.concepts else ""
    say(
        f"Would add {counted(len(documents), 'document')} ({tagged:,} tagged){concepts},"
        f" {_skipped(inputs.skipped)}."
    )
