"""The version that the owner's page shows."""

import hashlib
from functools import cache
from importlib import metadata
from pathlib import Path

from flask import Blueprint

blueprint = Blueprint("version", __name__)

_INSTALLED = Path(__file__).parents[3]
_KINDS = {".css", ".html", ".js", ".po", ".py", ".sql"}


@blueprint.app_template_global()
@cache
def version() -> str:
    return f"{metadata.version('igloo-companion')} ({fingerprint(_INSTALLED)})"


def fingerprint(folder: Path) -> str:
    """Tells apart two installs from between one release and the next, with no need of git."""
    digest = hashlib.sha256()
    for package in ("companion", "firmware"):
        for path in sorted((folder / package).rglob("*")):
            if path.suffix in _KINDS:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:7]
