"""One part of a collection: it suggests tags, and learns between trainings."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import compress
from threading import Lock

import numpy as np

from graffiti_ray.errors import UsageError
from graffiti_ray.models.answering import Answerer
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.learnt import Learnt, learn, overlaid, unlearn
from graffiti_ray.models.suggestion import MODEL_NAMES, Example, Query, Suggestion
from graffiti_ray.models.trained import Trained


class Suggester:
    """Safe to share between threads. Only the blend learns; the papers' models stay as trained."""

    def __init__(self, trained: Trained, learnt: Learnt | None = None) -> None:
        self._trained = trained
        self._as_trained = Answerer(trained)
        self._learning = Lock()
        self._use(learnt)

    def _use(self, learnt: Learnt | None) -> None:
        if learnt is None or not len(learnt.changed):
            self._current, self.learnt = self._as_trained, None
        else:
            self._current, self.learnt = Answerer(overlaid(self._trained, learnt)), learnt

    @property
    def tags(self) -> list[str]:
        """Those in use: the trained ones, then the learnt ones."""
        part = self._current.part
        return list(compress(part.tags, part.blend.scorers.history.in_use().tolist()))

    @property
    def tagged_documents(self) -> int:
        return int(np.count_nonzero(self._current.part.labels.lengths()))

    @cached_property
    def held_out(self) -> dict[str, tuple[int, int]]:
        """Each tag's uses on held-out documents, and how many of them got a "yes"."""
        pairs = zip(self._trained.tags, self._trained.held_out.tolist(), strict=True)
        return {tag: (uses, found) for tag, (uses, found) in pairs if uses}

    def learn(self, examples: Sequence[Example]) -> None:
        """Each takes the place of what was trained or learnt under its key."""
        if examples:
            known = self._as_trained.numbers
            self._change(lambda learnt: learn(self._trained, learnt, known, examples))

    def forget(self, keys: Sequence[str]) -> None:
        """These documents count no more, whether they were learnt or trained on."""
        hashes = key_hashes(keys)
        trained = self._trained.keys.rows(hashes) >= 0
        for index in self._trained.blend.rejections:
            trained |= np.isin(hashes, index.keys)
        self._unlearn(hashes[trained], hide=True)
        self._unlearn(hashes[~trained], hide=False)

    def revert(self, keys: Sequence[str]) -> None:
        """These documents count as they did at training, if they were there."""
        self._unlearn(key_hashes(keys), hide=False)

    def _unlearn(self, keys: np.ndarray, hide: bool) -> None:
        if not hide:
            learnt = self.learnt
            keys = np.intersect1d(keys, learnt.changed) if learnt else keys[:0]
        if len(keys):
            self._change(lambda learnt: unlearn(self._trained, learnt, keys, hide))

    def _change(self, step: Callable[[Learnt], Learnt]) -> None:
        with self._learning:
            self._use(step(self.learnt or Learnt.nothing(self._trained)))

    def suggest_batch(
        self,
        queries: Sequence[Query],
        *,
        k: int | None = None,
        model: str | None = None,
        known_only: bool = False,
        explain: bool = False,
    ) -> list[list[Suggestion]]:
        model = model or MODEL_NAMES[0]
        if getattr(self._trained, model) is None:
            raise UsageError(
                f"The model {model!r} was left out: set `paper_models = true` under [models], and"
                " train again."
            )
        answerer = self._current if model == "blend" else self._as_trained
        return answerer.answer(queries, model, k, known_only, explain)
