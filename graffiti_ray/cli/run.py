"""`graffiti run`."""

from typing import TYPE_CHECKING, Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, progress_bar, say
from graffiti_ray.cli.train import hint_at_meaning, say_trained
from graffiti_ray.errors import UsageError

if TYPE_CHECKING:
    from graffiti_ray.operations.suggesting import SuggestOptions
    from graffiti_ray.store.layout import Store


def run(
    sources: common.SourcesArgument,
    apply: Annotated[
        bool, typer.Option("--apply", help="Then write the sure tags back, as `apply` does.")
    ] = False,
    yes: common.YesOption = False,
    min_score: common.MinScoreOption = None,
    meaning: common.MeaningOption = None,
    k: common.CountOption = None,
    model: common.ModelOption = None,
    known_only: common.KnownOnlyOption = False,
    explain: common.ExplainOption = False,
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
    """The main job: add, learn, and suggest tags for the untagged documents.

    \b
    Examples:
      graffiti run bookmarks.html
      graffiti run linkding:https://links.example --apply --yes
    """
    from actors.runtime.system import attach
    from graffiti_ray.cli.add import say_added
    from graffiti_ray.operations.adding import add
    from graffiti_ray.operations.reading import SourceOptions, open_sources
    from graffiti_ray.operations.suggesting import SuggestOptions
    from graffiti_ray.operations.updating import update_model

    options = SuggestOptions(k, model, known_only, explain)
    reading = SourceOptions(
        format, folders_as_tags, tag_field, not no_fetch, allow_host or (), older_pages=True
    )
    inputs = open_sources(sources, store, reading, say)
    if apply:
        from graffiti_ray.cli import write_back
        from graffiti_ray.operations import applying
        from graffiti_ray.targets.planning import Policy

        targets = applying.writable(sources)
    elif yes or min_score is not None:
        raise UsageError("--yes and --min-score go with --apply.")
    opened = common.open_store(store, create=True)
    with attach(opened, address, say) as system:
        with progress_bar() as progress:
            first = not opened.model_path.exists()
            added = add(opened, inputs, system, retry=retry, will_train=first, progress=progress)
        say_added(added)
        if not added.ids:
            inputs.raise_if_unread()
        with progress_bar() as progress:
            updated = update_model(opened, system, meaning=meaning, progress=progress, notify=say)
    if updated.learnt:
        say(f"Learnt from {counted(updated.learnt, 'changed document')} since the last training.")
    else:
        say_trained(updated.trained)
    if updated.trained and meaning is None:
        hint_at_meaning(opened)
    if as_json or explain or not apply:  # or else the diff says it all
        _show(opened, added.ids, options, as_json)
    if apply:
        policy = Policy(min_score=min_score, model=model)
        asking = write_back.Asking(yes, diff="stderr" if as_json else "stdout")
        write_back.apply_tags(opened, targets, policy, asking, just_added=True)
    inputs.raise_if_unread()


def _show(store: Store, ids: list[int], options: SuggestOptions, as_json: bool) -> None:
    """Suggestions for the untagged ones; or topics, where there is no tag to suggest."""
    from graffiti_ray.cli.suggestions import print_suggestions
    from graffiti_ray.operations.suggesting import stored_documents
    from graffiti_ray.operations.tagger import Tagger

    tagger = Tagger.load(store.path)
    if not (tagger.tags or as_json or options.explain):
        from graffiti_ray.cli.tags_output import print_topics
        from graffiti_ray.operations.topics import discover_topics

        if (found := discover_topics(store)).topics:
            say("No document has a tag yet, so here are topics to start from.")
            print_topics(found, as_json=False)
            return
    asked = stored_documents(store, untagged=True, ids=ids)
    if not print_suggestions(tagger, asked, options, as_json):
        say("All of these documents have tags. Next: `graffiti suggest SOURCE`.")
