"""`graffiti apply`."""

from pathlib import Path
from typing import Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.errors import UsageError


def apply(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TARGET...",
            help="Markdown files or folders, bookmark HTML, a Firefox backup, or linkding:URL.",
        ),
    ] = None,
    yes: common.YesOption = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the diff.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Only show the diff, and exit with 1 if there is one.")
    ] = False,
    accepted_only: Annotated[
        bool, typer.Option("--accepted-only", help="Write only what you accepted or rejected.")
    ] = False,
    stored: common.StoredOption = None,
    min_score: common.MinScoreOption = None,
    new_tags: Annotated[
        bool, typer.Option("--new-tags", help="Also write tags that you have never used.")
    ] = False,
    merges: Annotated[
        bool, typer.Option("--merges", help="Carry out `tags merge` there, and nothing else.")
    ] = False,
    refile: Annotated[
        bool,
        typer.Option("--refile", help="Move loose bookmarks into your folders, and nothing else."),
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take the latest run back.")] = False,
    number: Annotated[
        int | None, typer.Option("--run", metavar="N", help="With --undo: this run instead.")
    ] = None,
    history: Annotated[bool, typer.Option("--history", help="List the runs.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The copy of a bookmark file."),
    ] = None,
    model: common.ModelOption = None,
    tag_field: common.TagFieldOption = None,
    as_json: common.JsonOption = False,
    no_fetch: Annotated[bool, typer.Option("--no-fetch", hidden=True)] = False,  # it never does
    store: common.StoreOption = None,
) -> None:
    """Write tags into your own files or app, after showing the diff.

    \b
    Examples:
      graffiti apply content/posts
      graffiti apply bookmarks.html --yes
      graffiti apply bookmarks.html --refile
      graffiti apply --undo
    """
    from graffiti_ray.cli import write_back
    from graffiti_ray.targets.planning import Policy

    if number is not None and not undo:
        raise UsageError("--run goes with --undo.")
    if check and (yes or undo):
        raise UsageError("--check changes nothing, so it goes with neither --yes nor --undo.")
    asking = write_back.Asking(yes, dry_run or check, "json" if as_json else "stdout")
    if history:
        write_back.print_history(common.open_store(store), as_json)
    elif undo:
        if targets and len(targets) > 1:
            raise UsageError("--undo takes one target, or none for the whole of the latest run.")
        write_back.undo_run(
            common.open_store(store), targets[0] if targets else None, number, asking
        )
    elif targets:
        complete = None if stored is None else stored == "all"
        policy = Policy(complete, min_score, new_tags, model, accepted_only, merges, refile)
        plan = write_back.apply_tags(
            common.open_store(store), targets, policy, asking, tag_field=tag_field, output=output
        )
        if check and plan.changes:
            raise typer.Exit(1)
    else:
        raise UsageError("Name a Markdown file or folder, a bookmark file, or linkding:URL.")
