"""The versions of the database, whose migrations are in `schema/`, and of a calibration folder."""

import json
from pathlib import Path

from companion.storage.errors import StorageError

VERSION = 4


def migration_to(version: int) -> str:
    """The SQL that leads to that version: `<version>.sql`, or several `<version>-<subject>.sql`."""
    files = sorted(Path(__file__).with_name("schema").iterdir())
    wanted = (file for file in files if file.name.startswith((f"{version}.", f"{version}-")))
    return "\n".join(file.read_text(encoding="utf-8") for file in wanted)


CALIBRATION_FORMAT = {"format": "igloo-calibration", "version": 1}


def check_format(folder: Path) -> None:
    """Refuses a calibration folder whose `format.json` is damaged or newer."""
    path = folder / "format.json"
    try:
        stored = json.loads(path.read_bytes()) if path.exists() else CALIBRATION_FORMAT
    except ValueError:
        raise StorageError(f"{path} is damaged. Delete it; the recordings beside it are kept.") from None
    if stored != CALIBRATION_FORMAT:
        raise StorageError(f"The calibration in {folder} needs a newer Igloo Companion.")
