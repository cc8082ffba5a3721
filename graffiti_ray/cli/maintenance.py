"""`graffiti check` and `graffiti backup`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graffiti_ray.cli import common
from graffiti_ray.cli.output import counted, plain, progress_bar, say
from graffiti_ray.errors import GraffitiError

if TYPE_CHECKING:
    from graffiti_ray.store.layout import Store


def check(
    repair: Annotated[
        bool, typer.Option("--repair", help="Rebuild whatever is derived and wrong.")
    ] = False,
    store: common.StoreOption = None,
    address: common.AddressOption = None,
) -> None:
    """Verify the registries, caches, shards and model against each other.

    \b
    Example:
      graffiti check --repair
    """
    from actors.runtime.system import attach
    from graffiti_ray.store.checking import check_documents, check_terms, repair_documents
    from graffiti_ray.store.published import withdraw

    opened = common.open_store(store)
    problems = list(check_terms(opened, repair=repair))
    with attach(opened, address, say) as system, progress_bar() as progress:
        system.warm_up()
        progress("Checking the registry", None)
        with opened.documents.reading() as view:
            problems += check_documents(view)
        if problems and repair:
            with opened.documents.editing() as edit:
                repair_documents(edit)
        problems += system.check(progress, repair=repair)
        if fault := _model_fault(opened):
            problems.append(f"The model does not work: {fault}")
            if repair:
                withdraw(opened)
                system.train(progress)
    for problem in problems:
        print(plain(problem))
    if not problems:
        print("The store is sound.")
    elif repair:
        print(f"Repaired {counted(len(problems), 'fault')}.")
    else:
        found = counted(len(problems), "fault")
        raise GraffitiError(f"Found {found}: `graffiti check --repair` rebuilds what is derived.")


def _model_fault(store: Store) -> str | None:
    from graffiti_ray.models.suggestion import MODEL_NAMES
    from graffiti_ray.operations.tagger import Tagger

    if not store.model_path.exists():
        return None
    try:
        tagger = Tagger.load(store.path)
        for model in MODEL_NAMES:
            tagger.suggest(" ".join(tagger.tags[:20]), model=model)
    except Exception as error:  # damaged arrays fail in any way
        return str(error)
    return None


def backup(
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="A new or empty folder.")],
    store: common.StoreOption = None,
) -> None:
    """Make one consistent copy, which opens as a store. The system may keep running.

    \b
    Example:
      graffiti backup ~/backups/graffiti-monday
    """
    from graffiti_ray.store.backup import back_up

    back_up(common.open_store(store), destination.resolve())
    say(f"Backed up to {destination}. Use it with `--store {destination}`.")
