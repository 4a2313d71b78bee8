"""A round's result: the show, and the list of moves that follows it."""

import pytest
from playwright.sync_api import expect

from tests.pages.test_fit import CUT_OFF, NAMES, TWELVE_CLAIMS, covered
from tests.phones import MOVING
from tests.records import claim, deal, header, lose_all_thalers, redo, resolve, undo

PLAYERS = header(["Ada", "Ben", "Cleo"])
ROUND = [claim(0, [4, 5], 5), claim(1, [4, 5], 4), claim(2, [4, 5], 6), claim(1, [12], 11)]
FULL_ROUNDS = {
    "nine cards won": TWELVE_CLAIMS,
    "one player takes all": [claim(max(0, igloo - 10), [min(igloo, 10)], igloo) for igloo in range(2, 14)],
    "all on one card": [claim(igloo % 6, [5, 6, 7], igloo) for igloo in range(2, 14)],
    "nearly all in the box": [
        claim(igloo % 6, [2] if igloo in (2, 13) else [13], igloo) for igloo in range(2, 14)
    ],
    "the game ends": [*lose_all_thalers(0)[:-1], claim(1, [12], 12), claim(2, [11], 13)],
}
TV = {"width": 1280, "height": 720}

# Where the middle of each piece is, once the animations have played for so many cards.
SEEK = """(show, [cards, selector]) => {
  if (!show.held) {
    // Animations ignore the stopped clock, and those that have ended are gone. Hiding starts them all again.
    show.style.display = "none";
    show.getBoundingClientRect();
    show.style.display = "";
    show.held = show.getAnimations({ subtree: true });
  }
  for (const animation of show.held) {
    animation.pause();
    animation.currentTime = cards * parseInt(show.style.getPropertyValue("--card"));
  }
  return [...show.querySelectorAll(selector)].map((piece) => {
    const { left, right } = piece.getBoundingClientRect();
    const seen = piece.checkVisibility({ opacityProperty: true });
    const across = (left + right) / 2 / innerWidth;
    return { seen, place: Math.floor(across * show.style.getPropertyValue("--places")) };
  });
}"""


def with_a_stopped_clock(screen):
    """The show then lasts until the test moves the clock."""
    screen.page.clock.install()
    screen.page.clock.pause_at("2100-01-01")
    return screen


def watching(table, open_phone, **screen):
    tv = open_phone(f"{table.server.url}/tables/1/tv", **TV, **MOVING | screen)
    expect(tv.page.locator(".claim").first).to_be_visible()
    return tv


def tap_during_the_show(phone, name):
    expect(phone.page.locator(".show")).to_be_visible()
    phone.page.clock.run_for(2000)  # a button that has just appeared takes no tap
    phone.tap(name)


def pieces(screen, selector, cards, fact):
    return [piece[fact] for piece in screen.page.locator(".show").evaluate(SEEK, [cards, selector])]


def test_the_cards_come_one_by_one_and_each_piece_goes_to_its_taker(table, open_phone):
    table.start(PLAYERS, *ROUND)
    phone, tv = map(with_a_stopped_clock, (table.phone(**MOVING), watching(table, open_phone)))
    table.play(resolve())
    for screen in (phone, tv):
        expect(screen.page.locator(".cheer")).to_have_text(["Ada", "Nobody!"])
        expect(screen.page.locator(".guess.right")).to_have_text(["5", "4"])
        expect(screen.page.locator(".guess.wrong")).to_have_text(["6", "11"])
        expect(screen.page.locator(".taker b")).to_have_text(["10", "10", "10"])
        assert pieces(screen, ".prize", 0.3, "seen") == [True, False]
        assert pieces(screen, ".cheer", 0.3, "seen") == [False, False]
        assert pieces(screen, ".cheer", 0.9, "seen") == [True, False]
        assert pieces(screen, ".cheer", 1.9, "seen") == [False, True]
        assert pieces(screen, ".prize:not(.stays)", 3, "place") == [0]
        assert pieces(screen, ".staked-thaler", 3, "place") == [0, 0, 1, 3]  # the last place is the box
    expect(tv.page.locator("#headline")).to_be_empty()

    for screen in (phone, tv):
        screen.page.clock.run_for(3000)
        expect(screen.page.locator(".taker b")).to_have_text(["13", "10", "9"])
        screen.page.clock.run_for(3000)
        expect(screen.part("Round 1 explained")).to_be_visible()
    expect(tv.page.locator("#headline")).to_have_text("Round 1: Ada wins 1 card.")


def test_a_tap_skips_the_show_and_old_news_gets_none(table):
    table.start(PLAYERS, *ROUND)
    phone = with_a_stopped_clock(table.phone(**MOVING))
    table.play(resolve())
    tap_during_the_show(phone, "Tap to skip")
    phone.shows("Who takes what?")
    table.play(undo())
    phone.shows_claims(4)
    table.play(redo())
    phone.shows("Who takes what?")
    phone.page.reload()
    phone.shows("Who takes what?")


def test_an_undo_stops_the_show(table):
    table.start(PLAYERS, *ROUND)
    phone = with_a_stopped_clock(table.phone(**MOVING))
    table.play(resolve())
    tap_during_the_show(phone, "Undo the result")
    phone.shows_claims(4)
    expect(phone.page.locator(".show")).to_have_count(0)


def test_with_reduced_motion_the_list_comes_at_once_and_stays_until_the_next_round(table):
    table.start(PLAYERS, *ROUND)
    phone = with_a_stopped_clock(table.phone())
    table.play(resolve())
    phone.shows_takings("Ada", cards=["4-5"], thalers=["red", "violet"], left=10)
    phone.shows_takings("Ben", thalers=["green"], left=9)
    phone.shows_takings("Cleo", left=9)
    phone.shows_takings("Back in the box", thalers=["green"])
    assert phone.part("Round 1 explained").evaluate("list => list.getAnimations({ subtree: true })") == []

    table.play(deal([12], [2]))
    phone.page.clock.run_for(60_000)
    phone.shows("Draw 1 card")
    phone.tap("Next round")
    expect(phone.part("Round 1 explained")).to_have_count(0)


@pytest.mark.parametrize(("deck", "advice"), [(12, "Draw 2 cards"), (10, "Draw 1 card"), (9, None)])
def test_no_more_cards_are_drawn_than_the_pile_has(table, deck, advice):
    cards = [[number] for number in range(2, 2 + deck)]
    table.start(header(deck=cards), claim(0, [2], 2), claim(1, [3], 3), resolve())
    phone = table.phone()
    phone.shows("Who takes what?")
    expect(phone.page.locator(".draw .who")).to_have_text([advice] if advice else [])


@pytest.mark.long
def test_six_players_and_twelve_claims_fit_every_screen(table, open_phone):
    french = {"locale": "fr", "reduced_motion": "reduce"}
    table.start(header(NAMES[:6]), ROUND[0])
    phone, tv = table.phone(width=320, height=664, **french), watching(table, open_phone, **french)
    for name, claims in FULL_ROUNDS.items():
        for screen in (phone, tv):
            screen.go("about:blank")  # drawing every claim would be slow
        table.start(header(NAMES[:6]), *claims, resolve())
        tv.go(f"{table.server.url}/tables/1/tv")
        assert covered(tv, ".move, .chores > *") == [], name
        assert tv.page.locator("html, main > *, .name").evaluate_all(CUT_OFF) == [], name
        phone.go(table.server.join_link)
        for width in (390, 320):
            phone.page.set_viewport_size({"width": width, "height": 664})
            phone.page.evaluate("new Promise(requestAnimationFrame)")  # resizing is told before a frame
            assert covered(phone, ".move, .chores > *") == [], (name, width)
        phone.check_layout(f"moves-{name.replace(' ', '-')}")


def test_twelve_igloos_on_one_card_fit_the_stage(table, open_phone):
    table.start(header(NAMES[:6]), *FULL_ROUNDS["all on one card"])
    screens = table.phone(width=320, height=664, locale="fr", **MOVING), watching(table, open_phone)
    for screen in screens:
        with_a_stopped_clock(screen)
    table.play(resolve())
    for screen in screens:
        assert pieces(screen, ".guess .igloo", 0.99, "seen") == [True] * 12
        for piece in screen.page.locator(".guess .igloo, .cheer, .prize .card, .taker").all():
            expect(piece).to_be_in_viewport(ratio=0.99)
