import re

import pytest
from playwright.sync_api import expect

from companion.demo.props import FIRST_GAME
from tests.processes import IGLOO, Running
from tests.records import claim

POST = """async ([path, body]) => {
  const { send } = await import("/static/js/server.js");
  return send("POST", path, body);
}"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """The tests share a demo, since it takes a while to calibrate."""
    folder = tmp_path_factory.mktemp("demo")
    with Running([*IGLOO, "demo", "--port", 0], ready="Open", TMPDIR=str(folder)) as running:
        yield re.search(r"http://[\d.:]+", running.printed)[0]
        assert running.stop() == 0
    assert list(folder.iterdir()) == []


@pytest.fixture
def visitor(open_phone, address):
    visitor = open_phone(address, width=1000, height=900)
    yield visitor
    post(visitor, "/api/games?table=1", FIRST_GAME)


@pytest.fixture
def demo(visitor):
    hints(visitor, "1. Listen")
    return visitor


def post(demo, path, body):
    return demo.page.evaluate(POST, [path, body])


def on_bench(demo, name):
    return demo.page.locator("#bench").get_by_role("button", name=name, exact=True)


def hints(demo, text):
    expect(demo.page.locator(".hint")).to_contain_text(text, timeout=300_000)  # it may be calibrating


def test_a_visitor_first_scores_a_round_from_the_drawn_table(visitor):
    phone = visitor.page.frame_locator("iframe")
    expect(visitor.part("The table").locator("img")).to_be_in_viewport(ratio=1)
    visitor.check_layout("demo-first")
    phone.get_by_role("button", name="Take a photo").click()
    expect(visitor.part("The table")).to_contain_text(
        "Check what it read", timeout=120_000
    )  # it is calibrating
    phone.get_by_role("button", name="Yes, all right").click()
    expect(phone.locator(".marker")).to_have_count(7)
    expect(visitor.part("The table")).to_contain_text("Who wins?")
    visitor.check_layout("demo-photo")
    phone.get_by_role("button", name="Who wins?").click()
    expect(phone.get_by_role("heading", name="Who takes what?")).to_be_visible(timeout=60_000)


@pytest.mark.long
def test_a_visitor_plays_a_whole_game_on_the_emulated_station(demo):
    bench, phone = demo.page.locator("#bench"), demo.page.frame_locator("iframe")

    def tap(name):
        on_bench(demo, name).click()

    def stake(colour, count, claims):
        tap(colour)
        expect(bench.locator(".hint")).to_contain_text("shake it in the cradle")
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
    expect(bench.locator(".hint")).to_contain_text("shake it in the cradle")
    tap(f"Igloo {13 if '2' in numbers else 2}")
    tap("Tap its hidden tag")
    expect(phone.locator(".claim")).to_have_count(1)
    tap("Confirm")
    expect(phone.get_by_role("heading", name="Ben wins!")).to_be_visible()

    demo.page.set_viewport_size({"width": 320, "height": 640})
    expect(bench).to_contain_text("every shake and ring here, are simulated")
    demo.check_layout("demo-small", whole=True)
    another = {
        "format": "igloo-record",
        "version": 1,
        "game": "icecool2",
        "players": [{"name": "Ada"}, {"name": "Ben"}],
    }
    post(demo, "/api/games?table=1", another)
    expect(bench).to_contain_text("This game needs no station")
    expect(bench.get_by_role("button")).to_have_count(0)
    demo.page.get_by_role("link", name="Owner's page").click()
    expect(phone.locator("main")).to_contain_text("its devices, shakes and rings are simulated")


def test_a_visitor_leaves_a_thaler_in_and_is_asked_to_take_it_out(demo):
    on_bench(demo, "Numbers").click()
    demo.page.locator("#cards .cards button").first.click()
    hints(demo, "2. Press the colour")
    on_bench(demo, "Red").click()
    hints(demo, "3. Press the empty board")
    on_bench(demo, "Press the empty board").click()
    hints(demo, "3. Pick an igloo")
    count = re.search(r"\d+", demo.page.locator("#cards .cards button").first.get_attribute("aria-label"))[0]
    for name in (f"Igloo {count}", "Thaler in", "Weigh it on the board"):
        on_bench(demo, name).click()
    hints(demo, "asks about the thaler")
    demo.check_layout("demo-thaler", whole=True)
    for name in ("Thaler in", "Weigh it on the board"):
        on_bench(demo, name).click()
    expect(demo.page.frame_locator("iframe").locator("body")).to_contain_text(f"{count} beads!")


def test_a_phone_is_taken_to_the_rounds_result_and_back(demo):
    demo.page.set_viewport_size({"width": 320, "height": 664})
    game = post(demo, "/api/games?table=1", FIRST_GAME)["id"]
    post(demo, f"/api/games/{game}/events", claim(0, [7], 7))
    hints(demo, "press confirm to end the round")
    on_bench(demo, "Confirm").click()
    phone = demo.page.frame_locator("iframe")
    expect(phone.locator(".moves")).to_be_in_viewport(ratio=1)
    expect(phone.get_by_role("button", name="Next round")).to_be_in_viewport(ratio=1)
    demo.page.get_by_role("link", name="Back to the cards").click()
    expect(demo.page.locator("#bench .cards")).to_be_in_viewport(ratio=1)


@pytest.mark.long
def test_an_igloo_serves_one_claim_until_that_is_taken_back(demo):
    phone = demo.page.frame_locator("iframe")
    claims, shake = phone.locator(".claim"), on_bench(demo, "Shake it in the cradle")
    demo.page.locator("#bench .cards button").first.click()
    on_bench(demo, "Red").click()
    hints(demo, "shake it in the cradle")
    for name in ("Numbers", "Igloo 7", "Shake it in the cradle"):
        on_bench(demo, name).click()
    expect(claims).to_have_count(1)
    expect(shake).to_be_enabled()  # for the same claim
    on_bench(demo, "Green").click()
    hints(demo, "3. ")
    expect(shake).to_be_disabled()
    assert post(demo, "/_demo/hands", {"type": "shake", "count": 7}) is None
    demo.shows("That igloo is already on a card.")
    claims.click()
    phone.get_by_role("button", name="Remove").click()
    expect(claims).to_have_count(0)
    expect(shake).to_be_enabled()


@pytest.mark.long
def test_the_owner_is_guided_through_tags_and_the_test(demo):
    phone = demo.page.frame_locator("iframe")

    def choose(name):
        phone.get_by_role("button", name=name, exact=True).click()

    face_up = demo.page.locator("#bench .cards button").evaluate_all("all => all.map(each => each.ariaLabel)")
    in_deck = next(card for count in range(2, 14) if (card := f"Card {count}") not in face_up)
    demo.page.get_by_role("link", name="Owner's page").click()
    choose("Tags")
    for piece in (in_deck, "Igloo 7"):
        hints(demo, "Choose a card, an igloo or a thaler")
        choose(f"{piece}: 1 tag")
        choose("Forget its tags")
        expect(phone.get_by_role("button", name=f"{piece}: 0 tags")).to_be_visible()
        hints(demo, "Find the piece")
        on_bench(demo, piece).click()
        if piece == "Igloo 7":
            on_bench(demo, "Tap its hidden tag").click()
    hints(demo, "Choose a card, an igloo or a thaler")
    choose("Blue: 0 tags")
    on_bench(demo, "Blue").click()
    expect(phone.get_by_role("button", name="Blue: 1 tag")).to_be_visible()
    choose("Test")
    hints(demo, "what the station notices")
    on_bench(demo, "Green").click()
    expect(phone.get_by_role("region", name="Try it")).to_contain_text("green")
