"""Writing tags back: a plan of what would change, and carrying it out."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from graffiti_ray.errors import GraffitiError, SourceError, UsageError
from graffiti_ray.identity import is_web_url
from graffiti_ray.models.suggestion import Example
from graffiti_ray.operations.journaling import journal_lock, settle
from graffiti_ray.progress import Notify, Progress, silent
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.reading import open_source
from graffiti_ray.store.layout import Store
from graffiti_ray.store.remembered_options import remember, remembered
from graffiti_ray.targets import journal
from graffiti_ray.targets.changes import Change
from graffiti_ray.targets.copies import BookmarkCopy, file_digest
from graffiti_ray.targets.journal import COPIED, Kind
from graffiti_ray.targets.kinds import KINDS_IN_WORDS, target_kind
from graffiti_ray.targets.planning import MOST_TAGS, Policy, Suggest
from graffiti_ray.targets.plans import Plan, TargetPlan, plan_target
from graffiti_ray.targets.snapshot import Snapshot
from graffiti_ray.targets.writing import Outcome, Writer

if TYPE_CHECKING:
    from graffiti_ray.operations.tagger import Tagger


HOW_TO_IMPORT = {
    "netscape": (
        "Next: import {copy}. linkding adds the tags to the bookmarks that it has. A browser adds"
        " every bookmark a second time, so delete the old ones first; Firefox keeps tags, Chrome"
        " and Safari drop them. For Firefox, apply to its backup (.json) instead."
    ),
    "firefox": (
        "Next: in Firefox, open Manage Bookmarks > Import and Backup > Restore > Choose File, and"
        " pick {copy}. That replaces all bookmarks: none is doubled, but any that you made since"
        " the backup is lost."
    ),
}


class WritableSource(Struct, frozen=True):
    name: str  # what `plan` takes
    kind: Kind


def writable_sources(store: Store) -> list[WritableSource]:
    """Those that were added to the store, still exist and can take tags."""
    with store.documents.reading() as view:
        names = [origin.name for origin in view.sources()]
        copies = {run.destination.name for run in journal.runs(view) if run.kind in COPIED}
    kinds: dict[str, Kind] = {}
    for name in sorted(set(names) - copies):
        with suppress(GraffitiError, OSError):
            kinds[name] = target_kind(name, ReadOptions(store.settings.sources))
    return [
        WritableSource(name, kind)
        for name, kind in kinds.items()
        if kind != "markdown" or not any(str(above) in kinds for above in Path(name).parents)
    ]


def writable(specs: Sequence[str]) -> list[str]:
    """Those of these sources that can take tags; there must be one."""
    targets, refusal = [], UsageError(f"--apply needs {KINDS_IN_WORDS}.")
    for spec in specs:
        try:
            if not is_web_url(spec) and target_kind(spec, ReadOptions()):
                targets.append(spec)
        except UsageError as error:
            refusal = error
    if not targets:
        raise refusal
    return targets


def plan(
    store: Store,
    targets: Sequence[str],
    policy: Policy = Policy(),  # noqa: B008 - it is frozen
    *,
    tag_field: str | None = None,
    output: Path | None = None,
    just_added: bool = False,
    tagger: Tagger | None = None,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Plan:
    """Changes nothing. With `just_added`, the store already knows what an app holds."""
    options = ReadOptions(store.settings.sources, tag_field=tag_field, remembered=remembered(store))
    groups = _grouped(targets, options)
    _check_options([kind for kind, _ in groups], policy, output)
    suggest, parts = suggester(store, policy, tagger=tagger), []
    with journal_lock(store, notify):
        for kind, specs in groups:
            with store.documents.reading() as view:
                runs = journal.runs(view)
            snapshot = Snapshot(kind, specs, options, runs, output)
            settle(store, runs, snapshot.run)
            if not (just_added and kind == "linkding"):
                snapshot.read(store.documents.next_version(), progress)
            parts.append(plan_target(store.documents, snapshot, policy, suggest, _fit, progress))
    return Plan(parts, options)


def carry_out(
    store: Store, plan: Plan, *, progress: Progress = silent, notify: Notify = silent
) -> Outcome:
    """A document whose file or decisions have changed since the plan is left, and named."""
    outcome = Outcome()
    parts, serial = [part for part in plan.parts if part.changes], 0
    with journal_lock(store, notify):
        for index, part in enumerate(parts):
            with store.documents.editing() as edit:
                changes, stale = part.take_in(edit)
            remember(store, [source.origin for source in part.snapshot.sources], plan.options)
            outcome.problems += stale
            for change in changes:
                change.part, change.serial, serial = index, serial, serial + 1
            run = replace(part.snapshot.run, number=outcome.run, part=index)
            _write(store, part, run, changes, outcome, progress)
            if outcome.fault:
                break
    return outcome


def _write(
    store: Store,
    part: TargetPlan,
    run: journal.Run,
    changes: list[Change],
    outcome: Outcome,
    progress: Progress,
) -> None:
    target, before = part.snapshot.target, outcome.done
    try:
        Writer(store.documents, target, run, outcome).write(changes, progress)
        run.settled = True
    except SourceError as error:
        outcome.fault = error
    if isinstance(target, BookmarkCopy) and outcome.done > before:
        copy = run.destination.name
        run.created_digest = file_digest(Path(copy)) if target.is_new else b""
        outcome.notes.append(HOW_TO_IMPORT[run.kind].format(copy=copy))
    if run.time:  # it has begun
        outcome.run = run.number
        with store.documents.editing() as edit:
            journal.save_run(edit, run)


def _grouped(targets: Sequence[str], options: ReadOptions) -> list[tuple[Kind, list[str]]]:
    """All Markdown is one target, however many files a commit hook names."""
    if isinstance(targets, str) or not targets:
        raise UsageError(f"Name a list of targets: {KINDS_IN_WORDS}.")
    kinds = {spec: target_kind(spec, options) for spec in targets}
    named_once = {open_source(spec, options).origin.name: spec for spec in kinds}.values()
    posts = [spec for spec in named_once if kinds[spec] == "markdown"]
    others = [(kinds[spec], [spec]) for spec in named_once if kinds[spec] != "markdown"]
    return [("markdown", posts), *others] if posts else others


def _check_options(kinds: list[Kind], policy: Policy, output: Path | None) -> None:
    if output and (len(kinds) > 1 or kinds[0] not in COPIED):
        raise UsageError("--output is only for the copy of one bookmark file.")
    if policy.refile and not set(kinds) <= set(COPIED):
        raise UsageError("--refile is only for bookmark HTML and Firefox backups.")
    if policy.refile and policy.merges:
        raise UsageError("--refile and --merges each do one job: give one at a time.")


def suggester(
    store: Store, policy: Policy, k: int | None = MOST_TAGS, tagger: Tagger | None = None
) -> Suggest:
    """Loads the model only if there is something to ask."""

    @cache
    def loaded() -> Tagger:
        from graffiti_ray.operations.tagger import Tagger

        return tagger or Tagger.load(store.path)

    return lambda queries: loaded().suggest_batch(
        queries, k=k, model=policy.model, known_only=not policy.new_tags
    )


def _fit(examples: list[Example]) -> Suggest:
    from graffiti_ray.models.fitting import fit_model

    model = fit_model(examples)
    return lambda queries: model.suggest_batch(queries, k=2, known_only=True)
