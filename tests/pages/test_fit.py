"""Full tables with long French names, on the smallest phone and on the TV."""

import pytest
from playwright.sync_api import expect

from companion.rules.registry import GAMES
from tests.records import claim, example, header, lose_all_thalers, resolve
from tests.rules import icecool2_records, igloo_igloo_tables

NAMES = [
    f"Marie-Charlotte {end}"
    for end in ("Dupont", "Dupuis", "Durand", "Duval", "Dumas", "Dubois", "Dufour", "Duroy")
]
SMALL = {"width": 320, "height": 664, "locale": "fr"}
TV_SIZES = [{"width": 1280, "height": 720}, {"width": 1920, "height": 1080}]
TWELVE_CLAIMS = [claim(igloo % 6, [min(igloo, 10)], igloo) for igloo in range(2, 14)]

IS_COVERED = """(element) => {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  const edges = [[x, top + 2], [x, bottom - 2], [left + 2, y], [right - 2, y]];
  return edges.some((point) => !element.contains(document.elementFromPoint(...point)));
}"""
CUT_OFF = """(all) => all
  .filter((each) => each.scrollHeight > each.clientHeight + 1 || each.scrollWidth > each.clientWidth + 1)
  .map((each) => each.id || each.textContent)"""


def play(server, game, *events):
    for event in events:
        assert server.post(f"{game}/events", event).status == 201


def full_table(game):
    """A whole game for as many players as it takes, as its header and then its events."""
    if game == "igloo-pop":
        return [header(NAMES[:6]), *lose_all_thalers(0)]
    first, *events = max((example(game, n) for n in range(10)), key=lambda lines: len(lines[0]["players"]))
    return [{**first, "players": [{"name": name} for name in NAMES[: len(first["players"])]]}, *events]


def covered(screen, selector):
    """Those that are partly off the screen, or under something else."""
    expect(screen.page.locator(selector).first).to_be_visible()
    every = f"(all) => all.filter({IS_COVERED}).map((each) => each.outerHTML)"
    return screen.page.locator(selector).evaluate_all(every)


def test_the_menu_opens_on_its_qr_code_even_with_no_link(serve, open_phone):
    server = serve()
    server.start_game(header(NAMES[:6]))
    phone = open_phone(server.join_link, **SMALL)
    phone.shows_scores(*[10] * 6)
    for _ in range(2):
        phone.tap("Inviter")
        assert covered(phone, "#menu :is(.qr, .code, .go)") == []
        phone.page.get_by_role("link", name="English").scroll_into_view_if_needed()
        phone.tap("Retour à la partie")
    server.stop()
    expect(phone.page.locator("#link-down")).to_be_visible()
    assert covered(phone, "#open-menu, .score") == []
    assert phone.page.locator("#link-down").evaluate_all(CUT_OFF) == []


def test_the_caption_of_six_winners_stays_above_the_scores(server, open_phone):
    game = server.start_game(header(NAMES[:6]))
    play(server, game, *TWELVE_CLAIMS)
    phone = open_phone(server.join_link, **SMALL)
    phone.shows_claims(12)
    phone.page.clock.install()
    phone.page.clock.pause_at("2100-01-01")  # or the caption might go before it is measured
    play(server, game, resolve())
    expect(phone.page.locator("#caption")).to_contain_text(NAMES[5])
    caption, scores = (phone.page.locator(part).bounding_box() for part in ("#caption", ".scores"))
    assert caption["y"] + caption["height"] <= scores["y"]


def test_the_final_count_shows_the_board_and_its_tools_together(server, open_phone):
    server.start_game(igloo_igloo_tables.header(NAMES[:4]))
    phone = open_phone(server.join_link, **SMALL)
    phone.tap("Décompte final")
    for step, tools in (("Glace", ".tools"), ("Tribus", ".palette")):
        phone.tap(step)
        for width in (320, 390):
            phone.page.set_viewport_size({"width": width, "height": 664})
            assert covered(phone, f".square, {tools} button") == []


def test_a_short_phone_tells_like_names_apart_and_shows_the_tile_that_it_asks_about(table):
    places = [igloo_igloo_tables.move("place", "d1", player=n % 4) for n in range(12)]
    names = ["Maximilienne", "Maximilien", *NAMES[:2]]
    table.start(igloo_igloo_tables.header(names), igloo_igloo_tables.SET_UP, *places)
    phone = table.phone(**SMALL | {"height": 568})
    kept = phone.page.locator(".score .parts > :nth-child(2)")
    assert kept.evaluate_all("all => all.map((each) => each.dataset.letters)") == ["nne", "ien", "ont", "uis"]
    assert covered(phone, ".score .parts > :nth-child(2)") == []
    phone.page.locator("[data-square=d3]").tap()
    assert covered(phone, ".square.selected, .asking button") == []


@pytest.mark.long
def test_a_round_of_icecool2_is_no_wider_than_the_phone(server, open_phone):
    game = server.start_game(icecool2_records.header(NAMES))
    play(server, game, icecool2_records.catch(2, by=0))
    phone = open_phone(server.join_link, **SMALL)
    expect(phone.page.locator(".catcher")).to_have_count(2)
    phone.check_layout("icecool2-full")


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.long
def test_a_phone_that_was_scrolled_down_shows_the_winner(server, open_phone, game):
    first, *events, last = full_table(game)
    path = server.start_game(first)
    play(server, path, *events)
    phone = open_phone(server.join_link, **SMALL)
    expect(phone.page.locator(".score").first).to_be_visible()
    phone.page.evaluate("document.body.style.minHeight = '2000px'; scrollTo(0, 2000)")
    play(server, path, last)
    assert covered(phone, ".winner h1") == []


@pytest.mark.long
def test_the_tv_shows_every_explanation_and_every_name_whole(serve, open_phone):
    server = serve()
    tv = open_phone("about:blank", **TV_SIZES[0], locale="fr")
    for shown, (first, *events) in [
        (".claim >> nth=11", [header(NAMES[:6]), *TWELVE_CLAIMS]),
        (".moves .card >> nth=8", [header(NAMES[:6]), *TWELVE_CLAIMS, resolve()]),
        *((".winner", full_table(game)) for game in GAMES),
    ]:
        tv.go("about:blank")  # drawing every move would be slow
        play(server, server.start_game(first), *events)
        tv.go(f"{server.url}/tables/1/tv")
        expect(tv.page.locator(shown)).to_be_attached()
        for size in TV_SIZES:
            tv.page.set_viewport_size(size)
            tv.page.evaluate("new Promise(requestAnimationFrame)")  # resizing is told before a frame
            assert tv.page.locator("html, main > *, .name").evaluate_all(CUT_OFF) == [], first["game"]


def test_the_tv_stays_the_tv_after_a_wrong_code(serve, open_phone):
    server = serve()
    tv = open_phone(f"{server.url}/tables/1/tv", **TV_SIZES[0])
    tv.page.get_by_role("textbox").fill("WRONG")
    tv.tap("Show the join code")
    tv.shows("No table has that code.")
    expect(tv.page.get_by_role("link", name="Table 1")).to_have_attribute("href", "/tables/1/tv")
    tv.page.get_by_role("textbox").fill(server.code)
    tv.tap("Join the table")
    expect(tv.page.locator("#invitation")).to_contain_text("Scan to join Table 1")
