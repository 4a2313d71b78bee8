"""The small zips in which a box keeps its rings and photos."""

import io
import zipfile
import zlib
from collections.abc import Mapping

# What reading a damaged or missing zip may raise.
UNREADABLE = (OSError, zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError)


def zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            # A bare name would be dated by the clock, and a zip cannot hold a date before 1980.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()
