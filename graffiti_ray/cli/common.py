"""Options and store handling that commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from graffiti_ray.cli.output import say

if TYPE_CHECKING:
    from graffiti_ray.settings.file import Settings
    from graffiti_ray.store.layout import Store

StoreOption = Annotated[
    Path | None,
    typer.Option(
        "--store",
        envvar="GRAFFITI_STORE",
        metavar="DIR",
        help="The store's folder. By default, the nearest .graffiti at or above this one.",
    ),
]
AddressOption = Annotated[
    str | None,
    typer.Option(
        "--address",
        envvar="GRAFFITI_ADDRESS",
        metavar="HOST:PORT",
        help="Use this Ray cluster (`auto` on its head) instead of a private Ray.",
    ),
]
SourcesArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE...", help="Files, folders, page or feed URLs, linkding:URL, or - for stdin."
    ),
]
RetryOption = Annotated[bool, typer.Option("--retry", help="Try dead links again now.")]
CountOption = Annotated[
    int | None,
    typer.Option("-k", min=1, metavar="N", help="Show the N best tags, whatever their score."),
]
ModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="NAME", help="blend (the default), graffiti, atr or similar."),
]
KnownOnlyOption = Annotated[bool, typer.Option("--known-only", help="Propose no new tags.")]
ExplainOption = Annotated[bool, typer.Option("--explain", help="Show the evidence for each tag.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
NoFetchOption = Annotated[
    bool, typer.Option("--no-fetch", help="Fetch no linked page: use what the source says.")
]
AllowHostOption = Annotated[
    list[str] | None,
    typer.Option("--allow-host", metavar="HOST|CIDR", help="Let links reach this private address."),
]
FormatOption = Annotated[
    str | None,
    typer.Option("--from", metavar="FORMAT", help="Read this format instead of recognising it."),
]
FoldersAsTagsOption = Annotated[
    bool | None,
    typer.Option(
        "--folders-as-tags/--no-folders-as-tags",
        help="Take folders as tags. Like --tag-field, this is remembered for each source.",
    ),
]
TagFieldOption = Annotated[
    str | None,
    typer.Option("--tag-field", metavar="NAME", help="The field or column that holds the tags."),
]
StoredOption = Annotated[
    Literal["untagged", "all"] | None,
    typer.Option("--stored", help="`all` also completes documents that have some tags."),
]
MinScoreOption = Annotated[
    float | None,
    typer.Option(
        "--min-score", min=0, max=1, metavar="P", help="Take tags from this score up (0 to 1)."
    ),
]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Write without asking.")]
MeaningOption = Annotated[
    bool | None,
    typer.Option(
        "--meaning/--no-meaning",
        help="Also go by a sentence encoder, which is fetched once and runs here. Remembered.",
    ),
]


def open_store(path: Path | None, *, create: bool = False) -> Store:
    from graffiti_ray.store.layout import Store, create_store, is_store, locate

    path = locate(path)
    if create and not is_store(path):
        create_store(path)
        say(f"Created a store at {path}")
    return Store(path)


def settings_at(path: Path | None) -> Settings:
    """For commands that also work with no store."""
    from graffiti_ray.settings.file import read_settings
    from graffiti_ray.store.layout import SETTINGS_FILE, locate

    return read_settings(locate(path) / SETTINGS_FILE)
