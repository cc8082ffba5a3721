"""A store, for Python programs: the commands' verbs, on the same operations."""

import logging
import os
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

from actors.runtime.system import attach
from graffiti_ray.document import Document
from graffiti_ray.errors import SourceError, UsageError
from graffiti_ray.evaluation.holdout import DEFAULT_SPLIT, parse_split
from graffiti_ray.evaluation.report import check_destination
from graffiti_ray.files import expand_home
from graffiti_ray.models.suggestion import Suggestion
from graffiti_ray.operations import (
    adding,
    applying,
    evaluating,
    exporting,
    suggesting,
    training,
    undoing,
)
from graffiti_ray.operations.feedback import Feedback, Receipt, give_feedback
from graffiti_ray.operations.reading import SourceOptions, Sources, open_sources
from graffiti_ray.operations.rows import read_documents
from graffiti_ray.operations.status import Summary, summarise
from graffiti_ray.operations.tagger import Tagger
from graffiti_ray.store.layout import Store, create_store, is_store, locate
from graffiti_ray.store.published import Published, read_published
from graffiti_ray.targets.planning import Policy
from graffiti_ray.targets.plans import diff_entry
from graffiti_ray.targets.writing import Outcome

Name = str | os.PathLike[str]
warn = logging.getLogger("graffiti_ray").warning


class Collection:
    """Skipped records and other notes go to the logger `graffiti_ray`."""

    def __init__(self, path: Name | None = None, *, address: str | None = None) -> None:
        """Opens or creates the store. By default, the one that commands would use."""
        named = path or os.environ.get("GRAFFITI_STORE")
        self.path = locate(Path(named) if named else None)
        if not is_store(self.path):
            create_store(self.path)
        self._opened, self._address = Store(self.path), address

    def __repr__(self) -> str:
        return f"Collection({str(self.path)!r})"

    @property
    def _store(self) -> Store:
        self._opened = self._opened.reloaded()
        return self._opened

    @cached_property
    def tagger(self) -> Tagger:
        """It keeps up with the store."""
        return Tagger.load(self.path, warn)

    def add(self, *sources: Any, retry: bool = False, **reading: Any) -> adding.Added:
        """Paths, URLs, dicts or DataFrames. `reading` has the fields of SourceOptions."""
        store, opened = self._store, self._open(sources, **{"older_pages": True} | reading)
        with attach(store, self._address, warn, training=False) as system:
            added = adding.add(store, opened, system, retry=retry, wait=False, notify=warn)
        opened.raise_if_unread()
        return added

    def train(self, *, meaning: bool | None = None) -> Published:
        with attach(self._store, self._address, warn) as system:
            training.train(self._store, system, meaning=meaning, notify=warn)
        published = read_published(self._store)
        assert published
        return published

    def suggest(self, text: str, **options: Any) -> list[Suggestion]:
        """As `Tagger.suggest`."""
        return self.tagger.suggest(text, **options)

    def suggest_batch(self, texts: Any, **options: Any) -> list[list[Suggestion]]:
        return self.tagger.suggest_batch(texts, **options)

    def suggest_stored(
        self, which: Literal["untagged", "all"] = "untagged", **options: Any
    ) -> dict[str, list[Suggestion]]:
        """By the name that `accept` and `reject` take."""
        if which not in ("untagged", "all"):
            raise UsageError(f'Ask for the "untagged" documents or "all", and not {which!r}.')
        asked = suggesting.stored_documents(self._store, untagged=which != "all")
        batches = suggesting.suggest(self.tagger, asked, suggesting.SuggestOptions(**options))
        answers = (answer for batch in batches for answer in batch)
        return {path or query.url or query.key or "": tags for query, path, tags in answers}

    def accept(self, document: Name, *tags: str | Sequence[str]) -> Receipt:
        """Give these tags to the document with this URL or path."""
        return give_feedback(self._store, [Feedback(os.fspath(document), accept=_flat(tags))])[0]

    def reject(self, document: Name, *tags: str | Sequence[str]) -> Receipt:
        return give_feedback(self._store, [Feedback(os.fspath(document), reject=_flat(tags))])[0]

    def evaluate(
        self,
        test: Any = None,
        *,
        split: float = DEFAULT_SPLIT,
        as_you_go: bool = False,
        html: Name | None = None,
        **reading: Any,
    ) -> list[dict[str, object]]:
        """The lines of `graffiti evaluate --json`."""
        if html:
            check_destination(expand_home(html))
        tested = parse_split(str(split)) if test is None else self._open([test], **reading)
        with attach(self._store, self._address, warn) as system:
            run = partial(evaluating.evaluate, self._store, system.fit, tested)
            evaluation = run(learning_curve=bool(html), as_you_go=as_you_go)
        if html:
            evaluation.write_report(expand_home(html))
        return evaluation.summaries()

    def apply(
        self, *targets: Name, yes: bool = False, output: Name | None = None, **policy: Any
    ) -> list[dict[str, Any]]:
        """The diff, as `graffiti apply --json` has it. Only `yes` writes it."""
        plan = applying.plan(
            self._store,
            [os.fspath(target) for target in targets],
            Policy(**policy),
            output=expand_home(output) if output else None,
            notify=warn,
        )
        for problem in (*plan.skipped, *plan.refused):
            warn("Skipped %s: %s", problem.where, problem.cause)
        diff = list(map(diff_entry, plan.changes))
        if yes and plan.changes:
            _finish(applying.carry_out(self._store, plan, notify=warn))
        return diff

    def undo(self, run: int | None = None) -> None:
        """Take back a run of `apply`: by default, the latest."""
        _finish(undoing.undo(self._store, undoing.plan_undo(self._store, number=run)))

    def export(
        self, output: Name, *, format: str | None = None, suggest: bool = False, **policy: Any
    ) -> exporting.Exported:
        wanted = Policy(**policy) if suggest or policy else None
        return exporting.export(self._store, expand_home(output), format, wanted)

    def status(self) -> Summary:
        return summarise(self._store)

    def _open(self, sources: Sequence[Any], **reading: Any) -> Sources:
        specs = [spec for source in sources for spec in _specs(source)]
        return open_sources(specs, self.path, SourceOptions(**reading), warn)


def _specs(source: Any) -> Sequence[str | Document]:
    if isinstance(source, str | os.PathLike):
        return [os.fspath(source)]
    if isinstance(source, list | tuple) and all(isinstance(s, str | os.PathLike) for s in source):
        return list(map(os.fspath, source))
    return read_documents([source] if isinstance(source, Mapping) else source)


def _flat(tags: Sequence[str | Sequence[str]]) -> list[str]:
    flat = [tag for each in tags for tag in (each if isinstance(each, list | tuple) else [each])]
    names = [tag for tag in flat if isinstance(tag, str)]
    if not names or len(names) < len(flat):
        raise UsageError("Name one tag or more, each as a string.")
    return names


def _finish(outcome: Outcome) -> None:
    for note in outcome.notes:
        warn(note)
    for problem in outcome.problems:
        warn("Left %s as it is: %s.", problem.where, problem.cause)
    if outcome.fault or outcome.problems:
        raise outcome.fault or SourceError(f"Documents left unchanged: {len(outcome.problems):,}.")
