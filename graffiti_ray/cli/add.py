"""`graffiti add`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, print_json, print_table, say, shorten

if TYPE_CHECKING:
    from graffiti_ray.document import Document
    from graffiti_ray.operations.reading import Sources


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
    from graffiti_ray.operations.reading import Sources, as_added_at

    inputs = Sources(
        sources,
        common.settings_at(store),
        format=format,
        folders_as_tags=folders_as_tags,
        tag_field=tag_field,
        as_added=as_added_at(store),
        no_fetch=no_fetch,
        allow_hosts=allow_host,
        older_pages=True,
    )
    if dry_run:
        _preview(inputs, as_json)
    else:
        from actors.runtime.system import attach
        from graffiti_ray.operations.adding import Adding

        opened = common.open_store(store, create=True)
        with attach(opened, address, say, training=False) as system:
            adding = Adding(opened, system, inputs, retry=retry)
            adding.run()
        if as_json:
            print_json([adding.counts()])
    inputs.raise_if_unread()


def _preview(inputs: Sources, as_json: bool) -> None:
    documents = _distinct_documents(inputs)
    if as_json:
        print_json(
            {"url": d.url, "title": d.title, "text": d.text, "tags": d.tags, "date": d.date}
            | ({"path": d.path} if d.path else {})
            | ({"private": True} if d.private else {})
            for d in documents
        )
    elif documents:
        rows = (
            (shorten(d.title or d.url or d.text), (d.date or "")[:10], ", ".join(d.tags))
            for d in documents
        )
        print_table(("Document", "Date", "Tags"), rows)
    tagged = sum(bool(document.tags) for document in documents)
    concepts = f", {counted(len(inputs.concepts), 'concept')}" if inputs.concepts else ""
    say(
        f"Would add {counted(len(documents), 'document')} ({tagged:,} tagged){concepts},"
        f" {inputs.skipped_summary()}."
    )


def _distinct_documents(inputs: Sources) -> list[Document]:
    from graffiti_ray.document import fold_tag
    from graffiti_ray.identity import document_key
    from graffiti_ray.store.tag_book import count_tags

    distinct: dict[str, Document] = {}
    for source in inputs.sources:
        for batch in inputs.batches(source):
            for document in batch:
                first = distinct.setdefault(document_key(document), document)
                if first is not document:
                    first.tags = [*first.tags, *document.tags]
                    for field in ("title", "description", "page", "date", "private"):
                        setattr(first, field, getattr(first, field) or getattr(document, field))
    spellings = count_tags(document.tags for document in distinct.values())
    for document in distinct.values():
        document.tags = list(dict.fromkeys(spellings[fold_tag(tag)][0] for tag in document.tags))
    return list(distinct.values())
