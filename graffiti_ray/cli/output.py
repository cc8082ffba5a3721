"""Results to stdout; everything else to stderr. Users' text never steers the terminal."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from graffiti_ray.progress import Progress, silent

CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: object) -> str:
    """On one line, with no control characters."""
    return CONTROL_CHARACTERS.sub(" ", str(text))


def shorten(text: str, width: int = 56) -> str:
    """To at most this many terminal cells."""
    from rich.cells import cell_len, set_cell_size

    text = " ".join(plain(text[: width * 4]).split())
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def say(message: str) -> None:
    from graffiti_ray.urls import without_secrets

    print(plain(without_secrets(message)), file=sys.stderr, flush=True)


def print_json(values: Iterable[object]) -> None:
    from msgspec import json

    encode, write = json.Encoder().encode, sys.stdout.buffer.write
    sys.stdout.flush()
    for value in values:
        write(encode(value) + b"\n")
    sys.stdout.buffer.flush()


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str = "") -> None:
    """`align` has `<` or `>` for each column; left by default."""
    from rich.cells import cell_len

    lines = [[plain(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = []
        for cell, width, side in zip(line, widths, align.ljust(len(header)), strict=True):
            gap = " " * (width - cell_len(cell))
            cells.append(gap + cell if side == ">" else cell + gap)
        print("  ".join(cells).rstrip())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yields a function of the step's name and the share done, if known. Only on a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Bar(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)

        def report(step: str, share: float | None) -> None:
            bar.tasks[0].total = None if share is None else 1
            bar.update(task, description=plain(step), completed=share or 0)

        yield report
