"""Holds a game's rings and photos until their round is scored, and then keeps them."""

import logging
from collections import deque
from dataclasses import dataclass

from companion.igloo_pop.box.springboard import Springboard, Weighing
from companion.igloo_pop.check.evidence import RoundEvidence
from companion.igloo_pop.check.picture_notes import PictureNotes
from companion.igloo_pop.dataset.dataset import Dataset
from companion.igloo_pop.dataset.kept import KeptPhoto, KeptRings, Press
from companion.igloo_pop.observations import Observation, Picture
from companion.rules.igloo_pop.state import IglooPop
from companion.sensing.photo.findings import Photo, likeliest
from companion.sensing.readings import MeasuredRing

_log = logging.getLogger(__name__)

_MOST_RINGS = 80  # enough for this round, and for the last in case it is taken back


@dataclass(frozen=True)
class _Ring:
    round: int
    calibration: str
    log: bytes
    weighing: Weighing
    answer: int | None


class Collector:
    def __init__(
        self,
        game_id: str,
        dataset: Dataset,
        springboard: Springboard,
        evidence: RoundEvidence,
        picture_notes: PictureNotes,
    ) -> None:
        self._game_id, self._dataset, self._springboard = game_id, dataset, springboard
        self._evidence, self._picture_notes = evidence, picture_notes
        self._rings: deque[_Ring] = deque(maxlen=_MOST_RINGS)
        self._photos: dict[str, Photo] = {}

    def note(self, seen: Observation, round_number: int, weighing_before: Weighing | None) -> None:
        """Call it once the check has had the observation."""
        weighing, board = self._springboard.latest, self._springboard.stored.path
        if isinstance(seen, MeasuredRing) and board and weighing and weighing is not weighing_before:
            answer = weighing.weight.likeliest if weighing.weight else None
            self._rings.append(_Ring(round_number, board.stem, seen.log, weighing, answer))
        elif isinstance(seen, Picture) and self._dataset.keeps_photos:
            photos = self._photos | {seen.id: seen.photo}
            shown = {seen.id, *(scan.picture for scan in self._picture_notes.scans)}
            self._photos = {name: photo for name, photo in photos.items() if name in shown}

    def keep(self, scored: IglooPop) -> None:
        try:
            self._keep_rings(scored)
            self._keep_photo(scored)
        except OSError as error:
            _log.warning("Cannot keep the round's recordings: %s", error)  # the game matters more

    def _keep_rings(self, scored: IglooPop) -> None:
        """Keeps unlabelled rings too, since every press tells of the board's drift."""
        rings = [ring for ring in self._rings if ring.round == scored.round]
        if rings := [ring for ring in rings if ring.calibration == rings[-1].calibration]:
            claims = {
                weighing: each.revision
                for each in scored.claimed
                for weighing in self._evidence.rings_of(each.revision)
                if not weighing.has_thaler
            }
            presses = [
                Press(
                    is_empty=ring.weighing.pitch.is_empty, claim=claims.get(ring.weighing), answer=ring.answer
                )
                for ring in rings
            ]
            facts = KeptRings(
                calibration=rings[0].calibration, sitting=self._dataset.sitting(), presses=presses
            )
            logs = {f"{place}.csv": ring.log for place, ring in enumerate(rings)}
            self._dataset.rings.add(self._game_id, scored.round, facts, logs)

    def _keep_photo(self, scored: IglooPop) -> None:
        """Keeps the round's first photo, since a retake would hide what went wrong."""
        notes = self._picture_notes
        scans = (scan for scan in notes.scans if scan.round == scored.round and notes.standing(scan))
        first = next(scans, None)
        if self._dataset.keeps_photos and first and (photo := self._photos.get(first.picture)):
            claims = [
                (count, name.numbers if name else None, likeliest(igloo.colours))
                for count, igloo in photo.findings.by_count.items()
                for name in [likeliest(photo.findings.card_chances(igloo))]
            ]
            self._dataset.photos.add(
                self._game_id, scored.round, KeptPhoto(claims=claims), {"photo.jpg": photo.whole}
            )
