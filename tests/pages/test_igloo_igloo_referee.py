"""A refereed game of Igloo Igloo, on phones."""

import random
import re

import pytest
from playwright.sync_api import expect

from companion.rules import replay
from companion.rules.igloo_igloo.events import MOVE_TYPES
from companion.rules.record import read_record
from tests.records import undo
from tests.rules.igloo_igloo_tables import SET_UP, header, move, random_move

OPENING = [
    SET_UP,
    *(move("place", ["d1", "e1"][n % 2], player=n % 2) for n in range(10)),
    move("melt", "d3", tile="kept"),
]


def square(phone, name):
    return phone.page.locator(f"[data-square={name}]")


def do(phone, *steps):
    """Taps squares, once they are legal, and buttons by their names."""
    for step in steps:
        if len(step) == 2 and step[0] != "+":
            phone.page.locator(f".legal[data-square={step}]").tap()
        else:
            named = f':is([aria-label="{step}"], :has-text("{step}"))'
            phone.page.locator(f"main button:not(.square){named}").tap()


def test_one_shared_phone_taps_every_kind_of_move_and_reaches_the_end(server, open_phone):
    game = server.start_game(header(["Ada", "Ben"]))
    phone = open_phone(server.join_link)

    def send(*events):
        for event in events:
            assert server.post(f"{game}/events", event).status == 201

    def end_turn(player, once):
        phone.shows(once)
        send(move("end-turn", player=player))

    do(phone, "Referee", *(f"Fish worth {value}" for value in (1, 2, 2, 3)), "Let's go!")
    expect(phone.page.locator(".legal")).to_have_count(24)
    do(phone, "d1", "e1")
    phone.shows("Ben places an Inuk on e1")
    send(
        *(
            move("place", at, player=n % 2)
            for n, at in enumerate(["d1", "e1", "c1", "f1", "a4", "h5", "d8", "e8"])
        )
    )

    phone.shows("Ada, melt a tile.")
    do(phone, "d3")
    do(phone, "3 fish", "Fish worth 1", "Fish worth 1", "Fish worth 2", "d1", "d2", "d3")
    do(phone, "Fish worth 2")
    do(phone, "End the turn", "e3", "Red frame", "e1", "e2")
    end_turn(1, once="Ben walks from e1 to e2")
    do(phone, "c3", "Bear", "d2")
    phone.check_layout("igloo-igloo-act")
    do(phone, "Build an igloo")
    end_turn(0, once="Ada builds an igloo on d2")
    do(phone, "f3", "Pack ice", "Fox worth 3", "e2", "Kayak", "f3")
    end_turn(1, once="Ben paddles from e2 to f3")
    do(phone, "c4", "Drift", "d6", "d5", "e5")
    end_turn(0, once="Ada pushes d6 to d5")
    send(move("melt", "f5", player=1, tile="kept"))
    do(phone, "f3", "with a harpoon")
    phone.shows("Ben harpoons a fox worth 3")
    for seat, at in ((0, "f4"), (1, "e6"), (0, "c6"), (1, "g4"), (0, "b4")):
        send(move("end-turn", player=1 - seat), move("melt", at, player=seat, tile="kept"))

    phone.tap("We share this phone")
    do(phone, "Only Ada may look")
    harpoon = phone.page.get_by_role("group", name="Ada's tile 1").get_by_role("button", name="Harpoon")
    harpoon.tap()
    expect(harpoon).to_have_attribute("aria-pressed", "true")
    phone.tap("Endurance", within="Moves")
    do(phone, "+2")
    expect(phone.page.get_by_role("img", name="5 action points")).to_be_visible()
    expect(harpoon).to_have_count(0)
    end_turn(0, once="Ada plays endurance: +2")

    do(phone, "Animal move", "c3", "c2", "c2", "c1")
    phone.shows("A bear! Ada, will you throw a harpoon?")
    do(phone, "No harpoon")
    phone.shows("Tap a corner for Ada's Inuk.")
    do(phone, "Undo", "Throw a harpoon", "d3", "d4")
    phone.shows("Ben, melt a tile.")
    do(phone, "Thaw", "a4", "a8")
    expect(square(phone, "a8")).to_have_accessible_name("a8, land, Ada: 1 Inuk")

    log, chance = read_record(server.get(f"{game}/record").data), random.Random(7)
    tapped = {event["type"] for event in log.events if event.get("source") == "phone"}
    assert tapped >= MOVE_TYPES.keys() - {"tally"}
    phone.go("about:blank")
    while not log.state.finished:
        view = log.state.view()
        log.play(
            move("end-turn", player=view["actor"]) if view["stage"] == "act" else random_move(view, chance)
        )
        if not log.state.finished:
            send(log.events[-1])
    phone.go(server.join_link)
    phone.tap("End the turn")
    expect(phone.part("Result")).to_be_visible()
    phone.shows_scores(*replay(server.get(f"{game}/record").data).scores)
    assert phone.scores() == list(log.state.standing().scores)


@pytest.mark.long
def test_a_noted_tile_shows_on_its_owners_phone_alone_and_a_count_ends_the_game_early(serve, open_phone):
    server = serve()
    game = server.start_game(header(["Zoé", "Léo"]))
    for event in OPENING:
        server.post(f"{game}/events", event)
    zoe = open_phone(server.join_link, width=320, height=568, color_scheme="dark", locale="fr")
    leo, spectator = open_phone(server.join_link), open_phone(f"{server.url}/tables/1")
    zoe.page.locator(".sitters").get_by_role("button", name="Zoé").tap()
    leo.tap("Léo", within="Seats")

    pages = []
    for kind in ("Harpon", "Dégel"):
        zoe.tap(kind, within="Tuiles en main")
        expect(zoe.button(kind, within="Tuiles en main")).to_have_attribute("aria-pressed", "true")
        expect(zoe.part("Coups possibles").get_by_role("button")).to_have_count(int(kind == "Dégel"))
        # A public move after the note shows when the other pages have caught up.
        server.post(f"{game}/events", move("walk", "d1", "d2"))
        for other in (leo, spectator):
            other.shows("Zoé walks from d1 to d2")
        shown = [other.page.locator("main").inner_html() for other in (leo, spectator)]
        pages.append([re.sub(r'<button [^>]*class="(un|re)do"[^>]*>', "", each) for each in shown])
        server.post(f"{game}/events", undo())
        for other in (leo, spectator):
            other.shows("Zoé melts d3")
    assert pages[0] == pages[1]
    zoe.check_layout("igloo-igloo-hand-320", whole=True)

    do(leo, "Stop here and count", "Catches")
    leo.tap("Add an animal worth 2", within="Léo's catch")
    leo.tap("Who wins?")
    zoe.tap("Oui")
    spectator.shows("Léo wins!")
    zoe.shows_scores(55, 57)
    leo.tap("Undo")
    leo.shows("Paint the ice")
    zoe.shows("Zoé, bouge, chasse ou construis.")
