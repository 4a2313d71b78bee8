"""How a box's looks are stored: `looks.json`, and `card/4-5/<origin>.png` or `igloo/7/<origin>.png` for each.

The server keeps these in a folder, and `igloo learn` writes them as one zip. The pictures are all that is
stored, so a later release may compare them differently.
"""

import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from companion.sensing.photo.findings import Look
from companion.sentence import Failure

FORMAT_FILE = "looks.json"
FORMAT = {"format": "igloo-looks", "version": 1}

_PATH = re.compile(r"(card|igloo)/(\d\d?(?:-\d\d?){0,3})/([0-9a-z-]{1,80})\.png", re.ASCII)
_MOST_BYTES = 100_000_000  # unpacked. Five looks each of 100 cards and 12 igloos take a fifth of this
_PNG = b"\x89PNG\r\n\x1a\n"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)


def path_of(look: Look, origin: str) -> str:
    return f"{look.kind}/{'-'.join(map(str, look.numbers))}/{origin}.png"


def look_at(path: str, image: bytes = b"") -> Look | None:
    """Returns None if no look has such a path."""
    if not (parts := _PATH.fullmatch(path)):
        return None
    return Look("card" if parts[1] == "card" else "igloo", tuple(map(int, parts[2].split("-"))), image)


def box_file(looks: Iterable[Look]) -> bytes:
    """The same looks always give the same bytes, since the entries have no dates."""
    files = {path_of(look, hashlib.sha256(look.image).hexdigest()[:16]): look.image for look in looks}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, content in {FORMAT_FILE: json.dumps(FORMAT).encode(), **files}.items():
            archive.writestr(zipfile.ZipInfo(path), content)
    return packed.getvalue()


def read_box_file(file: Path) -> list[Look]:
    foreign = Failure(f"{file} is not a box file. Make one with `igloo learn`.")
    damaged = Failure(f"{file} is damaged. Make it again with `igloo learn`.")
    try:
        with file.open("rb") as opened:
            if opened.read(2) != b"PK":
                raise foreign
            archive = zipfile.ZipFile(opened)
            if FORMAT_FILE not in archive.namelist():
                raise foreign
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise Failure(f"{file} holds more than {_MOST_BYTES // 1_000_000} MB, too much for a box.")
            match json.loads(archive.read(FORMAT_FILE)):
                case about if about == FORMAT:
                    paths = filter(look_at, archive.namelist())
                    looks = [look for path in paths if (look := look_at(path, archive.read(path)))]
                case {"format": "igloo-looks", "version": int()}:
                    raise Failure(f"{file} needs a newer Igloo Companion.")
                case _:
                    raise foreign
    except OSError as error:
        raise Failure(f"Cannot read {file}: {error.strerror}.") from None
    except _DAMAGE:
        raise damaged from None
    if not all(look.image.startswith(_PNG) for look in looks):
        raise damaged
    return looks
