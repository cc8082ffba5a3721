"""`graffiti check` and `graffiti backup`."""

from pathlib import Path
from typing import Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, plain, progress_bar, say
from graffiti_ray.errors import GraffitiError


def check(
    repair: Annotated[
        bool, typer.Option("--repair", help="Rebuild what is wrong, and merge what is doubled.")
    ] = False,
    store: common.StoreOption = None,
    address: common.AddressOption = None,
) -> None:
    """Verify the registries, caches, shards and model against each other.

    \b
    Example:
      graffiti check --repair
    """
    from graffiti_ray.operations import checking

    with progress_bar() as progress:
        faults = checking.check(
            common.open_store(store), repair=repair, address=address, progress=progress, notify=say
        )
    for fault in faults:
        print(plain(fault))
    found = counted(len(faults), "fault")
    if faults and not repair:
        raise GraffitiError(f"Found {found}: run `graffiti check --repair`.")
    print(f"Repaired {found}." if faults else "The store is sound.")


def backup(
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="A new or empty folder.")],
    store: common.StoreOption = None,
) -> None:
    """Make one consistent copy, which opens as a store. The system may keep running.

    \b
    Example:
      graffiti backup ~/backups/graffiti-monday
    """
    from graffiti_ray.operations.backup import back_up

    back_up(common.open_store(store), destination)
    say(f"Backed up to {destination}. Use it with `--store {destination}`.")
