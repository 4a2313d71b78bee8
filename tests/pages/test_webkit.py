"""The main journey, and each game's page, in a second engine."""

import pytest

from companion.rules.registry import GAMES
from tests.pages.test_igloo_igloo_referee import OPENING
from tests.pages.test_look import SCORES, photo
from tests.records import claim, example, resolve
from tests.rules.igloo_igloo_tables import header as refereed
from tests.webkit import webkit_phone

pytestmark = pytest.mark.long


@pytest.fixture
def phone(request):
    with webkit_phone(request.config.getoption("--screenshots")) as phone:
        yield phone


def test_from_the_join_link_through_a_photo_and_taps_to_a_winner(serve, phone, tmp_path):
    server = serve()
    phone.go(server.join_link)
    phone.shows("Train your ears")
    phone.check_layout("first")
    phone.tap("", among=".door")
    phone.tap("+ Add a player")
    for seat, name in enumerate(["Ada", "Ben", "Cleo"], 1):
        phone.type(f"Name of player {seat}", name)
    phone.check_layout("setup")
    phone.tap("Start the game")
    phone.shows_scores(10, 10, 10)

    (tmp_path / "table.jpg").write_bytes(photo())
    phone.run("document.querySelector('[type=file]').click = () => {}")  # or it opens a file chooser
    phone.tap("Take a photo")
    phone.type("", str(tmp_path / "table.jpg"), among="[type=file]")
    phone.tap("Igloo 7:")
    phone.check_layout("photo")
    phone.tap("Who wins?")
    phone.shows_scores(*SCORES)
    phone.check_layout("round")

    phone.tap("Next round")
    phone.tap("Invite & more")
    phone.shows("Scan to join")
    phone.check_layout("menu")
    phone.tap("Back to the game")
    for name in ("Card 13", "Ada", "13 beads"):
        phone.tap(name, among="[aria-label='Enter a claim'] button")
    phone.check_layout("entry")
    phone.tap("Who wins?")
    phone.shows("Round 2: Ada wins")
    game = server.look()["game"]["id"]
    for event in (*(claim(1, [2], igloo) for igloo in range(3, 12)), resolve()):  # Ben's last nine thalers
        assert server.post(f"/api/games/{game}/events", event).status == 201
    phone.shows("Ada wins!")
    phone.check_layout("winner")
    phone.go(f"{server.url}/tables/1/tv", 1280, 760)
    phone.shows("Records to beat")
    phone.check_layout("tv")


def test_each_game_half_way_through(serve, phone):
    server = serve()
    records = {name: (whole := example(name, 2))[: len(whole) // 2] for name in GAMES}
    records["igloo-igloo"] = [refereed(["Ada", "Ben"]), *OPENING]  # its examples have only a final count
    for name, (first, *events) in records.items():
        game = server.start_game(first)
        for event in events:
            assert server.post(f"{game}/events", event).status == 201
        phone.go(server.join_link)
        phone.shows(first["players"][0]["name"])
        phone.check_layout(name)
