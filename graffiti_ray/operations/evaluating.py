"""Testing the models on documents that they have not seen. The one in service stays as it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from graffiti_ray.evaluation.holdout import DEFAULT_SPLIT, Holdout, hold_out, split_store
from graffiti_ray.evaluation.report import render_report
from graffiti_ray.evaluation.trial import Trial, run_trial, run_trial_as_you_go
from graffiti_ray.files import write_atomically
from graffiti_ray.models.suggestion import MODEL_NAMES
from graffiti_ray.operations.tagger import Tagger
from graffiti_ray.progress import Progress, silent
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import is_current

if TYPE_CHECKING:
    from graffiti_ray.operations.reading import Sources

Fit = Callable[[Sequence[int], Path], object]  # trains on these stored documents, into a folder


@dataclass
class Evaluation:
    holdout: Holdout
    trials: list[Trial]  # one for each model, the default first
    curve: dict[int, Trial] = field(default_factory=dict)  # the default's, by training size
    as_you_go: Trial | None = None

    @property
    def all_trials(self) -> list[Trial]:
        return [*self.trials, self.as_you_go] if self.as_you_go else self.trials

    def summaries(self) -> list[dict[str, object]]:
        return [t.summary() | {"trained": len(self.holdout.tagged)} for t in self.all_trials]

    def write_report(self, path: Path) -> None:
        report = render_report(self.holdout.description, self.trials, self.curve, self.as_you_go)
        write_atomically(path, [report.encode()])


def evaluate(
    store: Store,
    fit: Fit,
    test: Sources | float = DEFAULT_SPLIT,
    *,
    learning_curve: bool = False,
    as_you_go: bool = False,
    progress: Progress = silent,
) -> Evaluation:
    """`test` is the sources to test on, or else the share of the store to train on."""
    holdout, default = _holdout(store, test), MODEL_NAMES[0]
    models = MODEL_NAMES if store.settings.models.paper_models else [default]
    with TemporaryDirectory(prefix="graffiti-evaluate-") as scratch:

        def trained_on(size: int) -> Tagger:
            folder = Path(scratch, str(size))
            folder.mkdir()
            fit(holdout.training(size), folder)
            return Tagger.load(folder)

        everything, published = len(holdout.tagged), store.model_path.resolve()
        # By its folder, so that it learns nothing that is stored meanwhile.
        reusable = holdout.whole_store and is_current(store)
        tagger = Tagger.load(published) if reusable else trained_on(everything)
        trials = [run_trial(tagger, model, holdout.cases, progress) for model in models]
        evaluation = Evaluation(holdout, trials, {everything: trials[0]})
        for size in holdout.smaller_sizes() if learning_curve else ():
            evaluation.curve[size] = run_trial(trained_on(size), default, holdout.cases, progress)
        if as_you_go:
            evaluation.as_you_go = run_trial_as_you_go(tagger, holdout.cases, progress)
    return evaluation


def _holdout(store: Store, test: Sources | float) -> Holdout:
    if isinstance(test, float):
        with store.documents.reading() as view:
            return split_store(view, test)
    documents = [document for batch in test.with_pages() for document in batch]
    test.raise_if_unread()
    with store.documents.reading() as view:
        return hold_out(view, documents)
