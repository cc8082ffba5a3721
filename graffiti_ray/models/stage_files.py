"""The files that meaning and declared tags add to a model's folder. Quick to import."""

from pathlib import Path

ENCODER_FILE, MEANING_FILE, DECLARED_FILE = "encoder.bin", "meaning.bin", "declared.bin"
STAGE_FILES = (ENCODER_FILE, MEANING_FILE, DECLARED_FILE)


def has_stages(folder: Path) -> bool:
    return any((folder / name).exists() for name in STAGE_FILES)
