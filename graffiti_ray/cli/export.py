"""`graffiti export`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, say


def export(
    format: Annotated[
        Literal["jsonl", "csv", "netscape", "pinboard"] | None,
        typer.Option(
            "--format",
            help="JSON Lines holds everything and is the default, unless FILE ends in .csv or"
            " .html. The last two hold links.",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Instead of stdout.")
    ] = None,
    suggest: Annotated[
        bool,
        typer.Option(
            "--suggest",
            help="With suggestions: in a field of their own, or for links the sure ones as tags.",
        ),
    ] = False,
    stored: common.StoredOption = None,
    min_score: common.MinScoreOption = None,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
    store: common.StoreOption = None,
) -> None:
    """Print the stored documents with their tags.

    \b
    Examples:
      graffiti export > everything.jsonl
      graffiti export --format netscape --suggest -o tagged.html
    """
    from graffiti_ray.operations import exporting
    from graffiti_ray.targets.planning import Policy

    wanted = suggest or stored or min_score is not None
    policy = Policy(complete=stored == "all", min_score=min_score) if wanted else None
    opened = common.open_store(store)
    exported = exporting.export(opened, output or sys.stdout.buffer, format, policy, notify=say)
    if exported.left_out:
        say(f"Left out {counted(exported.left_out, 'document')} with no web address.")
    if exported.tagged:
        say(
            f"Tagged {counted(exported.tagged, 'bookmark')}. These tags will not be learnt if they"
            " come back; if you do not import the file, run `graffiti apply --undo`."
        )
