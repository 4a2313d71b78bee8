import subprocess

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.rules.igloo_pop.cards import DEFAULT_DECK
from companion.stickers.ids import card_of
from companion.stickers.photos import decode_photo
from companion.stickers.reader import find_stickers
from tests.server.app import App

DOTS_A_MM = 5


def rendered(pdf):
    subprocess.run(["pdftoppm", "-png", "-r", str(DOTS_A_MM * 25.4), pdf, pdf.with_suffix("")], check=True)
    return [decode_photo(page.read_bytes()) for page in sorted(pdf.parent.glob("*.png"))]


@pytest.mark.parametrize(("paper", "millimetres"), [("A4", (297, 210)), ("letter", (279.4, 215.9))])
def test_the_sheet_has_all_33_cards_at_true_size(tmp_path, paper, millimetres):
    assert (
        CliRunner().invoke(main, ["stickers", str(tmp_path / "sheet.pdf"), "--paper", paper]).exit_code == 0
    )
    (page,) = rendered(tmp_path / "sheet.pdf")
    stickers = find_stickers(page)
    assert [length / DOTS_A_MM for length in page.shape[:2]] == pytest.approx(millimetres, abs=0.3)
    assert [list(card_of(seen.sticker)[0]) for seen in stickers] == DEFAULT_DECK
    assert [seen.size * millimetres[0] for seen in stickers] == pytest.approx([20] * 33, abs=0.4)


def test_the_owners_sheet_follows_an_edited_deck_onto_a_second_page(tmp_path):
    deck = [*DEFAULT_DECK, [7], [2, 13], [3, 5, 9], [4, 6]]
    with App(tmp_path / "data") as app:
        app.owner.put("/_owner/tables/1/deck", json={"cards": deck})
        (tmp_path / "sheet.pdf").write_bytes(app.owner.get("/_owner/tables/1/stickers-a4.pdf").data)
    pages = [
        [card_of(seen.sticker) for seen in find_stickers(page)] for page in rendered(tmp_path / "sheet.pdf")
    ]
    assert [len(cards) for cards in pages] == [36, 1]
    assert sorted(list(numbers) for cards in pages for numbers, _ in cards) == sorted(deck)
