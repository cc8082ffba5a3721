"""What `apply` and `run --apply` show and ask."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from msgspec import Struct

from graffiti_ray.cli.output import counted, plain, print_json, print_table, progress_bar, say
from graffiti_ray.errors import SourceError, UsageError
from graffiti_ray.identity import is_web_url
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.store.layout import Store
from graffiti_ray.targets.applying import Applying, target_kind
from graffiti_ray.targets.changes import Change
from graffiti_ray.targets.markdown import is_post
from graffiti_ray.targets.planning import Planner, Policy, model_of
from graffiti_ray.targets.undoing import Undoing, history
from graffiti_ray.targets.writing import Outcome


class Asking(Struct, frozen=True):
    yes: bool = False
    dry_run: bool = False
    diff: Literal["stdout", "stderr", "json"] = "stdout"


def is_one_post(target: str) -> bool:
    return is_post(target) and Path(target).is_file()


def writable(specs: Sequence[str]) -> list[str]:
    """Those of `run`'s sources that can take tags; there must be one."""
    targets, refusal = [], UsageError("--apply needs Markdown, bookmark HTML or linkding:URL.")
    for spec in specs:
        try:
            if not is_web_url(spec) and target_kind(spec, ReadOptions()):
                targets.append(spec)
        except UsageError as error:
            refusal = error
    if not targets:
        raise refusal
    return targets


def apply_tags(
    store: Store,
    target: str,
    policy: Policy,
    asking: Asking,
    *,
    tag_field: str | None = None,
    output: Path | None = None,
    just_added: bool = False,
) -> None:
    """`just_added` says that this command has read the target into the store already."""
    options = ReadOptions(store.settings.sources, tag_field=tag_field)
    with _alone(store):
        applying = Applying(store, target, options, output)
        planner = applying.plan(policy, just_added=just_added)
        with progress_bar() as progress:
            changes = planner.changes(model_of(store, policy), progress)
        for problem in applying.problems:
            if problem.harmless or not just_added:
                say(f"Skipped {problem.where}: {problem.cause}")
        destination = _short(applying.run.destination.name)
        question = f"Change the tags of {counted(len(changes), 'document')} in {destination}?"
        if changes and not _confirmed(changes, question, asking):
            say(f"Nothing was changed: to tag {len(changes):,}, unsure {planner.unsure:,}.")
            say("Next: the same command with --yes, and without --dry-run, writes these tags.")
            return
        with progress_bar() as progress:
            outcome = applying.carry_out(changes, progress) if changes else Outcome()
    _name_problems(outcome)
    failed = f", failed {len(outcome.problems):,}" if outcome.problems else ""
    ending = "Stopped" if outcome.fault else "Done"
    say(f"{ending}: tagged {outcome.done:,}, unsure {planner.unsure:,}{failed}.")
    for step in _next_steps(target, applying, planner, outcome) or _other_ways(policy, outcome):
        say(step)
    _raise_if_failed(outcome)


def _next_steps(target: str, applying: Applying, planner: Planner, outcome: Outcome) -> list[str]:
    steps, run = [], applying.run
    if outcome.done and run.kind == "netscape":
        steps.append(f"Next: import {_short(run.destination.name)} into your browser or app.")
    if is_one_post(target) and planner.near_misses:
        misses = ", ".join(f"{miss.tag} ({miss.score:.2f})" for miss in planner.near_misses)
        steps.append(f"Less sure: {misses}. Next: type one in, or lower the line with --min-score.")
    elif planner.unsure:
        again = f"graffiti apply {shlex.quote(target)}"
        steps.append(f"Next: review the unsure ones with `graffiti serve`, then `{again}`.")
    if outcome.done:
        steps.append(f"To take this back: `graffiti apply --undo --run {run.number}`.")
    return steps


def _other_ways(policy: Policy, outcome: Outcome) -> list[str]:
    if policy.complete or policy.merges or outcome.problems or outcome.fault:
        return []
    return ["Next: `--stored all` also completes the documents that have some tags."]


def undo_run(store: Store, target: str | None, number: int | None, asking: Asking) -> None:
    with _alone(store):
        undoing = Undoing(store, target, number)
        run = undoing.run
        if not _confirmed(undoing.changes, f"Undo run {run.number} of {run.time}?", asking):
            say("Nothing was changed. Next: the same command with --yes undoes this run.")
            return
        with progress_bar() as progress:
            outcome = undoing.carry_out(progress)
    _name_problems(outcome)
    say(f"Undid run {run.number} for {counted(outcome.done, 'document')}.")
    _raise_if_failed(outcome)


def print_history(store: Store, as_json: bool) -> None:
    header = "run", "time", "documents", "target"
    rows = [(run.number, run.time, left, run.destination.name) for run, left in history(store)]
    if as_json:
        print_json(dict(zip(header, row, strict=True)) for row in rows)
    else:
        print_table(header, rows, "><>")


@contextmanager
def _alone(store: Store) -> Iterator[None]:
    lock = FileLock(store.path / "apply.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say("Waiting for another `apply` on this store.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _confirmed(changes: Sequence[Change], question: str, asking: Asking) -> bool:
    if asking.diff == "json":
        print_json(
            {"document": c.name, "tags": c.before, "add": list(c.added), "remove": list(c.removed)}
            for c in changes
        )
    else:
        lines = (plain(line) + "\n" for change in changes for line in _diff(change))
        (sys.stdout if asking.diff == "stdout" else sys.stderr).writelines(lines)
        sys.stdout.flush()
    if asking.yes or asking.dry_run or sys.stdin is None:
        return asking.yes and not asking.dry_run
    print(plain(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not (sys.stdin.isatty() and answer):
        print(file=sys.stderr)
    return answer.strip().lower() in ("y", "yes")


def _diff(change: Change) -> Iterator[str]:
    yield _short(change.place if change.place.startswith("/") else change.name)
    if kept := [tag for tag in change.before if tag not in change.removed]:
        yield f"    {', '.join(kept)}"
    yield from (f"  - {tag}" for tag in change.removed)
    yield from (f"  + {tag}" for tag in change.added)


def _short(name: str) -> str:
    return name.removeprefix(f"{Path.cwd()}/")


def _name_problems(outcome: Outcome) -> None:
    for problem in outcome.problems[:50]:
        say(f"Left {_short(problem.where)} as it is: {problem.cause}.")


def _raise_if_failed(outcome: Outcome) -> None:
    if outcome.fault:
        raise outcome.fault
    if outcome.problems:
        raise SourceError(f"{counted(len(outcome.problems), 'document')} could not be changed.")
