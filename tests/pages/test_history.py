"""The history, on a small phone."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.processes import Served
from tests.records import as_record, claim, header, lose_all_thalers, resolve

EXAMPLES = Path(__file__).parent.parent / "rules" / "examples"
NAMES = ["Zoë", "李", "🐧", "O'Neil", "<b>"]


def example(name):
    first, *events = map(json.loads, (EXAMPLES / f"game-{name}.jsonl").read_bytes().splitlines())
    return as_record(
        {**first, "players": [{"name": name} for name in NAMES[: len(first["players"])]]}, *events
    )


def as_file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def follow(phone, link):
    with phone.page.expect_navigation():
        phone.page.get_by_role("link", name=link).first.tap()


def test_the_owner_imports_a_game_steps_through_it_and_deletes_it(serve, open_phone):
    server = serve()
    phone = open_phone(f"{server.url}/history#the-owners-key", width=320, height=640)
    phone.shows("Play a game to the end")
    phone.page.wait_for_load_state()
    record = example("igloo-pop-001")
    files = [as_file("game.jsonl", record), as_file("again.jsonl", record), as_file("cut.jsonl", record[:-4])]
    phone.page.get_by_label("Import records").set_input_files(files)
    for text in (
        "1 game",
        "Added to the history",
        "in the history already",
        "Line 40: This is not one whole",
    ):
        phone.shows(text)
    phone.check_layout("history", whole=True)

    follow(phone, "game.jsonl")
    expect(phone.part("Result").locator(".name")).to_have_text(["李", "Zoë", "<b>", "O'Neil", "🐧"])
    phone.page.get_by_text("The scores as a table").tap()
    expect(phone.page.get_by_role("row").last.get_by_role("cell")).to_have_text(
        ["20", "34", "14", "16", "20"]
    )
    phone.check_layout("history-game", whole=True)

    follow(phone, "step by step")
    phone.shows("The game begins.")
    phone.tap("Next step")
    phone.shows("step 1 of 39")
    phone.page.keyboard.press("End")
    phone.shows_scores(20, 34, 14, 16, 20)
    phone.shows("李 wins!")
    phone.page.keyboard.press("ArrowLeft")
    expect(phone.page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Step 38 of 39")
    phone.page.get_by_role("slider").fill("9")
    phone.shows("<b>'s 3 on 3-4")
    phone.check_layout("history-step")

    follow(phone, "Result")
    phone.tap("Delete this game")
    phone.shows("Play a game to the end")


def test_a_misspelt_player_is_merged_and_then_seated_with_a_tap(serve, open_phone):
    server = serve()
    for names in (["Zeo", "Ben"], ["Zoë", "Cleo"], ["Red", "Green"]):
        game = server.start_game(header(names))
        for event in lose_all_thalers(1):
            server.post(f"{game}/events", event)
    phone = open_phone(f"{server.url}/history/players/1#the-owners-key", locale="fr", color_scheme="dark")
    phone.page.get_by_text("Renommer ou fusionner").tap()
    phone.page.wait_for_load_state()
    phone.page.get_by_label("Le bon nom").fill("zoë")
    phone.tap("Changer le nom")
    phone.shows("2 victoires de suite")
    phone.check_layout("history-player", whole=True)

    phone.go(f"{server.url}/tables/1?language=en")
    phone.menu("Home")
    phone.set_up()
    phone.page.get_by_label("Name of player 1").fill("ben")
    for name in ("Ben", "Cleo", "Zoë", "Ben"):
        phone.tap(name)
    expect(phone.page.get_by_label("Name of player 1")).to_have_value("Cleo")
    phone.check_layout("recent-players", whole=True)
    phone.tap("Start the game")
    expect(phone.part("Scores").locator(".name")).to_have_text(["Cleo", "Zoë", "Ben"])


@pytest.mark.long
def test_a_whole_history_is_moved_and_two_namesakes_are_told_apart(serve, open_phone, tmp_path):
    with Served(tmp_path / "old") as old:
        for names in (["Sam", "Bob"], ["Sam", "Ada"], ["Ada", "Bob"]):
            game = old.start_game(header(names))
            for event in lose_all_thalers(1):
                old.post(f"{game}/events", event)
        old.http.request("PUT", f"{old.url}/_history/players/2", json={"name": "Robert"})
        saved = old.get("/_history/records").data
    server = serve()
    phone = open_phone(f"{server.url}/history#the-owners-key", width=360, height=700)
    phone.shows("Play a game to the end")
    phone.page.wait_for_load_state()
    as_on_windows = b"\xef\xbb\xbf" + (saved + example("igloo-pop-001")[:-4]).replace(b"\n", b"\r\n")
    phone.page.get_by_label("Import records").set_input_files(as_file("all.jsonl", as_on_windows))
    for text in ("3 games", "Of 4 games: 3 added", "Line 76: This is not one whole"):
        phone.shows(text)
    phone.check_layout("history-moved", whole=True)

    follow(phone, re.compile("Sam.*Ada"))
    phone.page.get_by_text("Someone else played").tap()
    phone.page.get_by_label("Name of player 1").fill("Sam B.")
    phone.check_layout("history-reassign", whole=True)
    phone.page.get_by_label("Name of player 1").press("Enter")
    expect(phone.part("Result").locator(".name")).to_have_text(["Sam B.", "Ada"])
    follow(phone, "History")
    follow(phone, "Players")
    expect(phone.part("Players").locator(".name")).to_have_text(["Ada", "Robert", "Sam", "Sam B."])
    phone.check_layout("history-players")
    follow(phone, "Robert")
    phone.check_layout("history-former-name")
    phone.tap("Undo the")
    expect(phone.page.get_by_role("heading", level=1)).to_have_text("Bob")

    phone.go(f"{server.url}/tables/1")
    phone.set_up()
    phone.page.get_by_label("Name of player 1").fill("sam")
    phone.shows("has played here before")
    phone.check_layout("which-sam")
    phone.tap("I am Sam B.")
    expect(phone.page.get_by_label("Name of player 1")).to_have_value("Sam B.")


def test_a_file_of_several_games_in_utf_16_is_imported_and_one_in_latin_1_is_refused(serve, open_phone):
    phone = open_phone(f"{serve().url}/history#the-owners-key")
    phone.shows("Play a game to the end")
    phone.page.wait_for_load_state()
    games = [
        as_record(header(names), *lose_all_thalers(1)).decode() for names in (["Zoë", "Ben"], ["Léa", "Di"])
    ]
    files = [
        as_file("all.jsonl", "".join(games).encode("utf-16")),
        as_file("old", games[0].encode("latin-1")),
    ]
    phone.page.get_by_label("Import records").set_input_files(files)
    expect(phone.part("Games played").locator(".name")).to_have_text(["Léa", "Di", "Zoë", "Ben"])
    phone.shows("Of 2 games: 2 added")
    phone.shows("Line 1: This is not UTF-8")


def test_a_final_score_is_stored_as_typed_or_refused(serve, open_phone):
    server = serve()
    game = server.start_game({**header(["Ida", "Jo"]), "scores_only": True})
    phone = open_phone(server.join_link, width=320, height=640)
    phone.page.get_by_label("Score of Jo").fill("9")
    field = phone.page.get_by_label("Score of Ida")
    for typed in ("12.5", "12,5", "-5", "1e2", "12345"):
        field.clear()
        field.press_sequentially(typed)
        expect(field).to_have_value(typed)
        phone.shows("A score is a whole number from 0 to 9999.")
        expect(phone.button("Save the scores")).to_be_disabled()
    phone.check_layout("final-score-refused")
    field.fill(" 12 ")
    phone.tap("Save the scores")
    phone.shows("Ida wins!")
    assert server.get(game).json()["scores"] == [12, 9]


# Whatever follows a name on its line, but is drawn to the left of the character before it.
OUT_OF_ORDER = """() => {
  const isRightToLeft = (letter) => /[\\u0590-\\u06ff]/.test(letter);
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const [wrong, range] = [[], new Range()];
  let [last, names] = [null, 0];
  while (texts.nextNode()) {
    const node = texts.currentNode;
    for (const { 0: letter, index } of node.data.matchAll(/[^\\s\\p{Cf}]/gu)) {
      range.setStart(node, index);
      range.setEnd(node, index + letter.length);
      const box = range.getBoundingClientRect();
      if (!box.width || node.parentElement.closest(".unseen, svg")) continue;
      const isBeside = last && Math.abs(box.top - last.box.top) < 4 && last.box.left - box.right < 100;
      const isInName = isRightToLeft(letter) && last && isRightToLeft(last.letter);
      if (isBeside && box.right <= last.box.left + 1 && !isInName) wrong.push(node.parentElement.textContent);
      names += isInName;
      last = { letter, box };
    }
  }
  return names ? wrong : ["no name is shown"];
}"""


def test_a_line_keeps_its_order_beside_a_right_to_left_name(serve, open_phone):
    server, names = serve(), ["דנה", "عبد الله", "\u202eBen"]
    game = server.start_game(header(names))
    phone = open_phone(server.join_link)
    for event in (claim(0, [7], 7), claim(1, [4, 5], 5), claim(2, [4, 5], 9), resolve()):
        server.post(f"{game}/events", event)
    phone.shows("+3")
    phone.check_layout("right-to-left")
    assert phone.page.evaluate(OUT_OF_ORDER) == []
    assert [player["name"] for player in server.get(game).json()["players"]] == names

    game = server.start_game(header(names))
    for event in lose_all_thalers(2):
        server.post(f"{game}/events", event)
    phone.go(f"{server.url}/history/of/igloo-pop#the-owners-key")
    phone.shows("Records to beat")
    phone.check_layout("right-to-left-ladder", whole=True)
    assert phone.page.evaluate(OUT_OF_ORDER) == []
    for path, field in (
        (game.replace("/api", "/history"), "Name of player 1"),
        ("/history/players/1", "name"),
    ):
        phone.go(server.url + path)
        assert phone.page.evaluate(OUT_OF_ORDER) == []
        expect(phone.page.get_by_label(field).last).to_have_value(names[0])
