"""The version of a box's calibration folder, which stands in its `format.json`."""

import json
from pathlib import Path

from companion.storage.errors import StorageError

FORMAT = {"format": "igloo-calibration", "version": 1}


def check_format(folder: Path) -> None:
    path = folder / "format.json"
    try:
        stored = json.loads(path.read_bytes()) if path.exists() else FORMAT
    except ValueError:
        raise StorageError(f"{path} is damaged. Delete it; the recordings beside it are kept.") from None
    if stored != FORMAT:
        raise StorageError(f"The calibration in {folder} needs a newer Igloo Companion.")
