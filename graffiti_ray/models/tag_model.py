"""The model of a whole collection. It needs neither Ray nor the rest of the store."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from os import PathLike
from pathlib import Path
from threading import Lock

import numpy as np
from msgspec.structs import replace

from graffiti_ray.document import fold_tag
from graffiti_ray.files import expand_home, write_atomically
from graffiti_ray.models import storage
from graffiti_ray.models.forking import note_thread
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.parts.folder import INDEX, LEARNT, Index, ModelFiles
from graffiti_ray.models.parts.loading import Parts
from graffiti_ray.models.parts.mixing import mix, weigh_parts
from graffiti_ray.models.suggestion import MODEL_NAMES, Example, Query, Suggestion
from graffiti_ray.models.verdicts import MOST_SHOWN, shown_tags

_FEW_DOCUMENTS = 100


class TagModel:
    """A router and its parts. Safe to share between threads, and to pickle."""

    def __init__(self, files: ModelFiles, learnt: storage.Buffer = b"") -> None:
        self.files = files
        self._index = storage.unpack(Index, files.contents[INDEX])
        self.settings = self._index.settings
        self._parts = Parts(files.parts, learnt)
        self._learning = Lock()

    @classmethod
    def load(cls, path: str | PathLike[str]) -> TagModel:
        """From a store, a folder with a `.graffiti` store in it, or a model directory."""
        files = ModelFiles.find(expand_home(path))
        learnt = files.folder / LEARNT if files.folder else None
        return cls(files, storage.map_file(learnt) if learnt and learnt.exists() else b"")

    def save(self, folder: str | PathLike[str]) -> None:
        """With what it has learnt since training."""
        self.files.write(expand_home(folder), self.packed_learnt())

    def __reduce__(self) -> tuple[type, tuple[ModelFiles, bytes]]:
        return TagModel, (self.files, self.packed_learnt())

    @property
    def tags(self) -> list[str]:
        """Those in use. With a vocabulary, all of it, in the order of `uris`."""
        if self.uris is not None or not self._parts.learnt():
            return self._index.tags
        every = (tag for part in range(len(self._parts)) for tag in self._parts[part].tags)
        return list(dict.fromkeys(every))

    @property
    def uris(self) -> list[str] | None:
        return self._index.uris

    @property
    def part_sizes(self) -> list[int]:
        """The tagged documents that each part was trained on."""
        return self._index.tagged

    @property
    def tagged_documents(self) -> int:
        learnt = self._parts.learnt()
        counts = dict(enumerate(self.part_sizes))
        counts |= {part: self._parts[part].tagged_documents for part in learnt}
        keys = [key for state in learnt.values() for key in state.examples.keys.tolist()]
        return sum(counts.values()) - (len(keys) - len(set(keys)))  # some are in several parts

    @property
    def notice(self) -> str | None:
        """A warning when there was little to learn from."""
        count = self.tagged_documents
        if count == 0:
            return "No document has tags yet, so these suggestions rest on the text's keywords."
        if count < _FEW_DOCUMENTS:
            documents = "1 tagged document" if count == 1 else f"{count} tagged documents"
            return f"There was little to learn from ({documents}); tag more for better suggestions."
        return None

    @cached_property
    def held_out(self) -> dict[str, tuple[int, int]]:
        """Each tag's uses on held-out documents, and how many of them were found."""
        uses: Counter[str] = Counter()
        found: Counter[str] = Counter()
        for part in range(len(self._parts)):
            for tag, (its_uses, its_found) in self._parts[part].held_out.items():
                uses[tag] += its_uses
                found[tag] += its_found
        return {tag: (uses[tag], found[tag]) for tag in uses}

    def suggest_batch(
        self,
        queries: Sequence[Query],
        *,
        k: int | None = None,
        model: str | None = None,
        known_only: bool = False,
        explain: bool = False,
    ) -> list[list[Suggestion]]:
        """A text that could be of several communities gets the mean of their answers."""
        note_thread()
        parts = self._parts

        def ask(part: int, asked: Sequence[Query], k: int | None) -> list[list[Suggestion]]:
            return parts[part].suggest_batch(
                asked, k=k, model=model, known_only=known_only, explain=explain
            )

        if self._index.router is None or not queries:
            return ask(0, queries, k)
        weights = weigh_parts(self._index.router, queries)
        if model not in (None, MODEL_NAMES[0]):  # a paper model's own values do not add up
            weights = [{next(iter(its)): 1.0} for its in weights]
        batches: defaultdict[tuple[int, int | None], list[int]] = defaultdict(list)
        for row, its in enumerate(weights):
            for part in its:
                batches[part, k if len(its) == 1 else max(k or 0, MOST_SHOWN)].append(row)
        answers: list[list[tuple[float, list[Suggestion]]]] = [[] for _ in queries]
        for (part, depth), rows in sorted(batches.items(), key=lambda batch: batch[0][0]):
            for row, found in zip(rows, ask(part, [queries[r] for r in rows], depth), strict=True):
                answers[row].append((weights[row][part], list(map(self._recognised, found))))
        return [self._merged(its, k) for its in answers]

    def _merged(
        self, answers: list[tuple[float, list[Suggestion]]], k: int | None
    ) -> list[Suggestion]:
        if len(answers) == 1:
            return answers[0][1]
        return shown_tags(mix(answers, self.settings.verdict_margin), k)

    def _recognised(self, suggestion: Suggestion) -> Suggestion:
        """What is new to one part is not new if another has it."""
        known = self._spelling(suggestion.tag) if suggestion.new else None
        return replace(suggestion, tag=known, new=False) if known else suggestion

    def _spelling(self, tag: str) -> str | None:
        """If any part was trained on the tag or has learnt it."""
        folded, tags = fold_tag(tag), self._index.tags
        place = bisect_left(tags, folded, key=fold_tag)
        learnt = (tag for state in self._parts.learnt().values() for tag in state.new_tags.tags)
        candidates = [*tags[place : place + 1], *learnt]
        return next((known for known in candidates if fold_tag(known) == folded), None)

    def learn(self, examples: Sequence[Example]) -> None:
        """Each takes the place of what was trained or learnt under its key.

        It goes to the parts that answer for its text, since those will be asked about its like.
        """
        note_thread()
        examples = list({example.key: example for example in examples}.values())
        if self._index.router is None:
            self._parts[0].learn(examples)
            return
        weights = weigh_parts(self._index.router, [Query(e.text, e.title, e.url) for e in examples])
        keys = [example.key for example in examples]
        with self._learning:
            spelled = [
                replace(example, tags=[self._spelling(tag) or tag for tag in example.tags])
                for example in examples
            ]
            for part, held in enumerate(self._parts.holding(key_hashes(keys))):
                here = np.array([part in its for its in weights], bool)
                if (held & ~here).any():
                    self._parts[part].forget(list(compress(keys, held & ~here)))
                if here.any():
                    self._parts[part].learn(list(compress(spelled, here)))

    def forget(self, keys: Sequence[str]) -> None:
        """These documents count no more, whether they were learnt or trained on."""
        with self._learning:
            for part, held in enumerate(self._parts.holding(key_hashes(keys))):
                if held.any():
                    self._parts[part].forget(list(compress(keys, held)))

    def revert(self, keys: Sequence[str]) -> None:
        """These documents count as they did at training, if they were there."""
        with self._learning:
            for part in self._parts.learnt():
                self._parts[part].revert(keys)

    def packed_learnt(self) -> bytes:
        """All that was learnt or forgotten since training; empty if nothing was."""
        with self._learning:
            return b"".join(self._parts.pack_learnt())

    def save_learnt(self, path: Path) -> None:
        write_atomically(path, [self.packed_learnt()], durable=False)

    def load_learnt(self, path: Path) -> None:
        """In place of what it has learnt itself."""
        packed = storage.map_file(path) if path.stat().st_size else b""
        with self._learning:
            self._parts = Parts(self.files.parts, packed)
