"""Igloo Igloo in words."""

from collections.abc import Iterator, Sequence
from typing import cast

from companion.rules.igloo_igloo import events
from companion.rules.igloo_igloo.scoring import Island
from companion.rules.igloo_igloo.state import IglooIgloo
from companion.rules.log import Log
from companion.words.language import sentence, t, tn

REFUSALS = {
    # The final count
    "tribe-count": sentence("There are {players} players, so there must be as many tribes, not {count}."),
    "ice-on-corner": sentence("{square} is a corner: it is land, and has no ice."),
    "too-many-inuit": sentence("{player} has only {limit} Inuit."),
    "too-many-igloos": sentence("{player} has only {limit} igloos."),
    "inuk-in-water": sentence("One of {player}'s Inuit is in the water at {square}."),
    "igloo-off-ice": sentence("An igloo needs ice under it, and {square} has none."),
    "two-igloos": sentence("There is room for only one igloo on {square}."),
    "animal-value": sentence("Animals are worth 1 to 4, not {value}."),
    # The order of play
    "already-set-up": sentence("The board is already set up."),
    "other-tribes-move": sentence("It is up to {player} now."),
    "waiting-for-start": sentence("Put the four fish in the middle first."),
    "waiting-for-place": sentence("{player} has to place an Inuk first."),
    "waiting-for-melt": sentence("{player} has to melt a tile first."),
    "waiting-for-drift": sentence("{player} has to push a tile first."),
    "waiting-for-step": sentence("{player} has to finish moving the animals first."),
    "waiting-for-defend": sentence("{player} has to answer the bear first."),
    "waiting-for-flee": sentence("{player} has to send the fleeing Inuit to the corners first."),
    "waiting-for-act": sentence("Not now: {player} may spend action points, or end the turn."),
    "place-on-ring": sentence("Inuit start on the tiles of the outer ring."),
    # The ice
    "cannot-melt": sentence("{square} cannot melt. Pick an empty face-down tile beside water."),
    "melt-the-ring": sentence("{square} cannot melt. Pick an empty face-down tile of the outer ring."),
    "animals-drawn": sentence("That is the wrong number of animals for this tile: {count}."),
    "not-in-supply": sentence("The supply has no such animal worth {value}."),
    "cannot-push": sentence("A push goes one square in a straight line, and must end in water."),
    "no-way-aside": sentence("Whatever swims at {square}, and nothing else, must move to free water nearby."),
    "cannot-thaw": sentence("{square} cannot thaw. Pick a face-down tile beside water, with no igloo."),
    # Kept tiles and animals
    "tile-not-held": sentence("{player} has no such kept tile."),
    "same-tile-twice": sentence("{player} has already played a tile of that kind in this turn."),
    "no-animal-can-move": sentence("No animal can move."),
    "no-such-animal": sentence("There is no animal worth {value} at {square}."),
    "animal-cannot-go": sentence("That animal cannot step to {square}."),
    "not-fleeing": sentence("Nobody of that tribe has to flee."),
    "flee-to-corner": sentence("Inuit flee to a corner."),
    # Action points
    "no-inuk-there": sentence("{player} has no Inuk at {square}."),
    "cannot-walk": sentence("{square} is not a neighbouring tile."),
    "cannot-kayak": sentence("A kayak cannot get to {square} from there."),
    "opposing-igloo": sentence("In the expert game, the igloo on {square} keeps other tribes out."),
    "opposing-inuit": sentence("Nobody can build on {square} while another tribe stands there."),
    "bear-needs-harpoon": sentence("It takes a harpoon to face a bear."),
    "out-of-reach": sentence("That animal is out of reach."),
    "too-few-action-points": sentence("Not enough action points: that takes {cost}, with {left} left."),
}

_MELTED = {
    "fish": sentence("{name} melts {square}: fish"),
    "bear": sentence("{name} melts {square}: a bear"),
    "pack": sentence("{name} turns {square} over: pack ice"),
    "drift": sentence("{name} melts {square}: drift"),
    "kept": sentence("{name} melts {square} and keeps the tile"),
}
_MOVES = {
    "place": sentence("{name} places an Inuk on {square}"),
    "drift": sentence("{name} pushes {square} to {to}"),
    "name-tile": sentence("{name} notes a kept tile"),
    "thaw": sentence("{name} thaws {square}"),
    "endurance": sentence("{name} plays endurance: +{points}"),
    "animal-move": sentence("{name} plays an animal move"),
    "step": sentence("{name} moves {animal} from {square} to {to}"),
    "defend": sentence("{name} throws no harpoon"),
    "flee": sentence("{tribe} flees to {to}"),
    "walk": sentence("{name} walks from {square} to {to}"),
    "kayak": sentence("{name} paddles from {square} to {to}"),
    "hunt": sentence("{name} catches {animal} worth {value}"),
    "build": sentence("{name} builds an igloo on {square}"),
    "end-turn": sentence("{name} ends the turn"),
}
_WITH_HARPOON = {
    "defend": sentence("{name} harpoons the bear"),
    "walk": sentence("{name} walks to {to} and harpoons the bear"),
    "kayak": sentence("{name} paddles to {to} and harpoons the bear"),
    "hunt": sentence("{name} harpoons {animal} worth {value}"),
}
_ANIMALS = {"fish": sentence("a fish"), "fox": sentence("a fox"), "bear": sentence("a bear")}
_HEADLINES = {
    "place": sentence("{name}, place an Inuk."),
    "melt": sentence("{name}, melt a tile."),
    "drift": sentence("Drift! {name}, push a tile."),
    "defend": sentence("A bear! {name}, will you throw a harpoon?"),
    "flee": sentence("{name}, send the fleeing Inuit to the corners."),
    "act": sentence("{name}, move, hunt or build."),
}
_RANKS = {"alone": "alone", "first": "strongest", "second": "next strongest", "behind": "too weak"}
_DECIDED_BY = {"points": "wins", "catch": "wins the tie with the larger catch", "shared": "share the win"}


def describe(move: events.Event, before: IglooIgloo, names: Sequence[str]) -> str:
    if isinstance(move, events.Tally):
        return t("The final count")
    if isinstance(move, events.SetUp):
        return t("Four fish in the middle; {name} begins", name=names[move.first])
    facts = move.model_dump() | {"name": names[move.player]}
    if isinstance(move, events.Melt):
        return t(_MELTED[move.tile], **facts)
    if isinstance(move, events.Flee):
        facts["tribe"] = names[move.tribe]
    if isinstance(move, events.Step | events.Hunt):
        facts["animal"] = t(_ANIMALS[before.position.board.animal(move.square, move.value).species])
    return t((_WITH_HARPOON if facts.get("harpoon") else _MOVES)[facts["type"]], **facts)


def headline(state: IglooIgloo, names: Sequence[str]) -> str:
    position = state.position
    name = names[position.actor]
    if position.stage == "step":
        return tn(
            "{name}, move an animal: {n} step left.",
            "{name}, move an animal: {n} steps left.",
            position.turn.steps,
            name=name,
        )
    return t(_HEADLINES[position.stage], name=name) if position.stage in _HEADLINES else ""


def tell(log: Log) -> Iterator[str]:
    names, state = log.header.names, cast(IglooIgloo, log.state)
    yield f"Igloo Igloo{' (expert)' if state.position.expert else ''}: {', '.join(names)}"
    told = 0
    for move in log.moves:
        before = cast(IglooIgloo, move.before)
        if isinstance(move.event, events.Tally | events.NameTile | events.EndTurn):
            continue
        if before.position.phase == "turns" and before.round > told:
            told = before.round
            yield f"Round {told}"
        yield f"  {describe(move.event, before, names)}"
    yield "The final count" if state.finished else "Not finished. As it would stand:"
    for island in state.count.islands:
        yield from _tell_island(island, names)
    yield f"  Catches: {_by_name(state.count.catches, names)}"
    yield f"  Scores: {_by_name(state.count.scores, names)}"
    if state.finished:
        winners = " and ".join(names[seat] for seat in state.count.winners)
        yield f"{winners} {_DECIDED_BY[state.count.decided_by]}."


def _tell_island(island: Island, names: Sequence[str]) -> Iterator[str]:
    if island.shares:
        yield f"  Island {island.letter} ({' '.join(island.squares)}) is worth {island.worth}."
    for share in island.shares:
        yield f"    {names[share.seat]} has strength {share.strength}, {_RANKS[share.rank]}: +{share.points}"


def _by_name(values: Sequence[int], names: Sequence[str]) -> str:
    return ", ".join(f"{name} {value}" for name, value in zip(names, values, strict=True))
