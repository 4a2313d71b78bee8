"""What a box has kept from play, and how well it was counted."""

import secrets
from pathlib import Path

from companion.clock import Clock
from companion.igloo_pop.box.box import Box
from companion.igloo_pop.dataset.accuracy import ShakeScorer, score_photos, score_rings
from companion.igloo_pop.dataset.contents import Contents, Labels, split_shakes
from companion.igloo_pop.dataset.kept import KeptRounds, Reading, Rings
from companion.rules.schema import Json
from companion.storage.database import Database
from companion.storage.disk import make_folder
from companion.storage.file_names import BOXES

_RING_BYTES, _PHOTO_BYTES = 30_000_000, 100_000_000
_SITTING_SECONDS = 3600  # a longer pause begins another


class Dataset:
    """Change it only under its table's lock. `contents` and `catch_up` are slow, and need none."""

    def __init__(self, box: Box, database: Database, data: Path, clock: Clock) -> None:
        folder = data / BOXES / str(box.id)
        self.rings = KeptRounds(folder / "rings", Rings, _RING_BYTES)
        self.photos = KeptRounds(folder / "photos", Reading, _PHOTO_BYTES)
        self.shake_scorer = ShakeScorer()
        self._box, self._database, self._clock = box, database, clock
        # A file and not a note, so that restoring a backup never turns it on.
        self._switch = folder / "photos" / "keep"
        self.keeps_photos = self._switch.exists()
        self._sitting, self._weighing_at = "", float("-inf")
        self._is_asked = False
        self._scores: Json = {}

    def keep_photos(self, is_on: bool) -> None:
        if is_on:
            make_folder(self._switch.parent)
            self._switch.touch()
        else:
            self._switch.unlink(missing_ok=True)
        self.keeps_photos = is_on

    def delete_photos(self) -> None:
        self.photos.clear()
        self.ask_for_scores()

    def sitting(self) -> str:
        """Names the one to which a round that was weighing just now belongs."""
        if self._clock() - self._weighing_at > _SITTING_SECONDS:
            self._sitting = secrets.token_hex(4)
        self._weighing_at = self._clock()
        return self._sitting

    def contents(self) -> Contents:
        microphones, board = self._box.microphones, self._box.springboard.stored.path
        shakes = {
            microphones.names.get(microphone, ""): split_shakes(calibration.takes)
            for microphone, calibration in microphones.all.items()
            if calibration.takes.all
        }
        labels = Labels(self._database)
        rings = labels.of_rings(self.rings, board.stem) if board else []
        return Contents(shakes, board, rings, labels.of_photos(self.photos))

    def ask_for_scores(self) -> None:
        """They take a fit of their own, so they are made only when the owner looks."""
        self._is_asked = True

    def catch_up(self) -> None:
        """The shakes may take minutes, so the others are shown first."""
        if not self._is_asked:
            return
        self._is_asked, contents = False, self.contents()
        quick = {"rings": score_rings(contents.rings), "photos": score_photos(contents.photos)}
        self._scores = quick
        self._scores = quick | {"shakes": self.shake_scorer.score(contents.shakes)}

    def owner_view(self) -> Json:
        photos = {
            "on": self.keeps_photos,
            "kept": len(self.photos.all),
            "most_megabytes": self.photos.most_bytes // 1_000_000,
        }
        return {"dataset": {"scores": {} if self._is_asked else self._scores, "photos": photos}}
