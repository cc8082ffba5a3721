"""`graffiti remove`."""

from typing import Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, say


def remove(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME...", help="Documents' URLs or paths, or whole folders, exports or apps."
        ),
    ],
    store: common.StoreOption = None,
) -> None:
    """Take documents out of the store. Your own files stay as they are.

    \b
    Examples:
      graffiti remove https://example.org/old-post
      graffiti remove blog/drafts
    """
    from graffiti_ray.operations import removing

    removed = removing.remove(common.open_store(store), names)
    say(f"Removed {counted(removed.documents, 'document')}.")
    if removed.kept:
        say(
            f"Kept {counted(removed.kept, 'document')} that another copy or source also has."
            " To take those out, remove that too, or name them one by one."
        )
