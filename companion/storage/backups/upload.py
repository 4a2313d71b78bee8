"""A backup on its way in from a browser. It comes in pieces, so that no request has to be large."""

from pathlib import Path

from companion.clock import Clock
from companion.storage.disk import discard, require_room
from companion.storage.errors import BackupError
from companion.words.language import t

MAX_UPLOAD_BYTES = 2_000_000_000
PIECE_BYTES = 500_000  # the server would spool a larger body to /tmp, which may be in memory
_ABANDONED_SECONDS = 600.0


class Upload:
    def __init__(self, folder: Path, clock: Clock) -> None:
        self._clock = clock
        self.path = folder / ".igloo-upload"
        self._last_piece: float | None = None

    def add(self, piece: bytes, offset: int, size: int) -> None:
        """The first piece starts afresh, and any may be sent again."""
        if offset == 0:
            self.path.parent.mkdir(exist_ok=True)
            discard(self.path)
            require_room(self.path.parent, 2 * size)  # it has to be unpacked too
        if not 0 <= offset <= min(size - len(piece), self.path.stat().st_size if self.path.exists() else 0):
            raise self.broken_off()
        self._last_piece = self._clock()
        with self.path.open("ab") as file:
            file.truncate(offset)
            file.write(piece)

    def broken_off(self) -> BackupError:
        return BackupError(t("The upload was interrupted. Please choose the file again."))

    def drop(self) -> None:
        self._last_piece = None
        discard(self.path)

    def drop_if_abandoned(self) -> None:
        if self._last_piece is not None and self._clock() - self._last_piece > _ABANDONED_SECONDS:
            self.drop()
