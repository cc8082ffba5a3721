"""`graffiti run`."""

from typing import Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.apply import MinScoreOption, YesOption
from graffiti_ray.cli.output import say
from graffiti_ray.cli.train import train_if_changed
from graffiti_ray.errors import UsageError


def run(
    sources: common.SourcesArgument,
    apply: Annotated[
        bool, typer.Option("--apply", help="Then write the sure tags back, as `apply` does.")
    ] = False,
    yes: YesOption = False,
    min_score: MinScoreOption = None,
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
    """The main job: add, train, and suggest tags for the untagged documents.

    \b
    Examples:
      graffiti run bookmarks.html
      graffiti run linkding:https://links.example --apply --yes
    """
    from actors.runtime.system import attach
    from graffiti_ray.cli.suggestions import Request, print_suggestions, stored_queries
    from graffiti_ray.operations.adding import Adding
    from graffiti_ray.operations.reading import Sources, as_added_at

    request = Request(k, model, known_only, explain, as_json)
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
    if apply:
        from graffiti_ray.cli import write_back
        from graffiti_ray.targets.planning import Policy

        targets = write_back.writable(sources)
    elif yes or min_score is not None:
        raise UsageError("--yes and --min-score go with --apply.")
    opened = common.open_store(store, create=True)
    with attach(opened, address, say) as system:
        adding = Adding(opened, system, inputs, retry=retry)
        adding.run()
        if not adding.ids:
            inputs.raise_if_unread()
        train_if_changed(opened, system)

    from graffiti_ray.operations.tagger import Tagger

    with opened.documents.reading() as view:
        records = filter(None, map(view.record, dict.fromkeys(adding.ids)))
        live = (record for record in records if record.state == "live")
        asked = stored_queries(view, live, untagged=True)
        shows = as_json or explain or not apply  # else the diff says it all
        if shows and not print_suggestions(Tagger.load(opened.path), asked, request):
            say("All of these documents have tags. Next: `graffiti suggest SOURCE`.")
    for target in targets if apply else ():
        policy = Policy(complete=write_back.is_one_post(target), min_score=min_score, model=model)
        asking = write_back.Asking(yes, diff="stderr" if as_json else "stdout")
        write_back.apply_tags(opened, target, policy, asking, just_added=True)
    inputs.raise_if_unread()
