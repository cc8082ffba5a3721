"""`graffiti evaluate`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import print_json, print_table, progress_bar, say
from graffiti_ray.errors import UsageError

if TYPE_CHECKING:
    from graffiti_ray.evaluation.holdout import Holdout
    from graffiti_ray.evaluation.tables import Table
    from graffiti_ray.evaluation.trial import Trial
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
    from graffiti_ray.evaluation.holdout import DEFAULT_SPLIT, hold_out, parse_split, split_store
    from graffiti_ray.evaluation.report import check_destination, render_report

    if live and (test or html or split is not None):
        raise UsageError("--live scores past predictions, and takes no --test, --split or --html.")
    if test and split is not None:
        raise UsageError("Give either --test or --split: each says what to test on.")
    share = DEFAULT_SPLIT if split is None else parse_split(split)
    if html:
        check_destination(html)
    opened = common.open_store(store)
    if live:
        _print_live(opened, as_json)
        return
    documents = []
    if test:
        from graffiti_ray.operations.reading import Sources, as_added_at

        inputs = Sources(
            test,
            opened.settings,
            format=format,
            folders_as_tags=folders_as_tags,
            tag_field=tag_field,
            as_added=as_added_at(store),
            no_fetch=no_fetch,
            allow_hosts=allow_host,
        )
        documents = [document for batch in inputs.with_pages() for document in batch]
        inputs.raise_if_unread()
    with opened.documents.reading() as view:
        holdout = hold_out(view, documents) if test else split_store(view, share)
    trials, curve = _run_trials(opened, address, holdout, learning_curve=html is not None)
    if html:  # first, because a reader such as `head` may end the command while it prints
        html.write_text(render_report(holdout.description, trials, curve), "utf-8")
        say(f"Wrote the report to {html}")
    _print_trials(holdout, trials, as_json)


def _run_trials(
    store: Store, address: str | None, holdout: Holdout, *, learning_curve: bool
) -> tuple[list[Trial], dict[int, Trial]]:
    """One for each model, and the default model's by the number of documents it learnt from."""
    from tempfile import TemporaryDirectory

    from actors.runtime.system import attach
    from graffiti_ray.evaluation.trial import run_trial
    from graffiti_ray.models.suggestion import MODEL_NAMES
    from graffiti_ray.models.tag_model import TagModel
    from graffiti_ray.store.published import is_current

    scratch = TemporaryDirectory(prefix="graffiti-evaluate-")
    with scratch as folder, attach(store, address, say) as system, progress_bar() as progress:

        def fit(size: int) -> TagModel:
            model = Path(folder, str(size))
            system.fit(holdout.training(size), model, progress)
            return TagModel.load(model)

        everything, curve = len(holdout.tagged), {}
        reusable = holdout.whole_store and is_current(store)
        tagger = TagModel.load(store.path) if reusable else fit(everything)
        for size in holdout.smaller_sizes() if learning_curve else ():
            curve[size] = run_trial(fit(size), MODEL_NAMES[0], holdout.cases, progress)
        trials = [run_trial(tagger, model, holdout.cases, progress) for model in MODEL_NAMES]
    return trials, curve | {everything: trials[0]}


def _print_trials(holdout: Holdout, trials: Sequence[Trial], as_json: bool) -> None:
    from graffiti_ray.evaluation import tables

    if as_json:
        say(holdout.description)
        print_json(trial.summary() | {"trained": len(holdout.tagged)} for trial in trials)
        return
    print(holdout.description, tables.in_plain_words(trials[0]), sep="\n")
    by_k = [tables.cutoff_table(trials, metric) for metric in tables.CURVES]
    for table in (tables.headline_table(trials), *by_k, tables.tag_table(trials)):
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
