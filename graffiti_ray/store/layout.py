"""A store's folder: finding it, creating it, and what is where inside it."""

import json
from functools import cached_property
from pathlib import Path

from graffiti_ray.errors import StoreError
from graffiti_ray.files import DRAFT_PREFIX, expand_home, write_atomically
from graffiti_ray.settings.file import Settings, read_settings
from graffiti_ray.store.documents import DocumentStore
from graffiti_ray.store.moving import follow_store
from graffiti_ray.store.upgrading import upgrade

STORE_FORMAT = 2
DEFAULT_NAME = ".graffiti"
FORMAT_FILE = "format.json"
SETTINGS_FILE = "graffiti.toml"
SETTINGS_TEMPLATE = "# Settings of this Graffiti store. docs/settings.md lists them all.\n"


def locate(path: Path | None) -> Path:
    """The folder named, else the nearest `.graffiti`, else where a new one would go."""
    if path is not None:
        path = expand_home(path).resolve()
        return path / DEFAULT_NAME if is_store(path / DEFAULT_NAME) else path
    here = Path.cwd()
    nearest = (folder / DEFAULT_NAME for folder in (here, *here.parents))
    return next((store for store in nearest if store.is_dir()), here / DEFAULT_NAME)


def is_store(path: Path) -> bool:
    return (path / FORMAT_FILE).is_file()


def create_store(path: Path) -> None:
    """Safe to repeat, also at the same moment or after a crash."""
    ours = (SETTINGS_FILE, FORMAT_FILE, DRAFT_PREFIX, ".DS_Store", "lost+found")
    names = {entry.name for entry in path.iterdir()} if path.exists() else set()
    if SETTINGS_FILE in names:  # creation had begun
        names.discard(".gitignore")
    strangers = any(not name.startswith(ours) for name in names)
    if strangers and not is_store(path):
        raise StoreError(f"{path} holds other files: name a new or empty folder as the store.")
    path.mkdir(parents=True, exist_ok=True)
    path.chmod(0o700)  # it holds the user's reading
    if not (path / SETTINGS_FILE).exists():
        (path / SETTINGS_FILE).write_text(SETTINGS_TEMPLATE)
    # A store inside a blog's checkout must not be committed with the posts.
    with (path / ".gitignore").open("a") as ignored:
        ignored.write("*\n")
    _write_format(path)


def _write_format(path: Path) -> None:
    write_atomically(path / FORMAT_FILE, [json.dumps({"format": STORE_FORMAT}).encode()])


class Store:
    def __init__(self, path: Path) -> None:
        try:
            version = int(json.loads((path / FORMAT_FILE).read_bytes())["format"])
        except FileNotFoundError, NotADirectoryError:
            raise StoreError(
                f"There is no store at {path}: create one with `graffiti add SOURCE`,"
                " or name yours with --store."
            ) from None
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError(f"{path / FORMAT_FILE} is damaged: restore a backup.") from error
        if version > STORE_FORMAT:
            raise StoreError(
                f"{path} has store format {version}, and this Graffiti reads up to format"
                f" {STORE_FORMAT}: upgrade Graffiti."
            )
        self.path, self._format = path, version
        self._settings_text = self._read_settings_text()
        self.settings: Settings = read_settings(path / SETTINGS_FILE)
        self.documents_path = path / "documents"
        self.terms_path = path / "terms"
        self.derived_path = path / "derived"  # the head's cache and shards
        self.model_path = path / "model"  # a link into `models_path`
        self.models_path = path / "models"

    @cached_property
    def documents(self) -> DocumentStore:
        """Where it cannot be written, format 1 is read as it is."""
        documents = DocumentStore(self.documents_path)
        if documents.environment.is_writable:
            if self._format < STORE_FORMAT:  # first, so that no older Graffiti writes to it again
                _write_format(self.path)
            upgrade(documents)
            if self.path.name == DEFAULT_NAME:
                follow_store(documents, str(self.path.resolve().parent))
        return documents

    def reloaded(self) -> Store:
        """For processes that outlive an edit of the settings."""
        return self if self._read_settings_text() == self._settings_text else Store(self.path)

    def _read_settings_text(self) -> bytes:
        path = self.path / SETTINGS_FILE
        return path.read_bytes() if path.exists() else b""
