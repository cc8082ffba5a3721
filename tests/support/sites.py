"""Small sites and vaults."""

from tests.support.sources import saved


def post(matter="title: A post", text="Text"):
    return f"---\n{matter}\n---\n\n{text}\n"


def write_files(folder, files):
    for name, content in files.items():
        saved(folder / name, content)
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
