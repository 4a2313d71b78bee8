import json

import pytest
from click.testing import CliRunner

from companion.cli import main
from tests.records import as_record, claim, deal, example, header

TABLE = as_record(header(), deal([7], [7, 8], [2]))


@pytest.fixture
def giant(tmp_path):
    def run(probabilities='{"7": 0.9, "8": 0.1}', *options, record=TABLE, seat="0"):
        path = tmp_path / "game.jsonl"
        if record is not None:
            path.write_bytes(record)
        arguments = ["giant", str(path), "--player", seat, "--probabilities", probabilities, *options]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run


def complaint(result):
    assert (result.exit_code, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("probabilities", "answer"),
    [
        ('{"7": 0.9, "8": 0.1}', '{"card": [7]}'),
        ('{"7": 55, "8": 45, "9": 0}', '{"card": [7, 8]}'),
        ('{"7": 1e308, "8": 1e308}', '{"card": [7, 8]}'),
        ('{"7": 0.001}', '{"card": [7]}'),
        ('{"12": 1}', '{"card": null}'),
    ],
)
def test_it_names_a_card_or_passes(giant, probabilities, answer):
    result = giant(probabilities, "--json")
    assert (result.exit_code, result.stdout) == (0, answer + "\n")


def test_it_passes_once_the_game_is_over(giant):
    assert giant('{"7": 1}', "--json", record=as_record(*example("igloo-pop"))).stdout == '{"card": null}\n'


def test_it_says_which_of_two_identical_cards(giant):
    deck = [[7, 8], [7, 8], *([n] for n in range(2, 9))]
    record = as_record(header(deck=deck), deal([7, 8], [7, 8]), claim(1, [7, 8], 8))
    assert json.loads(giant('{"7": 1}', "--json", record=record).stdout) == {"card": [7, 8], "card_copy": 2}


def test_it_explains_itself(giant):
    assert giant(seat="1").stdout.splitlines() == [
        "Green stakes on 7. No card is expected to gain more.",
        "Beads, given the round's claims: 7 (90%), 8 (10%)",
        "",
        "Card              Right  Expected points",
        "7                   90%            +2.60",
        "7-8                100%            +2.00",
        "2                    0%            -1.00",
    ]


def test_it_explains_a_pass(giant):
    result = giant(record=as_record(header()))
    assert result.stdout == "Red puts the igloo back. The record names no face-up card.\n"


@pytest.mark.parametrize(
    ("probabilities", "words"),
    [
        ("{7: 0.9}", "a JSON object"),
        ("[0.9, 0.1]", "a JSON object"),
        pytest.param("[" * 100_000, "a JSON object", id="nested"),
        ('{"14": 1}', "2 to 13"),
        ('{"seven\\n": 1}', "2 to 13"),
        ('{"7": 0.5, "7": 0.5}', "7 twice"),
        *((f'{{"7": {bad}}}', "0 or more") for bad in ("-0.1", "NaN", "1e999", "true", '"0.9"', "null")),
        ('{"7": 0}', "above 0"),
        ("{}", "above 0"),
    ],
)
def test_bad_probabilities(giant, probabilities, words):
    assert words in complaint(giant(probabilities, "--json"))


@pytest.mark.parametrize("seat", ["2", "-1"])
def test_no_such_seat(giant, seat):
    assert "seats 0 to 1" in complaint(giant(seat=seat))


@pytest.mark.parametrize(
    ("record", "words"),
    [
        (None, "Cannot read"),
        (b"\xff\xfe", "line 1"),
        (as_record(header(), claim(0, [7], 14)), "line 2"),
        (as_record(example("balloon-pop")[0]), "the Giant plays Igloo Pop"),
    ],
    ids=["missing", "not text", "illegal", "another game"],
)
def test_bad_records(giant, record, words):
    assert words in complaint(giant(record=record))
