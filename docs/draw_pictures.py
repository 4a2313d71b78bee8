"""Redraws docs/pictures by playing "Your first evening" in Chromium, on a throwaway server.

Run `.venv/bin/python docs/draw_pictures.py` once `make test` has installed Chromium.
"""

import io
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

PICTURES = Path(__file__).parent / "pictures"
WIDTH, HEIGHT, GAP = 390, 844, 16


@contextmanager
def join_link() -> Iterator[str]:
    """Runs `igloo serve`, and gives the link that its QR code holds."""
    with tempfile.TemporaryDirectory() as data:
        options = ["--host", "127.0.0.1", "--port", "0", "--data", data]
        command = [sys.executable, "-m", "companion", "serve", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                links = (re.search(r"http://\S+/join/\w+", line) for line in server.stdout or ())
                yield next(link[0] for link in links if link)
            finally:
                server.terminate()


def tap(page: Page, name: str) -> None:
    page.get_by_role("button", name=name).tap()


def claim(page: Page, card: str | None, player: str, beads: int | None) -> None:
    """Taps the card unless it is already chosen, then the thaler, then the number if one is given."""
    entry = page.get_by_role("region", name="Enter a claim")
    if card:
        entry.get_by_role("button", name=f"Card {card}", exact=True).tap()
    entry.get_by_role("button", name=player).tap()
    if beads:
        number = entry.get_by_role("button", name=f"{beads} beads", exact=True)
        number.tap()
        expect(number).to_be_disabled()


def screen(page: Page, showing: str) -> Image.Image:
    """A screenshot, once the passing caption has gone and the guard against double taps has let go."""
    expect(page.locator("body")).to_contain_text(showing, use_inner_text=True)
    expect(page.locator("#caption")).to_be_empty(timeout=20_000)
    page.wait_for_timeout(1000)
    return Image.open(io.BytesIO(page.screenshot(animations="disabled")))


def save(name: str, *screens: Image.Image) -> None:
    """Saves the screens side by side, with a palette to keep the file small."""
    row = Image.new("RGB", (len(screens) * (WIDTH + GAP) - GAP, HEIGHT), "white")
    for place, picture in enumerate(screens):
        row.paste(picture, (place * (WIDTH + GAP), 0))
    row.quantize(256, Image.Quantize.FASTOCTREE).save(PICTURES / f"{name}.png", optimize=True)


def play(page: Page) -> None:
    tap(page, "Add a player")
    for seat, name in enumerate(["Ada", "Ben", "Cleo"], start=1):
        page.get_by_label(f"Name of player {seat}").fill(name)
    setup = screen(page, "Start the game")
    tap(page, "Start the game")
    started = screen(page, "Which card?")
    tap(page, "Invite & more")
    save("start", setup, started, screen(page, "Log and corrections"))
    page.keyboard.press("Escape")

    claim(page, "4-5", "Ada", 5)
    claim(page, None, "Ben", 4)
    claim(page, None, "Cleo", 6)
    claim(page, "12", "Ben", None)
    entering = screen(page, "How many beads?")
    tap(page, "11 beads")
    expect(page.locator(".claim")).to_have_count(4)
    tap(page, "Who wins?")
    save("round", entering, screen(page, "Who takes what?"))

    tap(page, "Undo")
    page.locator(".claim").last.tap()
    fixing = screen(page, "On the cards")
    page.get_by_role("region", name="Claims").get_by_role("button", name="12 beads", exact=True).tap()
    expect(page.locator("body")).to_contain_text("Corrected")
    tap(page, "Who wins?")
    tap(page, "Next round")

    # The game ends when Cleo has lost her last nine thalers.
    for beads in range(2, 11):
        claim(page, "13" if beads == 2 else None, "Cleo", beads)
    claim(page, "11", "Ben", 11)
    tap(page, "Who wins?")
    save("finish", fixing, screen(page, "Ben wins!"))
    tap(page, "Play again")
    expect(page.locator(".score b")).to_have_text(["10", "10", "10"])


def main() -> None:
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    chromium = next(filter(None, map(shutil.which, names)), None)
    with join_link() as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, has_touch=True, is_mobile=True)
        page.goto(link)
        play(page)


if __name__ == "__main__":
    main()
