import doctest
import re
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from companion.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    *sorted((ROOT / "docs").rglob("*.md")),
    *sorted((ROOT / "hardware").glob("*.md")),
]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_command_and_option_is_documented():
    text, context = "".join(page.read_text() for page in PAGES), click.Context(main)
    for name in main.list_commands(context):
        options = [
            option for parameter in main.get_command(context, name).params for option in parameter.opts
        ]
        assert [
            word
            for word in (f"igloo {name}", *options)
            if word.startswith(("igloo", "--")) and word not in text
        ] == []


def test_the_records_page_runs_as_written(tmp_path, monkeypatch):
    page = ROOT / "docs/develop/record.md"
    monkeypatch.chdir(tmp_path)
    Path("game.jsonl").write_text(re.search(r"```jsonl\n(.*?)```", page.read_text(), re.DOTALL)[1])
    assert CliRunner().invoke(main, ["replay", "game.jsonl", "--json"]).stdout in page.read_text()
    assert doctest.testfile(str(page), module_relative=False) == (0, 3)
