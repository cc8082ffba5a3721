"""`graffiti remove`."""

from typing import Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, say
from graffiti_ray.errors import GraffitiError, UsageError


def remove(
    names: Annotated[
        list[str], typer.Argument(metavar="URL...", help="The documents' URLs or paths.")
    ],
    store: common.StoreOption = None,
) -> None:
    """Take documents out of the store. Your own files stay as they are.

    \b
    Example:
      graffiti remove https://example.org/old-post
    """
    from graffiti_ray.store.intake import remove_documents

    with common.open_store(store).documents.editing() as edit:
        try:
            records = {record.id: record for record in map(edit.find, names)}
        except UsageError as error:
            raise GraffitiError(f"{error} Nothing was removed.") from error
        remove_documents(edit, records.values(), edit.next_version())
    say(f"Removed {counted(len(records), 'document')}. The next `graffiti train` unlearns them.")
