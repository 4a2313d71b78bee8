"""What import-linter cannot hold: the words that a package uses, and the names that are public."""

import re
from pathlib import Path

from companion import rules

ROOT = Path(__file__).parent.parent
SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text()
    for package in ("companion", "firmware")
    for path in (ROOT / package).rglob("*.py")
}


def files_with(pattern, under=""):
    return {name for name, text in SOURCES.items() if name.startswith(under) and re.search(pattern, text)}


def test_a_table_speaks_of_no_one_game():
    words = r"(?i)bead|thaler|cradle|giant|igloo"
    assert files_with(words, "companion/igloo_pop/")
    assert files_with(words, "companion/table/") == set()


def test_only_the_lock_publishes_and_only_the_write_path_adds_to_a_live_log():
    assert files_with(r"\.publish\(") == {"companion/table/channel.py"}
    assert files_with(r"\blog\.append\(") == {"companion/table/live_game.py"}


def test_the_public_names_are_those_of_the_first_release():
    assert files_with("(?m)^__all__") == {
        "companion/__init__.py",
        "companion/rules/__init__.py",
        "firmware/__init__.py",
    }
    public = {name: getattr(rules, name) for name in rules.__all__}
    assert set(public) == {"Illegal", "Malformed", "Refusal", "Standing", "replay"}
