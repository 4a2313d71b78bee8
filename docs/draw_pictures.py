"""Redraws docs/pictures by playing "Your first evening" in Chromium, on a throwaway server.

Run `.venv/bin/python docs/draw_pictures.py` once `make test` has installed Chromium.
"""

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from companion.igloo_pop.box.ring_wizard import STEPS
from companion.igloo_pop.box.springboard import StoredRings
from companion.sensing.motion_log import format_log
from companion.storage.file_names import DATABASE
from firmware.emulated.springboard import RATE, EmulatedSpringboard
from firmware.emulated.tables import Stake, draw_table

PICTURES = Path(__file__).parent / "pictures"
WIDTH, HEIGHT, GAP = 390, 664, 16
OWNER_KEY = "for-the-pictures"
PAUSE_MS = 800  # or the page takes two taps for a double one
CARDS = [(2,), (9,), (11,), (12,), (13,), (4, 5), (7, 8), (2, 3, 4), (8, 9, 10)]
STAKES = [
    Stake((4, 5), 5, "red"),
    Stake((4, 5), 6, "violet"),
    Stake((12,), 11, "green"),
    Stake((7, 8), 8, "green"),
    Stake((2, 3, 4), 3, "violet"),
]


@contextmanager
def join_link() -> Iterator[str]:
    """Runs `igloo serve`, and gives the link that its QR code holds."""
    with tempfile.TemporaryDirectory() as data:
        board = EmulatedSpringboard(seed=3, bead_millimetres=5.5)
        board.igloos[5] = board.igloos[6] = (board.igloos[5] + board.igloos[6]) / 2
        rings = [(count, format_log(board.ring(count), RATE)) for count in STEPS]
        Path(data, DATABASE).touch()  # or the folder is taken for one that has gone
        StoredRings(Path(data, "boxes/1/springboard")).replace(rings)
        options = ["--host", "127.0.0.1", "--port", "0", "--data", data]
        command = [sys.executable, "-m", "companion", "serve", *options]
        environment = os.environ | {"IGLOO_OWNER_KEY": OWNER_KEY}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
            try:
                links = (re.search(r"http://\S+/join/\w+", line) for line in server.stdout or ())
                yield next(link[0] for link in links if link)
            finally:
                server.terminate()


def tap(page: Page, name: str) -> None:
    page.wait_for_timeout(PAUSE_MS)
    page.get_by_role("button", name=name).tap()


def claim(page: Page, card: str | None, player: str, beads: int) -> None:
    """Taps the card unless it is already chosen, then the thaler, then the number."""
    entry = page.get_by_role("region", name="Enter a claim")
    for name in filter(None, (card and f"Card {card}", player, f"{beads} beads")):
        page.wait_for_timeout(PAUSE_MS)
        entry.get_by_role("button", name=name, exact=True).tap()


def screen(page: Page, showing: str) -> Image.Image:
    """A screenshot, once the passing caption has gone and the guard against double taps has let go."""
    expect(page.locator("body")).to_contain_text(showing, use_inner_text=True, timeout=20_000)
    expect(page.locator("#caption")).to_be_empty(timeout=20_000)
    page.wait_for_timeout(1000)
    return Image.open(io.BytesIO(page.screenshot(animations="disabled")))


def save(name: str, *screens: Image.Image) -> None:
    """Saves the screens side by side, with a palette to keep the file small."""
    row = Image.new("RGB", (len(screens) * (WIDTH + GAP) - GAP, HEIGHT), "white")
    for place, picture in enumerate(screens):
        row.paste(picture, (place * (WIDTH + GAP), 0))
    row.quantize(256).save(PICTURES / f"{name}.png", optimize=True)


def play(page: Page) -> None:
    first = screen(page, "Hall of fame")
    page.get_by_role("button", name="Play", exact=True).tap()
    tap(page, "Add a player")
    for seat, name in enumerate(["Ada", "Ben", "Cleo"], start=1):
        page.get_by_label(f"Name of player {seat}").fill(name)
    setup = screen(page, "Start the game")
    tap(page, "Start the game")
    screen(page, "Which card?")
    tap(page, "Invite & more")
    save("start", first, setup, screen(page, "Scan to join"))
    page.keyboard.press("Escape")

    with page.expect_file_chooser() as camera:
        tap(page, "Take a photo")
    photo = draw_table(CARDS, STAKES, ["red", "green", "violet"], seed=0, easy=True).jpeg
    camera.value.set_files({"name": "table.jpg", "mimeType": "image/jpeg", "buffer": photo})
    claims = screen(page, "Tap one to change it")
    tap(page, "Igloo 11:")
    fixing = screen(page, "Remove")
    tap(page, "Who wins?")
    save("round", claims, screen(page, "Who takes what?"))
    tap(page, "Next round")

    # The game ends when Cleo has lost her last nine thalers.
    for beads in range(2, 11):
        claim(page, "13" if beads == 2 else None, "Cleo", beads)
    claim(page, "11", "Ben", 11)
    tap(page, "Who wins?")
    save("finish", fixing, screen(page, "Ben wins!"))
    tap(page, "Play again")
    expect(page.locator(".score b")).to_have_text(["10", "10", "10"])


def weights(page: Page, link: str) -> None:
    page.goto(f"{link.partition('/join')[0]}/owner#{OWNER_KEY}")
    page.get_by_role("link", name="Counting, tags and deck").tap()
    tap(page, "Springboard")
    line = Image.open(io.BytesIO(page.get_by_role("region", name="The twelve weights").screenshot()))
    line.convert("RGB").quantize(64).save(PICTURES / "weights.png", optimize=True)


def main() -> None:
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    chromium = next(filter(None, map(shutil.which, names)), None)
    with join_link() as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, has_touch=True, is_mobile=True)
        page.goto(link)
        play(page)
        weights(page, link)


if __name__ == "__main__":
    main()
