"""`graffiti evaluate`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import print_json, print_table, progress_bar, say
from graffiti_ray.errors import UsageError

if TYPE_CHECKING:
    from graffiti_ray.evaluation.tables import Table
    from graffiti_ray.operations.evaluating import Evaluation
    from graffiti_ray.store.layout import Store


def evaluate(
    test: Annotated[
        list[str] | None,
        typer.Option("--test", metavar="SOURCE", help="Test on these tagged documents instead."),
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="Train on this share of the store. By default, 80%."),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a report with plots.")
    ] = None,
    live: Annotated[
        bool, typer.Option("--live", help="Score what was predicted as feeds brought documents.")
    ] = False,
    as_you_go: Annotated[
        bool, typer.Option("--as-you-go", help="Also learn each test document after predicting it.")
    ] = False,
    as_json: common.JsonOption = False,
    no_fetch: common.NoFetchOption = False,
    allow_host: common.AllowHostOption = None,
    format: common.FormatOption = None,
    folders_as_tags: common.FoldersAsTagsOption = None,
    tag_field: common.TagFieldOption = None,
    address: common.AddressOption = None,
    store: common.StoreOption = None,
) -> None:
    """Test every model on documents that it has not seen: by default, the newest 20%.

    The model in service stays as it is.

    \b
    Examples:
      graffiti evaluate --html report.html
      graffiti evaluate --test held-out.jsonl --json
    """
    from actors.runtime.system import attach
    from graffiti_ray.evaluation.holdout import DEFAULT_SPLIT, parse_split
    from graffiti_ray.evaluation.report import check_destination
    from graffiti_ray.operations import evaluating
    from graffiti_ray.operations.reading import SourceOptions, open_sources

    if live and (test or html or as_you_go or split is not None):
        raise UsageError(
            "--live scores past predictions, and takes no --test, --split, --html or --as-you-go."
        )
    if test and split is not None:
        raise UsageError("Give either --test or --split: each says what to test on.")
    share = DEFAULT_SPLIT if split is None else parse_split(split)
    if html:
        check_destination(html)
    opened = common.open_store(store)
    if live:
        _print_live(opened, as_json)
        return
    reading = SourceOptions(format, folders_as_tags, tag_field, not no_fetch, allow_host or ())
    with attach(opened, address, say) as system, progress_bar() as progress:
        evaluation = evaluating.evaluate(
            opened,
            partial(system.fit, progress=progress),
            open_sources(test, store, reading, say) if test else share,
            learning_curve=html is not None,
            as_you_go=as_you_go,
            progress=progress,
        )
    if html:  # first, because a reader such as `head` may end the command while it prints
        evaluation.write_report(html)
        say(f"Wrote the report to {html}")
    if as_json:
        say(evaluation.holdout.description)
        print_json(evaluation.summaries())
    else:
        _print_evaluation(evaluation)


def _print_evaluation(evaluation: Evaluation) -> None:
    from graffiti_ray.evaluation import tables

    trials = evaluation.all_trials
    print(evaluation.holdout.description, tables.in_plain_words(trials[0]), sep="\n")
    if evaluation.as_you_go:
        print(tables.gain_as_you_go(trials[0], evaluation.as_you_go))
    print()
    _print(tables.headline_table(trials))
    print("", *tables.models_explained(trials), sep="\n")
    by_k = [tables.cutoff_table(trials, metric) for metric in tables.CURVES]
    for table in (*by_k, tables.tag_table(trials)):
        print()
        _print(table)


def _print_live(store: Store, as_json: bool) -> None:
    from graffiti_ray.crawl.live_score import live_tallies
    from graffiti_ray.evaluation.tables import tally_table
    from graffiti_ray.evaluation.trial import tally_summary

    tallies = dict(sorted(live_tallies(store).items(), key=lambda item: item[0].casefold()))
    if not tallies:
        say("No predictions yet: they are made as `graffiti start` brings in followed tags' posts.")
    elif as_json:
        print_json(tally_summary(tag, tally) for tag, tally in tallies.items())
    else:
        _print(tally_table(tallies))


def _print(table: Table) -> None:
    print_table(table[0], table[1:], "<".ljust(len(table[0]), ">"))
