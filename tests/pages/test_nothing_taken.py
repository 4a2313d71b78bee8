"""No round or game ends without what was entered, and nothing is taken from anyone in silence."""

from playwright.sync_api import expect

from tests.records import claim, deal, header, lose_all_thalers, undo
from tests.rules import igloo_igloo_tables as igloos
from tests.rules.igloo_igloo_tables import SET_UP, move, tally, tribe

NAMES = ["Ann", "Ben"]
OPENING = [SET_UP, *(move("place", ["d1", "e1"][n % 2], player=n % 2) for n in range(10))]


def test_a_childs_stake_against_the_giant_must_be_counted_or_taken_back(serve, calibrated_data, open_phone):
    server = serve()
    game = server.start_game(header(["Ann", "Ice Giant"], giant={"seat": 1, "level": 1}))
    server.post(f"{game}/events", deal(*([number] for number in range(2, 11))))
    phone = open_phone(server.join_link)
    for name in ("Card 7", "Ann"):
        phone.tap(name, within="Tell the Giant of a stake")
    expect(phone.part("Stakes")).to_be_visible()
    server.post(f"{game}/events", claim(1, [2], 2))
    phone.tap("Who wins?")
    phone.shows("Ann's igloo on the 7 card has no count yet.")
    phone.tap("7 beads", within="Still to count")
    phone.tap("Who wins?")
    phone.shows_scores(13, 13)


def test_a_final_count_takes_in_the_moves_made_since_on_another_phone(table):
    table.start(igloos.header(NAMES), *OPENING, move("melt", "d3", tile="fish", animals=[2, 1]))
    phone = table.phone()
    for name in ("Stop here and count", "Catches"):
        phone.tap(name)
    phone.tap("Add an animal worth 1", within="Ben's catch")
    table.play(move("walk", "d1", "d2"), move("hunt", "d3", value=2))
    phone.shows("The count now has the moves that were made meanwhile.")
    phone.tap("Who wins?")
    expect(phone.part("Result")).to_be_visible()
    assert [each["catch"] for each in table.view()["state"]["tribes"]] == [[2], [1]]


def test_another_phones_count_or_refereed_game_leaves_this_phones_draft(table):
    table.start(igloos.header(NAMES))
    phone = table.phone()
    for name in ("Final count", "Tribes", "b2", "Catches"):
        phone.tap(name)
    phone.tap("Add an animal worth 2", within="Ann's catch")
    table.play(tally("", tribe(), tribe(catch=[4])))
    phone.shows("Ben wins!")
    table.play(undo())
    phone.shows_scores(3, 0)
    phone.tap("Ice")
    for events, way_out in [(OPENING[:2], "Back to the game"), ([undo(), undo()], "Cancel the count")]:
        table.play(*events)
        phone.shows(way_out)
        expect(phone.page.locator("[data-ground=ice]")).to_have_count(1)
        phone.shows_scores(3, 0)


def test_play_again_uses_the_deck_that_was_edited_meanwhile(serve, open_phone):
    server = serve()
    game = server.start_game(header(NAMES))
    for event in lose_all_thalers(0):
        server.post(f"{game}/events", event)
    deck = [[number] for number in range(2, 12)]
    server.http.request("PUT", f"{server.url}/_owner/tables/1/deck", json={"cards": deck})
    phone = open_phone(server.join_link)
    phone.tap("Play again")
    expect(phone.page.locator(".cards button")).to_have_count(len(deck))


def test_a_seat_moves_only_on_purpose_and_its_phone_is_told(table):
    table.start(header(NAMES, aids=[{"seat": 0, "hint": "range"}]))
    ann, ben = table.phone(0), table.phone()
    ben.tap("Ann", within="Scores")
    ben.shows("Ann plays on another phone.")
    expect(ann.button("Ann", within="Scores")).to_have_attribute("aria-pressed", "true")
    ben.menu("Seats and names")
    ben.tap("Ann on another phone")
    ann.shows("Ann now plays on another phone.")


def test_a_rival_cannot_end_the_game_and_read_kept_tiles_without_consent(table):
    table.start(igloos.header(NAMES), *OPENING, move("melt", "d3", tile="kept"))
    ann, ben = table.phone(0), table.phone(1)
    table.play(move("name-tile", tile="thaw"))
    for name in ("Stop here and count", "Catches", "Who wins?"):
        ben.tap(name)
    ann.shows("Ben says that the game is over. Show everyone the secrets of Ann?")
    ann.tap("Not yet", within="A request")
    ben.shows("Ann said no.")
    assert not table.view()["finished"]
    ben.tap("OK")
    ben.tap("Who wins?")
    ann.tap("Yes, show them")
    expect(ben.part("Result")).to_be_visible()
