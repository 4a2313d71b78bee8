import re

import pytest
from playwright.sync_api import expect

from tests.processes import IGLOO, Running

START_GAME = """async (header) => {
  const { send } = await import("/static/js/server.js");
  await send("POST", "/api/games?table=1", header);
}"""


@pytest.fixture
def demo(open_phone, tmp_path):
    with Running([*IGLOO, "demo", "--port", 0], ready="Open", TMPDIR=str(tmp_path)) as running:
        visitor = open_phone(re.search(r"http://[\d.:]+", running.printed)[0], width=1000, height=900)
        expect(visitor.page.locator(".hint")).to_contain_text("1. Listen", timeout=90_000)
        yield visitor
        assert running.stop() == 0
    assert list(tmp_path.iterdir()) == []


def test_a_visitor_plays_a_whole_game_on_the_emulated_station(demo):
    bench, phone = demo.page.locator("#bench"), demo.page.frame_locator("iframe")

    def tap(name):
        bench.get_by_role("button", name=name, exact=True).click()

    def stake(colour, count, claims):
        tap(colour)
        expect(bench.locator(".hint")).to_contain_text("3. Pick an igloo")
        tap(f"Igloo {count}")
        tap("Shake it in the cradle" if claims == 1 else "Tap its hidden tag")
        expect(phone.locator(".claim")).to_have_count(claims)

    tap("Numbers")
    card = bench.locator(".cards button").first
    numbers = [int(number) for number in re.findall(r"\d+", card.get_attribute("aria-label"))]
    wrong = [count for count in range(2, 14) if count not in numbers]
    card.click()
    stake("Green", numbers[0], claims=1)
    expect(bench.get_by_role("button", name="Tap its hidden tag")).to_be_enabled()
    demo.check_layout("demo")
    tap("Tap its hidden tag")
    expect(phone.locator(".claim .igloo")).to_have_text(str(numbers[0]))
    for claims, count in enumerate(wrong[:9], start=2):
        stake("Red", count, claims)
    tap("Confirm")
    expect(phone.locator(".score b")).to_have_text(["1", str(19 + 4 - len(numbers)), "10"])

    # The table is drawn a moment after the phone, and the won card goes only then.
    expect(bench.locator(".hint")).to_contain_text("1. Listen")
    card = bench.locator(".cards button").last
    numbers = re.findall(r"\d+", card.get_attribute("aria-label"))
    card.click()
    tap("Red")
    expect(bench.locator(".hint")).to_contain_text("3. Pick an igloo")
    tap(f"Igloo {13 if '2' in numbers else 2}")
    tap("Tap its hidden tag")
    expect(phone.locator(".claim")).to_have_count(1)
    tap("Confirm")
    expect(phone.get_by_role("heading", name="Ben wins!")).to_be_visible()

    demo.page.set_viewport_size({"width": 320, "height": 640})
    expect(bench).to_contain_text("every shake here are simulated")
    demo.check_layout("demo-small", whole=True)
    another = {
        "format": "igloo-record",
        "version": 1,
        "game": "icecool2",
        "players": [{"name": "Ada"}, {"name": "Ben"}],
    }
    demo.page.evaluate(START_GAME, another)
    expect(bench).to_contain_text("This game needs no station")
    expect(bench.get_by_role("button")).to_have_count(0)
    demo.page.get_by_role("link", name="Owner's page").click()
    expect(phone.locator("main")).to_contain_text("its devices and shakes are simulated")
