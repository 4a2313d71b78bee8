"""Two phones in Chromium tap the same things, through links with lag and random cuts.

python -m benchmarks.outages --games 200

After each round the server's scores are compared with what happened at the table. A game stops at its first
difference, which is a fault unless a phone asked about it.
"""

import json
import random
import tempfile
import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, cast

import click
from playwright.sync_api import Browser, sync_playwright

from benchmarks.chromium import HURRIED_CLOCK, launch_chromium
from benchmarks.poor_link import PoorLink
from benchmarks.served import Served
from companion.rules.igloo_pop.cards import COUNTS, DEFAULT_DECK
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.log import Log
from companion.rules.schema import Json

LAG_SECONDS = 0.15  # each way
_GAPS_SECONDS = (0, 0, 0.1, 0.3, 0.9)  # between the two phones' taps for one thing
_NAMES = ["Ada", "Ben", "Cleo"]
_PATIENCE_SECONDS = 25

# Taps each control in turn, and stops at one that the screen does not offer.
# A selector is CSS, and after `~` a pattern for the control's text.
_TAP = """(selectors) => selectors.every((selector) => {
  const [css, text = ""] = selector.split(" ~ ");
  const control = [...document.querySelectorAll(css)].find((each) => each.textContent.match(text));
  return control && !control.disabled && (control.click(), true);
})"""
_IS_IDLE = "document.getElementById('link-down').hidden && localStorage.outbox === '[]'"
_HAS_DRAWN = "(game) => localStorage.drafts?.includes(game)"
_ENTRY = "[data-key=entry]"
_QUESTION = "#messages [aria-label='Not entered'] button ~ Leave it out|Keep it"

Taps = list[str]


class Round(NamedTuple):
    things: list[Taps]
    end: Taps | None
    scores: list[int]


def _header(game: str, players: int, **options: object) -> Json:
    seats = [{"name": name} for name in _NAMES[:players]]
    return {"format": "igloo-record", "version": 1, "game": game, "players": seats, "options": options}


def _igloo_pop(log: Log, chance: random.Random) -> Iterator[Round]:
    """One claim in four is first entered with a wrong count, which is then fixed or removed."""
    while not (state := cast(IglooPop, log.state)).finished:
        cards = sorted(state.unwon, key=lambda card: card not in state.face_up)[:9]
        counts, things = chance.sample(COUNTS, len(COUNTS)), []
        for _ in range(chance.randint(2, 4)):
            count, seat = counts.pop(), chance.randrange(len(_NAMES))
            card = chance.choice([each for each in cards if count in each.numbers] or cards)
            if (
                sum(stake.player == seat for stake in cast(IglooPop, log.state).claimed)
                == state.seats[seat].own
            ):
                continue
            log.play({"type": "claim", "player": seat, "card": list(card.numbers), "igloo": count})
            name = "-".join(map(str, card.numbers))
            begin = [
                f"{_ENTRY} button[aria-label='Card {name}']",
                f"{_ENTRY} .players button ~ {_NAMES[seat]}",
            ]
            claim = [*begin, f"{_ENTRY} [aria-label='{count} beads']"]
            if (slip := chance.random()) < 0.25:
                wrong = counts.pop()
                row = f".claim .igloo ~ ^{wrong}$"
                things.append([*begin, f"{_ENTRY} [aria-label='{wrong} beads']"])
                fix = [row, f".fixer [aria-label='{count} beads']"]
                things += [fix] if slip < 0.15 else [[row, ".fixer button ~ Remove"], claim]
            else:
                things.append(claim)
        log.play({"type": "resolve"})
        yield Round(things, [".bar .go ~ Who wins"], list(log.state.standing().scores))


def _icecool2(log: Log, chance: random.Random) -> Iterator[Round]:
    while not log.state.standing().finished:
        things = []
        while not (roles := log.state.view()["roles"])["may_end"]:
            runner = chance.choice(roles["runners"])
            seat, row = runner["player"], f".runner[data-key='{runner['player']}']"
            if runner["can_be_caught"] and chance.random() < 0.3:
                log.play({"type": "catch", "player": seat, "by": roles["catchers"][0]["player"]})
                things.append([f"{row} .catch:nth-child({runner['caught'] + 1})"])
            else:
                log.play({"type": "fish", "player": seat})
                things.append([f"{row} .take:nth-child({runner['fish'] + 1})"])
        log.play({"type": "end-round"})
        yield Round(things, [".bar .go ~ End the round"], list(log.state.standing().scores))


def _race(log: Log, chance: random.Random) -> Iterator[Round]:
    things = []
    while max(scores := log.state.standing().scores) < 6:
        log.play({"type": "fish", "player": (seat := chance.randrange(len(scores)))})
        things.append([f".team[aria-label='{_NAMES[seat]}'] .take:nth-child({scores[seat] + 1})"])
    yield Round(things, None, list(scores))


def game_of(seed: int) -> tuple[Json, list[Round]]:
    header, rounds = (
        (_header("igloo-pop", 3, deck=DEFAULT_DECK[seed % 3 :: 3]), _igloo_pop),
        (_header("icecool2", 2, tournament=True), _icecool2),
        (_header("igloo-pop", 3, deck=DEFAULT_DECK[: 14 + seed % 3]), _igloo_pop),
        (_header("icecool2", 3, tournament=True), _icecool2),
        (_header("icecool2", 3, race={"fish": 6, "teams": [[0], [1], [2]]}), _race),
    )[seed % 5]
    return header, list(rounds(Log(header), random.Random(seed)))


class Phone:
    def __init__(self, browser: Browser, server: Served, table: int) -> None:
        self.link = PoorLink(server.port, 0)
        context = browser.new_context(viewport={"width": 390, "height": 844}, reduced_motion="reduce")
        context.add_init_script(HURRIED_CLOCK)
        self.page = context.new_page()
        self.errors: list[str] = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.goto(f"http://igloo.test:{self.link.port}{server.join_path(table)}")
        self.link.lag = LAG_SECONDS
        self.cut_until = 0.0

    def tap(self, taps: Taps) -> bool:
        return bool(self.page.evaluate(_TAP, taps))

    def enter(self, taps: Taps) -> None:
        self.tap(["main button ~ Next round"])
        self.tap(taps)

    def is_idle(self) -> bool:
        return bool(self.page.evaluate(_IS_IDLE))

    def close(self) -> None:
        self.page.context.close()
        self.link.close()


class Table:
    """Its methods are generators that yield while they wait, so that several tables can play at once."""

    def __init__(self, browser: Browser, server: Served, number: int) -> None:
        self.phones = [Phone(browser, server, number) for _ in range(2)]
        self.tally = Counter[str]()
        self._server, self._number = server, number

    def play(self, seed: int) -> Generator[None, None, str]:
        header, rounds = game_of(seed)
        self._chance, self._questions = random.Random(seed), 0
        started = self._server.ask("POST", f"/api/games?table={self._number}", header)
        self._game = "/api/games/" + (game_id := json.loads(started)["id"])
        while not all(phone.page.evaluate(_HAS_DRAWN, game_id) for phone in self.phones):
            yield from self._wait(0.2)
        for number, (things, end, scores) in enumerate(rounds, start=1):
            asked_before = self._questions
            for taps in things:
                yield from self._both_enter(taps)
            yield from self._end(number, end) if end else self._settle()
            self.tally["rounds"] += 1
            if self._view()["scores"] != scores:
                yield from self._settle()
                return "differs, and was asked" if self._questions > asked_before else "DIFFERS UNASKED"
        yield from self._settle()
        if self._view()["scores"] != rounds[-1].scores:
            return "DIFFERS UNASKED"
        return "right, after a question" if self._questions else "right"

    def _both_enter(self, taps: Taps) -> Iterator[None]:
        for phone in self._chance.sample(self.phones, 2):
            if phone.link.state == "up" and self._chance.random() < 0.08:
                phone.link.turn(self._chance.choice(("refusing", "silent")))
                phone.cut_until = time.monotonic() + self._chance.uniform(0.1, 3)
                self.tally["cuts"] += 1
            phone.enter(taps)
            yield from self._wait(self._chance.choice(_GAPS_SECONDS))
        self.tally["things"] += 1

    def _end(self, number: int, taps: Taps) -> Iterator[None]:
        """The table goes on as soon as one phone shows the result, even if the other has no link."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (view := self._view())["finished"] and view["state"]["round"] == number:
            if time.monotonic() > deadline:
                return
            for phone in self.phones:
                phone.tap(taps)
            yield from self._wait(0.3)
        while not any(phone.is_idle() and phone.link.state == "up" for phone in self.phones):
            yield from self._wait(0.1)
        yield from self._wait(2 * LAG_SECONDS)

    def _settle(self) -> Iterator[None]:
        while not all(phone.link.state == "up" and phone.is_idle() for phone in self.phones):
            yield from self._wait(0.2)

    def _wait(self, seconds: float) -> Iterator[None]:
        until = time.monotonic() + seconds
        for phone in self.phones:
            self._questions += phone.tap([_QUESTION])
        while time.monotonic() < until:
            for phone in self.phones:
                if phone.link.state != "up" and time.monotonic() > phone.cut_until:
                    phone.link.turn("up")
            yield

    def _view(self) -> Json:
        return cast(Json, json.loads(self._server.ask("GET", self._game)))


def play_all(
    browser: Browser, folder: Path, seeds: Iterable[int], at_once: int
) -> tuple[dict[int, str], Counter[str]]:
    """Each seed's outcome, and how many rounds, things and cuts there were."""
    outcomes, waiting = {}, iter(seeds)

    def evening(table: Table) -> Iterator[None]:
        for seed in waiting:
            outcomes[seed] = yield from table.play(seed)

    with Served(folder) as server:
        for number in range(2, at_once + 1):
            server.ask("POST", "/_owner/tables", {"name": f"Table {number}"})
        tables = [Table(browser, server, number) for number in range(1, at_once + 1)]
        evenings = list(map(evening, tables))
        while evenings := [each for each in evenings if next(each, "over") is None]:
            time.sleep(0.01)
        phones = [phone for table in tables for phone in table.phones]
        for phone in phones:
            phone.close()
    if errors := [error for phone in phones for error in phone.errors]:
        raise RuntimeError(f"The pages raised errors: {errors}")
    return outcomes, sum((table.tally for table in tables), Counter[str]())


@click.command(help=__doc__)
@click.option("--games", default=200)
@click.option("--first-seed", default=0)
@click.option("--at-once", default=8, help="How many tables play at the same time.")
def main(games: int, first_seed: int, at_once: int) -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        browser = launch_chromium(playwright, Path(scratch))
        outcomes, tally = play_all(
            browser, Path(scratch, "data"), range(first_seed, first_seed + games), at_once
        )
    click.echo(", ".join(f"{count} {name}" for name, count in tally.items()))
    for outcome, count in Counter(outcomes.values()).most_common():
        seeds = [seed for seed in sorted(outcomes) if outcomes[seed] == outcome]
        click.echo(f"{count:4} {outcome}" + ("" if outcome == "right" else f": seeds {seeds}"))


if __name__ == "__main__":
    main()
