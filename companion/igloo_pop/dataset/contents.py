"""What goes into a set: which shakes are held out, and what the games' logs say of rings and photos."""

import contextlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from companion.igloo_pop.box.calibration import LEAST_TAKES
from companion.igloo_pop.box.takes import TakeId, Takes, import_name
from companion.igloo_pop.dataset.kept import KeptRound, KeptRounds, Press, Reading, Rings
from companion.igloo_pop.ears import scored_stakes
from companion.rules.igloo_pop.cards import COUNTS
from companion.rules.igloo_pop.resolution import Stake
from companion.storage.database import Database
from companion.storage.errors import NotFound, StorageError
from companion.storage.games import StoredGame


@dataclass(frozen=True)
class Shake:
    take: TakeId
    files: tuple[Path, ...]
    is_held_out: bool

    @property
    def sitting(self) -> str:
        return _sitting(self.take)

    @property
    def is_from_game(self) -> bool:
        return self.sitting.startswith("game")


@dataclass(frozen=True)
class RungRound:
    kept: KeptRound
    sitting: str
    presses: list[tuple[Press, int | None]]  # each with its true count, if that is known


@dataclass(frozen=True)
class PicturedRound:
    kept: KeptRound
    reading: Reading
    colours: list[str]
    stakes: tuple[Stake, ...]


@dataclass(frozen=True)
class Contents:
    shakes: dict[str, list[Shake]]  # by the name of the phone that heard them, or "" for the cradle
    board: Path | None  # the springboard's calibration
    rings: list[RungRound]
    photos: list[PicturedRound]


def split_shakes(takes: Takes) -> list[Shake]:
    """Holds out whole sittings, games first, up to half of the takes and while the rest can calibrate."""
    everything, sittings = _without_copies(takes), defaultdict[str, Counter[int]](Counter)
    for take in everything:
        sittings[_sitting(take)][take.count] += 1
    left, held_out = Counter(take.count for take in everything), set[str]()
    for name in sorted(
        sittings, key=lambda name: (not name.startswith("game"), sittings[name].total(), name)
    ):
        counts = sittings[name]
        # A run of the wizard that lacks some igloos was most likely a pause in another.
        is_whole = name.startswith(("game", "training")) or len(counts) == len(COUNTS)
        can_be_spared = all(left[count] - counts[count] >= LEAST_TAKES for count in COUNTS)
        is_within_half = not held_out or 2 * (left - counts).total() >= len(everything)
        if is_whole and can_be_spared and is_within_half:
            held_out.add(name)
            left -= counts
    return [Shake(take, tuple(takes.files(take)), _sitting(take) in held_out) for take in everything]


def _without_copies(takes: Takes) -> list[TakeId]:
    """A set that was imported into its own box would be tested on what it had taught."""
    originals = [take for take in takes.all if _sitting(take) != "import"]
    copies = set()
    for take in originals if len(originals) < len(takes.all) else ():
        with contextlib.suppress(OSError, IndexError):
            copies.add(import_name(takes.files(take)[-1]))
    return sorted(take for take in takes.all if take.name not in copies)


def _sitting(take: TakeId) -> str:
    """One game, one run of the wizard, all training or all imports. Files' dates do not outlast a backup."""
    return take.name.partition("-")[0]


class Labels:
    """Replays each game once. A round that was taken back, or whose game is deleted, is left out."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._games: dict[str, tuple[list[str], dict[int, tuple[Stake, ...]]]] = {}

    def of_rings(self, rounds: KeptRounds[Rings], calibration: str) -> list[RungRound]:
        """Rings from before the latest calibration are of other weights, or of another board."""
        found = []
        for kept, rings in rounds.readable():
            if rings.calibration == calibration and (stakes := self._game(kept.game)[1].get(kept.round)):
                counts: dict[int | None, int | None] = {
                    each.revision: each.igloo for each in stakes if each.is_true
                }
                presses = [(press, counts.get(press.claim)) for press in rings.presses]
                found.append(RungRound(kept, rings.sitting, presses))
        return found

    def of_photos(self, rounds: KeptRounds[Reading]) -> list[PicturedRound]:
        found = []
        for kept, reading in rounds.readable():
            colours, scored = self._game(kept.game)
            if stakes := scored.get(kept.round):
                found.append(PicturedRound(kept, reading, colours, stakes))
        return found

    def _game(self, game_id: str) -> tuple[list[str], dict[int, tuple[Stake, ...]]]:
        if game_id not in self._games:
            try:
                log = StoredGame.read(self._database, game_id).replay()
                self._games[game_id] = list(log.header.colours), scored_stakes(log)
            except (NotFound, StorageError):
                self._games[game_id] = [], {}
        return self._games[game_id]
