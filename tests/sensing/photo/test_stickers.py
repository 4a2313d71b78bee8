import subprocess
import sys

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.rules.igloo_pop.cards import DEFAULT_DECK
from companion.sensing.photo.decoding import decode_photo
from companion.sensing.photo.stickers import card_of, tag_cells
from companion.sensing.photo.tags import FAMILIES, find_tags
from tests.server.app import App

DOTS_A_MM = 6


def rendered(pdf):
    command = ["pdftoppm", "-png", "-r", str(DOTS_A_MM * 25.4), pdf, pdf.with_suffix("")]
    assert subprocess.run(command, check=True, capture_output=True).stderr == b""  # it mends a bad file aloud
    return [decode_photo(page.read_bytes()) for page in sorted(pdf.parent.glob("*.png"))]


def text_of(pdf):
    read = subprocess.run(["pdftotext", "-layout", "-", "-"], input=pdf, check=True, capture_output=True)
    return " ".join(read.stdout.decode().split())


@pytest.fixture(scope="module", params=[("A4", (297, 210)), ("letter", (279.4, 215.9))], ids=["a4", "letter"])
def pages(request, tmp_path_factory):
    paper, millimetres = request.param
    pdf = tmp_path_factory.mktemp("sheet") / "sheet.pdf"
    assert CliRunner().invoke(main, ["stickers", str(pdf), "--paper", paper]).exit_code == 0
    pages = rendered(pdf)
    for page in pages:
        assert [length / DOTS_A_MM for length in page.shape[:2]] == pytest.approx(millimetres, abs=0.3)
    return pages


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("server") / "data") as app:
        yield app


def test_the_sheet_has_all_33_cards_and_12_igloos_at_true_size(pages):
    cards, igloos = map(find_tags, pages)
    assert [(tag.kind, list(card_of(tag.id)[0])) for tag in cards] == [
        ("card", face) for face in DEFAULT_DECK
    ]
    assert [(tag.kind, tag.id) for tag in igloos] == [("igloo", count) for count in range(2, 14)]
    assert [tag.size / DOTS_A_MM for tag in cards + igloos] == pytest.approx([20] * 33 + [18] * 12, abs=0.3)


def test_the_discs_are_alike_with_white_round_the_tag_and_nothing_past_the_rim(pages):
    grey = cv2.cvtColor(pages[-1], cv2.COLOR_RGB2GRAY)
    side = 42 * DOTS_A_MM
    down, across = (np.mgrid[:side, :side] - (side - 1) / 2) / DOTS_A_MM
    radius, square = np.hypot(down, across), np.maximum(abs(down), abs(across))
    for tag in find_tags(pages[-1]):
        disc = cv2.getRectSubPix(grey, (side, side), tuple(tag.centre))
        assert disc[(square > 9.4) & (square < 11.3)].min() > 245
        assert disc[radius > 17.5].min() == 255
        assert disc[(radius > 16.3) & (radius < 16.6)].min() > 200
        for eighth in range(8):
            arc = np.floor(np.arctan2(down, across) / np.pi * 4) % 8 == eighth
            assert disc[arc & (abs(radius - 17) < 0.3)].min() < 220


def test_no_ink_lies_where_a_printer_cannot_reach(pages):
    margin = 10 * DOTS_A_MM
    for page in pages:
        assert (page < 255).sum() == (page[margin:-margin, margin:-margin] < 255).sum()


def test_the_igloos_have_their_numbers_in_print_with_6_and_9_told_apart(app):
    assert text_of(app.client().get("/tables/1/stickers-a4.pdf").data).endswith(
        "2 3 4 5 6. 7 8 9. 10 11 12 13"
    )


def test_the_instructions_are_whole_in_the_phones_language(app):
    french = text_of(app.client().get("/tables/1/stickers-a4.pdf", headers={"Accept-Language": "fr"}).data)
    assert "pour qu’aucun bord ne trahisse un igloo." in french  # noqa: RUF001
    assert "ses reflets cachent le motif." in french
    assert "?" not in french


def test_anyone_gets_an_edited_decks_sheet_with_a_second_page_of_cards(tmp_path):
    deck = [*DEFAULT_DECK, [7], [2, 13], [3, 5, 9], [4, 6]]
    with App(tmp_path / "data") as app:
        app.owner.put("/_owner/tables/1/deck", json={"cards": deck})
        pdf = app.client().get("/tables/1/stickers-a4.pdf").data
        assert app.client().get("/tables/2/stickers-a4.pdf").status_code == 404
    (tmp_path / "sheet.pdf").write_bytes(pdf)
    *cards, igloos = map(find_tags, rendered(tmp_path / "sheet.pdf"))
    assert [len(tags) for tags in (*cards, igloos)] == [36, 1, 12]
    assert sorted(list(card_of(tag.id)[0]) for tags in cards for tag in tags) == sorted(deck)


def test_the_server_loads_no_picture_library_to_print(tmp_path):
    script = """
import pathlib, sys
from companion.runtime import open_runtime
from companion.web.app import create_app

with open_runtime(pathlib.Path(sys.argv[1]), "k" * 20) as runtime:
    assert create_app(runtime, str).test_client().get("/tables/1/stickers-a4.pdf").data.startswith(b"%PDF")
assert not {"cv2", "numpy", "PIL"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "data"], check=True)


def test_every_tag_that_can_be_printed_is_the_one_that_the_reader_knows():
    for kind, family in FAMILIES.items():
        for sticker in range(len(family.bytesList)):
            black = family.generateImageMarker(sticker, family.markerSize + 2) == 0
            assert tag_cells(kind, sticker) == ["".join(map(str, row)) for row in black.astype(int)]
