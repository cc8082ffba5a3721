"""`graffiti status`."""

import sys
import time
from typing import TYPE_CHECKING, Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, plain, print_json, print_table

if TYPE_CHECKING:
    from graffiti_ray.operations.status import Followed, Summary

WATCH_EVERY_S = 2
MOST_CAUSES = 30
COLUMNS = "Followed", "State", "Host", "Documents", "Queue", "Score", "Last error"
DUE = {
    "unusable model": "too old or damaged",
    "other settings": "the settings have changed",
    "other vocabulary": "the vocabulary has changed",
    "many changes": "much has changed",
}
CLEAR_SCREEN = "\x1b[H\x1b[2J"


def status(
    watch: Annotated[bool, typer.Option("--watch", help="Refresh until Ctrl-C.")] = False,
    as_json: common.JsonOption = False,
    store: common.StoreOption = None,
) -> None:
    """Show what the store holds and what is running.

    \b
    Example:
      graffiti status --json
    """
    from graffiti_ray.operations.status import summarise

    opened = common.open_store(store)
    while True:
        summary = summarise(opened)
        if as_json:
            print_json([summary])
        else:
            print(CLEAR_SCREEN if watch and sys.stdout.isatty() else "", end="")
            for name, value in _lines(summary):
                print(f"{name:<11}{plain(value)}")
            if summary.followed:
                print()
                print_table(COLUMNS, map(_row, summary.followed), "<<<>>><")
        if not watch:
            return
        sys.stdout.flush()
        time.sleep(WATCH_EVERY_S)


def _lines(summary: Summary) -> list[tuple[str, str]]:
    declared = f", and {summary.declared:,} declared" if summary.declared else ""
    lines = [
        ("Store", summary.store),
        ("Documents", f"{summary.documents:,} ({summary.tagged:,} tagged)"),
        ("Tags", f"{summary.tags:,}{declared}"),
        ("Terms", f"{summary.terms:,}"),
        ("Model", _model(summary)),
        ("Running", _running(summary)),
    ]
    if summary.learnt:
        lines.insert(-1, ("Learnt", _learnt(summary)))
    if summary.links or (summary.pending and summary.running):
        lines.append(("Queue", f"{summary.links:,} to fetch, {summary.pending:,} to tokenise"))
    if summary.live_score is not None:
        lines.append(("Live score", f"{summary.live_score:+.2f} (from -1 to +1)"))
    for cause, count in list(summary.failed_links.items())[:MOST_CAUSES]:
        lines.append(("Links", f"{count:,} {cause}"))
    if summary.system and summary.system.error:
        lines.append(("Error", summary.system.error))
    return lines


def _row(followed: Followed) -> tuple[str, ...]:
    return (
        followed.tag,
        followed.state,
        followed.host or "-",
        "-" if followed.documents is None else f"{followed.documents:,}",
        f"{followed.queue:,}",
        "-" if followed.score is None else f"{followed.score:+.2f}",
        followed.error or "",
    )


def _model(summary: Summary) -> str:
    if summary.model is None and not summary.tagged and summary.documents:
        guessed = "none needed yet: declared tags are guessed from their names"
        return guessed if summary.declared else "none yet: find tags with `graffiti tags discover`"
    if summary.model is None:
        return "none yet: run `graffiti train`"
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(summary.model.time))
    due = summary.training_due
    state = f"{DUE[due]}: run `graffiti train`" if due else "up to date"
    return f"version {summary.model.version} of {when}, {state}"


def _learnt(summary: Summary) -> str:
    learnt = f"{counted(summary.learnt, 'changed document')} since the last training"
    return f"{learnt}; {summary.not_learnt:,} more are not learnt" if summary.not_learnt else learnt


def _running(summary: Summary) -> str:
    system = summary.system
    if system is None:
        return "no"
    crew = f"{counted(len(system.workers), 'worker')} on {counted(len(system.hosts), 'host')}"
    training = f", training ({system.training})" if system.training else ""
    return f"{'yes' if system.started else 'for one command'}: {crew}{training}"
