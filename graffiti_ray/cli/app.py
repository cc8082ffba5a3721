"""The `graffiti` command."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from graffiti_ray.cli.output import say
from graffiti_ray.errors import GraffitiError, UsageError

# Command, and the module in this package that has a function or a Typer of that name.
COMMANDS = [
    ("run", "run"),
    ("add", "add"),
    ("train", "train"),
    ("suggest", "suggest"),
    ("evaluate", "evaluate"),
    ("export", "export"),
    ("apply", "apply"),
    ("tags", "tags"),
    ("follow", "follow"),
    ("unfollow", "follow"),
    ("start", "system"),
    ("stop", "system"),
    ("status", "status"),
    ("shutdown", "system"),
    ("remove", "remove"),
    ("serve", "serve"),
    ("check", "maintenance"),
    ("backup", "maintenance"),
]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"graffiti {version('graffiti-ray')}")
        raise typer.Exit


def _graffiti(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Learn how you tag web documents, and tag new ones the same way.

    \b
    Examples:
      graffiti run bookmarks.html
      graffiti suggest --text "Sourdough without a Dutch oven"
    """


def build_app(wanted: str | None = None) -> typer.Typer:
    """With only the wanted command, if there is one: building them all slows every start."""
    app = typer.Typer(
        callback=_graffiti,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name, module in [entry for entry in COMMANDS if entry[0] == wanted] or COMMANDS:
        command = getattr(import_module(f"graffiti_ray.cli.{module}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    if sys.platform == "win32":
        sys.exit("Error: Graffiti needs Linux or macOS. On Windows, run it in WSL.")
    # Starting a thread for each core costs more than these small matrices gain from it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and batches make many objects and few cycles, and the last collection is for nothing.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may not have a title's letters
    # Bytes that are not UTF-8 arrive as lone surrogates, which nothing downstream can encode.
    arguments = [
        argument if os.path.lexists(argument) else os.fsencode(argument).decode(errors="replace")
        for argument in sys.argv[1:]
    ]
    try:
        build_app(arguments[0] if arguments else None)(arguments, prog_name="graffiti")
    except GraffitiError as error:
        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        advice = ": free some space and run the command again" if full else ""
        where = f" ({error.filename})" if error.filename else ""
        say(f"Error: {error.strerror or error}{where}{advice}.")
        sys.exit(1)
