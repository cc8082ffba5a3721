"""What `apply` and `run --apply` show and ask."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from graffiti_ray.cli.output import (
    counted,
    plain,
    print_json,
    print_table,
    progress_bar,
    say,
    shorten,
)
from graffiti_ray.document import Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.operations import applying, undoing
from graffiti_ray.store.layout import Store
from graffiti_ray.targets.changes import Change, Folder
from graffiti_ray.targets.kinds import is_one_post
from graffiti_ray.targets.planning import Policy
from graffiti_ray.targets.plans import Plan, diff_entry
from graffiti_ray.targets.writing import Outcome

MOST_NAMED = 50


class Asking(Struct, frozen=True):
    yes: bool = False
    dry_run: bool = False
    diff: Literal["stdout", "stderr", "json"] = "stdout"


def apply_tags(
    store: Store,
    targets: Sequence[str],
    policy: Policy,
    asking: Asking,
    *,
    tag_field: str | None = None,
    output: Path | None = None,
    just_added: bool = False,
) -> Plan:
    """`just_added` says that this command has read the targets into the store already."""
    with progress_bar() as progress:
        plan = applying.plan(
            store,
            targets,
            policy,
            tag_field=tag_field,
            output=output,
            just_added=just_added,
            progress=progress,
            notify=say,
        )
    for problem in [] if just_added else plan.skipped[:MOST_NAMED]:
        say(f"Skipped {_short(problem.where)}: {problem.cause}")
    _name_problems(plan.refused)
    if plan.unspellable:
        say(f"Left out, as the target allows no such tag: {', '.join(plan.unspellable)}.")
    changes, places = plan.changes, " and ".join(map(_short, plan.destinations))
    if policy.refile:
        verb, done, question = "move", "moved", f"Move {counted(len(changes), 'bookmark')}"
    else:
        verb, done = "tag", "tagged"
        question = f"Change the tags of {counted(len(changes), 'document')}"
    if (changes or asking.dry_run) and not _confirmed(changes, f"{question} in {places}?", asking):
        say(f"Nothing was changed: to {verb} {len(changes):,}, unsure {plan.unsure:,}.")
        how = "without --dry-run or --check" if asking.dry_run else "and answer y, or add --yes"
        again = f"Next: to make these changes, run it again {how}."
        for step in [again] if changes else _next_steps(targets, policy, plan):
            say(step)
        return plan
    with progress_bar() as progress:
        outcome = applying.carry_out(store, plan, progress=progress, notify=say)
    _name_problems(outcome.problems)
    failed = f", failed {len(outcome.problems):,}" if outcome.problems else ""
    ending = "Stopped" if outcome.fault else "Done"
    say(f"{ending}: {done} {outcome.done:,}, unsure {plan.unsure:,}{failed}.")
    for step in [*outcome.notes, *_next_steps(targets, policy, plan)]:
        say(_short(step))
    if outcome.done:
        say(f"To take this back: `graffiti apply --undo --run {outcome.run}`.")
    _raise_if_failed(outcome)
    return plan


def _next_steps(targets: Sequence[str], policy: Policy, plan: Plan) -> list[str]:
    if policy.refile:
        may_lower = plan.unsure and policy.min_score is None
        return ["--min-score 0.4 also moves some of the less sure ones."] if may_lower else []
    alone = all(map(is_one_post, targets))
    if alone and len(targets) == 1 and plan.near_misses:
        misses = ", ".join(f"{miss.tag} ({miss.score:.2f})" for miss in plan.near_misses)
        return [f"Less sure: {misses}. Next: type one in, or lower the line with --min-score."]
    if plan.unsure:
        again = (
            f"`graffiti apply {shlex.quote(targets[0])}`" if len(targets) == 1 else "apply again"
        )
        return [f"Next: review the unsure ones with `graffiti serve`, then {again}."]
    has_done_all = alone or policy.complete or policy.merges or policy.accepted_only
    if has_done_all or plan.changes or plan.refused:
        return []
    return ["Next: `--stored all` also completes the documents that have some tags."]


def undo_run(store: Store, target: str | None, number: int | None, asking: Asking) -> None:
    plan = undoing.plan_undo(store, target, number, notify=say)
    if not _confirmed(plan.changes, f"Undo run {plan.number} of {plan.time}?", asking):
        say("Nothing was changed. Next: the same command with --yes undoes this run.")
        return
    with progress_bar() as progress:
        outcome = undoing.undo(store, plan, progress=progress, notify=say)
    _name_problems(outcome.problems)
    say(f"Undid run {plan.number} for {counted(outcome.done, 'document')}.")
    for note in outcome.notes:
        say(_short(note))
    _raise_if_failed(outcome)


def print_history(store: Store, as_json: bool) -> None:
    runs = undoing.history(store)
    if as_json:
        print_json(runs)
    else:
        print_table(("run", "time", "documents", "target"), map(structs.astuple, runs), "><>")


def _confirmed(changes: Sequence[Change], question: str, asking: Asking) -> bool:
    if asking.diff == "json":
        print_json(map(diff_entry, changes))
    else:
        here = f"{Path.cwd()}/"
        lines = (plain(line) + "\n" for change in changes for line in _diff(change, here))
        (sys.stdout if asking.diff == "stdout" else sys.stderr).writelines(lines)
        sys.stdout.flush()
    if asking.yes or asking.dry_run or sys.stdin is None:
        return asking.yes and not asking.dry_run
    print(plain(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not (sys.stdin.isatty() and answer):
        print(file=sys.stderr)
    return answer.strip().lower() in ("y", "yes")


def _diff(change: Change, here: str) -> Iterator[str]:
    is_file = change.name == change.place and change.name.startswith("/")
    title = f"  ({shorten(change.title)})" if change.title and not is_file else ""
    yield change.name.removeprefix(here) + title
    if move := change.move:
        yield f"  {_path(move.origin)} -> {_path(move.destination)}{_score(move.score)}"
    elif kept := [tag for tag in change.before if tag not in change.removed]:
        yield f"    {', '.join(kept)}"
    yield from (f"  - {tag}" for tag in change.removed)
    yield from (f"  + {tag}{_score(change.unreviewed.get(tag))}" for tag in change.added)


def _path(folder: Folder) -> str:
    return " / ".join(folder) or "(no folder)"


def _score(score: float | None) -> str:
    return "" if score is None else f"  {score:.2f}"


def _short(text: str) -> str:
    """With the paths in it relative to the working folder."""
    return f" {text}".replace(f" {Path.cwd()}/", " ")[1:]


def _name_problems(problems: Sequence[Problem]) -> None:
    for problem in problems[:MOST_NAMED]:
        say(f"Left {_short(problem.where)} as it is: {_short(problem.cause)}.")


def _raise_if_failed(outcome: Outcome) -> None:
    if outcome.fault:
        raise outcome.fault
    if outcome.problems:
        raise SourceError(f"{counted(len(outcome.problems), 'document')} could not be changed.")
