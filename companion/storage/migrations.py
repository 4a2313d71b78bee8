"""The database's version, and the scripts in `schema/` that lead from each version to the next."""

from pathlib import Path

VERSION = 4


def migration_to(version: int) -> str:
    """`<version>.sql`, or several `<version>-<subject>.sql`."""
    files = sorted(Path(__file__).with_name("schema").iterdir())
    wanted = (file for file in files if file.name.startswith((f"{version}.", f"{version}-")))
    return "\n".join(file.read_text(encoding="utf-8") for file in wanted)
