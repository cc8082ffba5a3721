"""Texts as vectors, by a sentence encoder on ONNX Runtime."""

import os
import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from graffiti_ray.errors import GraffitiError

# An encoder's folder. The ID is a hash of the other two, and names the vectors that they make.
NETWORK_FILE, TOKENIZER_FILE, ID_FILE = "encoder.onnx", "tokenizer.json", "encoder.id"
ENCODER_FILES = (NETWORK_FILE, TOKENIZER_FILE, ID_FILE)

_MOST_TOKENS = 128
_MOST_CHARACTERS = 1200  # more than those tokens hold
_WORDS = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"https?://\S+")
# A tokenizer cuts the languages that it was not made for into crumbs. In UTF-8 bytes per token:
_FLUENT, _LEAST_FLUENT = 4.3, 3.0
_PRESUMED_TOKENS = 4  # of fluent text, so that one odd name does not condemn a short title


def require_extra() -> None:
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise GraffitiError(
            "Meaning needs an extra: run `pip install 'graffiti-ray[meaning]'`,"
            " or do without it by `graffiti train --no-meaning`."
        )


def passage(title: str, text: str) -> str:
    """What is encoded of a document."""
    start = f"{title[:_MOST_CHARACTERS]}\n{text[:_MOST_CHARACTERS]}"
    return " ".join(_ADDRESS.sub(" ", start).split()).encode(errors="replace").decode()


class Encoder:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        require_extra()
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it reports to its maker from the import on
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            tokenizer = Tokenizer.from_file(folder / TOKENIZER_FILE)
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(
                folder / NETWORK_FILE, options, providers=["CPUExecutionProvider"]
            )
            self._inputs = [given.name for given in self._session.get_inputs()]
            self.dimensions = len(self._embed("a test"))
        except Exception as error:  # ONNX Runtime's errors have no other common base
            cause = " ".join(str(error).split())[:200].rstrip(".")
            raise GraffitiError(
                f"The sentence encoder does not run ({cause}): check the setting encoder."
            ) from error

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, dimensions) of int8, all 0 for a text in a language that the encoder lacks."""
        vectors = np.zeros((len(texts), self.dimensions), np.int8)
        for row, text in enumerate(texts):
            if self._fluency(text) >= _LEAST_FLUENT:
                vectors[row] = _as_bytes(self._embed(text))
        return vectors

    def encode_names(self, names: Sequence[str]) -> np.ndarray:
        """As `encode`, for texts too short to tell their language."""
        vectors = [_as_bytes(self._embed(passage(name, ""))) for name in names]
        return np.array(vectors, np.int8).reshape(len(names), self.dimensions)

    def _embed(self, text: str) -> np.ndarray:
        # One at a time: in a quantised network, the texts of a batch change each other's vectors.
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        [output] = self._session.run(None, {name: known[name] for name in self._inputs})[0]
        return output.mean(axis=0) if output.ndim > 1 else output

    def _fluency(self, text: str) -> float:
        words = " ".join(_WORDS.findall(text))
        if not words:
            return 0
        ids = self._tokenizer.encode(words, add_special_tokens=False).ids
        known = self._tokenizer.decode(ids).replace(" ", "").encode()  # less the unknown tokens
        return (len(known) + _FLUENT * _PRESUMED_TOKENS) / (len(ids) + _PRESUMED_TOKENS)


def _as_bytes(vector: np.ndarray) -> np.ndarray:
    """Only the direction matters."""
    return np.rint(vector * (127 / max(np.abs(vector).max(), 1e-9))).astype(np.int8)
