"""How often the Ice Giant wins: each level against the one below, and the top one against simpler players.

    python -m benchmarks.giant [SET_FOLDER...] [--games N] [--seed S]

Players hear through a model of the cradle, and through the real counter on each set given.
"""

import csv
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import click

from companion.igloo_pop.giant.decision import decide
from companion.igloo_pop.giant.odds import LEVELS, KnownStake, around, hear
from companion.rules.header import FORMAT, VERSION, parse_header
from companion.rules.igloo_pop.cards import COUNTS, FACE_UP, Card
from companion.rules.igloo_pop.events import Claim, Deal, Resolve
from companion.rules.igloo_pop.state import IglooPop

Belief = Mapping[int, float]
Ears = Callable[[int, random.Random], Belief]
Mind = Callable[[IglooPop, int, Belief, Sequence[KnownStake]], Card | None]

# Fitted to the matchbox in docs/develop/counting.md: 54% exact, 90% within one, and 7 points too confident.
_STRAYS = 0.115
_ADMITS = 0.096


@dataclass(frozen=True)
class Player:
    name: str
    level: int
    mind: Mind = decide


def modelled_ears(count: int, chance: random.Random) -> Belief:
    return around(chance.gauss(math.log(count), _STRAYS), _ADMITS)


def recorded_ears(folder: Path) -> Ears:
    """Calibrates on the set, and answers with what the counter makes of one of its test shakes."""
    from companion.sensing.evidence import Evidence, same
    from companion.sensing.recording import find_takes, read_recording
    from companion.sensing.shake.calibration import Take, fit
    from companion.sensing.shake.features import measure

    takes = find_takes(folder / "calibration")
    model = fit([Take(str(n), count, measure(read_recording(path))) for n, (count, path) in enumerate(takes)])
    answers = defaultdict(list)
    for row in csv.DictReader((folder / "answers.csv").read_text(encoding="utf-8-sig").splitlines()):
        if row["count"]:
            heard = model.evidence_of(measure(read_recording(folder / row["path"])))
            if isinstance(heard, Evidence):
                answers[int(row["count"])].append(same([heard]).probabilities)
    return lambda count, chance: chance.choice(answers[count])


def likeliest(belief: Belief) -> int:
    return max(belief, key=lambda count: belief[count])


def by_face_value(state: IglooPop, seat: int, belief: Belief, told: Sequence[KnownStake]) -> Card | None:
    """The card worth most that shows the likeliest count; of two, the one likelier to be right."""
    fitting = [card for card in sorted(state.face_up) if likeliest(belief) in card.numbers]
    return max(
        fitting, key=lambda card: (card.points, sum(belief.get(n, 0) for n in card.numbers)), default=None
    )


def without_doubt(state: IglooPop, seat: int, belief: Belief, told: Sequence[KnownStake]) -> Card | None:
    """The Giant's own choice, if every likeliest count were certain."""
    sure = [KnownStake(s.player, s.card, s.belief and {likeliest(s.belief): 1.0}) for s in told]
    return decide(state, seat, {likeliest(belief): 1.0}, sure)


def staking(
    state: IglooPop, players: Sequence[Player], ears: Ears, chance: random.Random
) -> Iterator[tuple[int, Card, int]]:
    """Yields a round's stakes. Players take turns, try each igloo once, and are told no count."""
    seats = range(len(players))
    untried = [chance.sample(COUNTS, len(COUNTS)) for _ in seats]
    thalers = [held.own for held in state.seats]
    told: list[list[KnownStake]] = [[] for _ in seats]
    seat = state.round % len(players)
    while any(untried[each] and thalers[each] for each in seats):
        seat = (seat + 1) % len(players)
        if not (untried[seat] and thalers[seat]):
            continue
        count = untried[seat].pop()
        belief = hear(ears(count, chance), players[seat].level, chance)
        if (card := players[seat].mind(state, seat, belief, told[seat])) is not None:
            thalers[seat] -= 1
            for each in seats:
                told[each].append(KnownStake(seat, card, belief if each == seat else None))
                untried[each] = [other for other in untried[each] if other != count]
            yield seat, card, count


def play(players: Sequence[Player], ears: Ears, chance: random.Random) -> IglooPop:
    names = [{"name": player.name} for player in players]
    state = IglooPop.start(
        parse_header({"format": FORMAT, "version": VERSION, "game": "igloo-pop", "players": names})
    )
    stack = chance.sample(state.deck, len(state.deck))
    while not state.finished:
        on_top = [card for card in stack if card in state.unwon][:FACE_UP]
        state = state.play(Deal(type="deal", cards=[list(card.numbers) for card in on_top]), 0)
        for seat, card, count in list(staking(state, players, ears, chance)):
            state = state.play(Claim(type="claim", player=seat, card=list(card.numbers), igloo=count), 0)
        state = state.play(Resolve(type="resolve"), 0)
    return state


def wilson(wins: int, games: int, z: float = 1.96) -> tuple[float, float]:
    centre = (wins + z**2 / 2) / (games + z**2)
    half = z * math.sqrt(wins * (games - wins) / games + z**2 / 4) / (games + z**2)
    return centre - half, centre + half


def match(one: Player, other: Player, ears: Ears, games: int, seed: int) -> list[str]:
    """Plays the games, for a table row. A shared win is no win."""
    wins = shared = lead = 0
    for game in range(games):
        seat = game % 2
        state = play((other, one) if seat else (one, other), ears, random.Random(f"{seed}/{game}"))
        winners = state.standing().winners
        wins += winners == (seat,)
        shared += len(winners) > 1
        lead += state.scores[seat] - state.scores[1 - seat]
    low, high = wilson(wins, games)
    return [f"{wins / games:.1%}", f"{low:.1%} to {high:.1%}", str(shared), f"{lead / games:+.1f}"]


def hearing_test(ears: Ears, level: int, seed: int) -> list[str]:
    chance = random.Random(seed)
    heard = [(count, hear(ears(count, chance), level, chance)) for count in COUNTS for _ in range(1000)]
    exact = fmean(likeliest(belief) == count for count, belief in heard)
    near = fmean(abs(likeliest(belief) - count) <= 1 for count, belief in heard)
    confidence = fmean(max(belief.values()) for _, belief in heard)
    return [f"{exact:.0%}", f"{near:.0%}", f"{100 * (confidence - exact):+.0f}"]


def row(*cells: object) -> None:
    click.echo(f"| {' | '.join(map(str, cells))} |")


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--games", default=1000, type=click.IntRange(1), show_default=True, help="For each match.")
@click.option("--seed", default=0, show_default=True)
def main(folders: tuple[Path, ...], games: int, seed: int) -> None:
    all_ears: dict[str, Ears] = {"model": modelled_ears}
    all_ears |= {folder.name: recorded_ears(folder) for folder in folders}
    row("Ears", "Level", "Exact", "Within one", "Top probability minus accuracy")
    row(*["---"] * 5)
    for name, ears in all_ears.items():
        for level in LEVELS:
            row(name, level, *hearing_test(ears, level, seed))

    low, middle, top = (Player(f"level {level}", level) for level in LEVELS)
    simpler = Player("face value", top.level, by_face_value), Player("no doubt", top.level, without_doubt)
    click.echo()
    row("Ears", "Match", "Won", "95% interval", "Shared", "Mean lead")
    row(*["---"] * 6)
    for name, ears in all_ears.items():
        for one, other in ((middle, low), (top, middle), *((top, rival) for rival in simpler)):
            row(name, f"{one.name} against {other.name}", *match(one, other, ears, games, seed))


if __name__ == "__main__":
    main()
