"""Counts the taps of whole games in Chromium: from photos of drawn tables, and the same games by taps alone.

python -m benchmarks.taps
"""

import json
import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import click
from playwright.sync_api import Locator, Page, expect, sync_playwright

from benchmarks.served import Served
from companion.demo.props import FIRST_GAME, face_up
from companion.rules.igloo_pop.cards import COUNTS, Card
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.log import Log
from companion.rules.schema import Json
from firmware.emulated import tables

_COLOURS = ["red", "green", "violet"]
_NAMES = ["Ada", "Ben", "Cleo"]
_PAUSE_MS = 800  # or the page takes two taps for a double one

Round = tuple[list[Card], list[Stake]]


def rounds_of(seed: int) -> Iterator[Round]:
    """Players hear a count to within 15%, and stake up to seven igloos on cards that show what they heard."""
    chance, log = random.Random(seed), Log(FIRST_GAME)
    while not (state := cast(IglooPop, log.state)).finished:
        cards, stakes = face_up(str(seed), state), list[Stake]()
        for count in chance.sample(COUNTS, len(COUNTS)):
            heard, seat = round(count * chance.lognormvariate(0, 0.15)), chance.randrange(len(_NAMES))
            fitting = [card for card in cards if heard in card.numbers]
            has_thaler = sum(stake.player == seat for stake in stakes) < state.seats[seat].own
            if fitting and has_thaler and len(stakes) < 7:
                stakes.append(Stake(seat, chance.choice(fitting), count))
        if stakes:
            yield cards, sorted(stakes, key=lambda stake: stake.card)
            for event in (*(stake.as_claim() for stake in stakes), {"type": "resolve"}):
                log.play(event)


class Player:
    """Knows the truth, answers what is asked, and puts right whatever else is wrong."""

    def __init__(self, page: Page, server: Served) -> None:
        self.tally = Counter[str]()
        self._page, self._server = page, server
        self._game = "/api/games/" + self._ask("POST", "/api/games?table=1", FIRST_GAME)["id"]
        page.reload()

    @property
    def scores(self) -> list[int]:
        return list(self._ask("GET", self._game)["scores"])

    def by_taps(self, stakes: list[Stake]) -> None:
        if self.tally["rounds"]:
            self._tap("Next round")
        for stake in stakes:
            self._enter(stake)
        self._score()

    def by_photo(self, jpeg: bytes, stakes: list[Stake]) -> None:
        with self._page.expect_file_chooser() as camera:
            self._tap("Take a photo")
        with self._page.expect_response(re.compile("/photo")):
            camera.value.set_files({"name": "table.jpg", "mimeType": "image/jpeg", "buffer": jpeg})
        self._page.wait_for_timeout(_PAUSE_MS)
        taps = self.tally["taps"]
        while self._part("Question").count():
            self._answer(stakes)
        self.tally["rounds with no question"] += taps == self.tally["taps"]
        wrong = [stake for stake in stakes if stake not in self._claims()]
        self.tally["claims wrong unasked"] += len(wrong)
        for stake in wrong:
            self._mend(stake)
        self._score()

    def _answer(self, stakes: list[Stake]) -> None:
        question = self._part("Question")
        if asked := re.search(r"Igloo (\d+): (which|whose)", question.inner_text()):
            stake = next(stake for stake in stakes if stake.igloo == int(asked[1]))
            self._tap(_label(stake.card) if asked[2] == "which" else _NAMES[stake.player], question)
            return
        claimed = {claim.igloo for claim in self._claims()}
        unseen = (s for s in stakes if s.igloo not in claimed and not self._marker(s).count())
        if missed := next(unseen, None):
            self._enter(missed)
        else:
            self._tap(re.compile("staked"), question)

    def _mend(self, stake: Stake) -> None:
        claim = next((claim for claim in self._claims() if claim.igloo == stake.igloo), None)
        if claim is None:
            self._enter(stake)
            return
        changes = {
            _label(stake.card): claim.card != stake.card,
            _NAMES[stake.player]: claim.player != stake.player,
        }
        for name in filter(changes.get, changes):
            self._press(self._marker(stake))
            self._tap(name, self._part("Photo"))

    def _enter(self, stake: Stake) -> None:
        entry = self._part("Enter a claim")
        entry.wait_for()
        if entry.get_by_role("button", name=_label(stake.card), exact=True, pressed=False).count():
            self._tap(_label(stake.card), entry)
        self._tap(_NAMES[stake.player], entry)
        self._tap(f"{stake.igloo} beads", entry)

    def _score(self) -> None:
        self._tap("Who wins?")
        expect(self._page.get_by_role("heading", name="Who takes what?")).to_be_visible()
        self._page.wait_for_timeout(_PAUSE_MS)
        self.tally["rounds"] += 1

    def _claims(self) -> list[Stake]:
        claims = self._ask("GET", self._game)["state"]["claims"]
        return [Stake(each["player"], Card(tuple(each["card"]["numbers"])), each["igloo"]) for each in claims]

    def _ask(self, method: str, path: str, body: Json | None = None) -> Json:
        self._server.hang_up()
        return dict(json.loads(self._server.ask(method, path, body)))

    def _marker(self, stake: Stake) -> Locator:
        return self._page.get_by_role("button", name=f"Igloo {stake.igloo}:")

    def _part(self, name: str) -> Locator:
        return self._page.get_by_role("region", name=name, exact=True)

    def _tap(self, name: str | re.Pattern[str], within: Locator | None = None) -> None:
        self._press((within or self._page).get_by_role("button", name=name, exact=True))

    def _press(self, button: Locator) -> None:
        button.tap()
        self.tally["taps"] += 1
        self._page.wait_for_timeout(_PAUSE_MS)


def _label(card: Card) -> str:
    return "Card " + "-".join(map(str, card.numbers))


def _photo(cards: list[Card], stakes: list[Stake], seed: int) -> bytes:
    staked = [tables.Stake(s.card.numbers, s.igloo or 0, _COLOURS[s.player]) for s in stakes]
    return tables.draw_table([card.numbers for card in cards], staked, _COLOURS, seed).jpeg


@click.command()
@click.option("--games", default=3, show_default=True)
def main(games: int) -> None:
    chromium = next(filter(None, map(shutil.which, ("chromium-headless-shell", "chromium"))), None)
    totals = {"photos": Counter[str](), "taps": Counter[str]()}
    with tempfile.TemporaryDirectory() as data, Served(Path(data)) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(
            viewport={"width": 390, "height": 844}, has_touch=True, reduced_motion="reduce"
        )
        page.goto(f"http://127.0.0.1:{server.port}{server.join_path()}")
        for seed in range(games):
            with_photos = Player(page, server)
            for number, (cards, stakes) in enumerate(rounds_of(seed)):
                with_photos.by_photo(_photo(cards, stakes, 900_000 + 100 * seed + number), stakes)
                with_photos.tally["claims"] += len(stakes)
            by_hand = Player(page, server)
            for _, stakes in rounds_of(seed):
                by_hand.by_taps(stakes)
            if with_photos.scores != by_hand.scores:
                raise click.ClickException(f"Game {seed} ended differently.")
            totals["photos"] += with_photos.tally
            totals["taps"] += by_hand.tally
    for way, tally in totals.items():
        click.echo(f"By {way}: {tally['taps'] / tally['rounds']:.1f} taps a round. {dict(tally)}")


if __name__ == "__main__":
    main()
