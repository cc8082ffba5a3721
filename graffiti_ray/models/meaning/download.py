"""Finding an encoder's files: in a folder, or on Hugging Face by name and revision."""

import io
import os
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

from graffiti_ray.errors import GraffitiError, UsageError
from graffiti_ray.models.meaning.encoder import EncoderFiles, encoder_of, require_extra
from graffiti_ray.progress import Progress, silent

# Apache-2.0, 23 MB, English. The larger encoders that do better take twice its time or more.
DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"

_TOKENIZER = "tokenizer.json"
# The quantised ones first: they are about twice as fast.
_NETWORKS = [
    folder + name
    for folder in ("onnx/", "")
    for name in ("model_quantized.onnx", "model_quint8_avx2.onnx", "model.onnx")
]

Find = Callable[[str], Path | None]  # a file of the encoder, if it has that one


def load_encoder(
    source: str = "", base: Path = Path(), progress: Progress = silent
) -> EncoderFiles:
    """`source` is a folder, absolute or relative to `base`, or OWNER/NAME[@REVISION]."""
    require_extra()
    source = source or DEFAULT_ENCODER
    folder = base / Path(source).expanduser()
    if folder.is_dir():
        paths = _files(lambda name: folder / name if (folder / name).is_file() else None)
    elif source.count("/") != 1 or source[0] in "./~":
        raise UsageError(f"The encoder {source} is neither a folder nor a name like OWNER/NAME.")
    else:
        paths = _files(_on_hub(source, None)) or _files(_on_hub(source, progress))
    if paths is None:
        raise UsageError(f"The encoder {source} lacks {_TOKENIZER} or onnx/model.onnx.")
    network, tokenizer = (np.frombuffer(path.read_bytes(), np.uint8) for path in paths)
    id = blake2b(network.tobytes() + tokenizer.tobytes(), digest_size=16).hexdigest()
    files = EncoderFiles(source, id, network, tokenizer)
    files.dimensions = encoder_of(files).dimensions
    return files


def _files(find: Find) -> tuple[Path, Path] | None:
    tokenizer = find(_TOKENIZER)
    network = next(filter(None, map(find, _NETWORKS)), None) if tokenizer else None
    return (network, tokenizer) if network and tokenizer else None


def _on_hub(source: str, progress: Progress | None) -> Find:
    """Without `progress` it only looks among earlier downloads, and makes no request."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import errors, hf_hub_download
    from tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def display(self, *_: Any, **__: Any) -> None:
            (progress or silent)(f"Fetching {name}", self.n / self.total if self.total else None)

    name, _, revision = source.partition("@")

    def find(file: str) -> Path | None:
        absent = errors.RemoteEntryNotFoundError if progress else errors.LocalEntryNotFoundError
        options: dict[str, Any] = {"local_files_only": not progress, "tqdm_class": Reporter}
        try:
            with suppress(absent):
                return Path(hf_hub_download(name, file, revision=revision or None, **options))
        except Exception as error:  # its HTTP client's errors have no base in common with its own
            raise GraffitiError(
                f"Cannot fetch the encoder {source} from Hugging Face ({type(error).__name__}):"
                " check its name and the network, or set encoder under [models] to a folder."
            ) from error
        return None

    return find
