"""Texts as vectors, by a sentence encoder on ONNX Runtime."""

import os
import re
from collections.abc import Callable, Sequence
from importlib.util import find_spec

import numpy as np
from msgspec import Struct

from graffiti_ray.errors import GraffitiError

_MOST_TOKENS = 128
MOST_CHARACTERS = 1200  # more than those tokens hold
_WORDS = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"https?://\S+")
_JOINTS = re.compile(r"[-_/]")
# Some encoders put all texts close together. Less the mean of these, unrelated ones are near 0.
_UNRELATED = (
    "rain is likely tomorrow;the match ended in a draw;a violin sonata;prices rose in spring;"
    "how to mend a fence;the trial was adjourned;whales migrate north;my printer is jammed;"
    "a history of Peru;she missed the train;symptoms of a cold;the film won an award;"
    "prime numbers;our holiday by the lake;the council voted no;wool socks"
)
# A tokenizer cuts the languages that it was not made for into crumbs. In UTF-8 bytes per token:
_FLUENT, _LEAST_FLUENT = 4.3, 3.0
_PRESUMED_TOKENS = 4  # of fluent text, so that one odd name does not condemn a short title


Encode = Callable[[Sequence[str], bool], np.ndarray]  # as `Encoder.encode`


class EncoderFiles(Struct):
    """All that an encoder needs, so that neither an actor nor a model's copy has to fetch it."""

    source: str  # as the setting names it
    id: str  # a hash of the files, which names the vectors that they make
    network: np.ndarray  # the bytes of the ONNX file
    tokenizer: np.ndarray  # those of tokenizer.json
    dimensions: int = 0


def require_extra() -> None:
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise GraffitiError(
            "Meaning needs an extra: run `pip install '.[meaning]'` in Graffiti's folder,"
            " or do without it by `graffiti train --no-meaning`."
        )


def passage(title: str, text: str) -> str:
    """What is encoded of a document."""
    start = f"{title[:MOST_CHARACTERS]}\n{text[:MOST_CHARACTERS]}"
    return " ".join(_ADDRESS.sub(" ", start).split()).encode(errors="replace").decode()


class Encoder:
    """Safe to share between threads."""

    def __init__(self, files: EncoderFiles) -> None:
        require_extra()
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it reports to its maker from the import on
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            tokenizer = Tokenizer.from_str(files.tokenizer.tobytes().decode())
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(
                files.network.tobytes(), options, providers=["CPUExecutionProvider"]
            )
            self._inputs = [given.name for given in self._session.get_inputs()]
            self._centre = np.mean([self._embed(text) for text in _UNRELATED.split(";")], axis=0)
        except Exception as error:  # ONNX Runtime's errors have no other common base
            cause = " ".join(str(error).split())[:200].rstrip(".")
            raise GraffitiError(
                f"The sentence encoder does not run ({cause}): check the setting encoder."
            ) from error
        self.dimensions = len(self._centre)

    def encode(self, texts: Sequence[str], names: bool = False) -> np.ndarray:
        """(texts, dimensions) of int8, all 0 for a passage in a language that the encoder lacks.

        The names of tags are too short to tell their language.
        """
        vectors = np.zeros((len(texts), self.dimensions), np.int8)
        for row, text in enumerate(texts):
            if names:
                vectors[row] = self._vector(passage(_JOINTS.sub(" ", text), ""))
            elif self._fluency(text) >= _LEAST_FLUENT:
                vectors[row] = self._vector(text)
        return vectors

    def _vector(self, text: str) -> np.ndarray:
        """Only its direction matters, so it is scaled to fill a byte."""
        vector = self._embed(text) - self._centre
        return np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8)

    def _embed(self, text: str) -> np.ndarray:
        # One at a time: in a quantised network, the texts of a batch change each other's vectors.
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        [output] = self._session.run(None, {name: known[name] for name in self._inputs})[0]
        vector = output.mean(axis=0) if output.ndim > 1 else output
        return vector / np.linalg.norm(vector)

    def _fluency(self, text: str) -> float:
        words = " ".join(_WORDS.findall(text))
        if not words:
            return 0
        ids = self._tokenizer.encode(words, add_special_tokens=False).ids
        known = self._tokenizer.decode(ids).replace(" ", "").encode()  # less the unknown tokens
        return (len(known) + _FLUENT * _PRESUMED_TOKENS) / (len(ids) + _PRESUMED_TOKENS)


def encoder_of(files: EncoderFiles) -> Encoder:
    """A process keeps the one that it last used: starting one takes a seventh of a second."""
    if (encoder := _last_used.get(files.id)) is None:
        _last_used.clear()
        encoder = _last_used[files.id] = Encoder(files)
    return encoder


_last_used: dict[str, Encoder] = {}
