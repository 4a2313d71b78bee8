import doctest
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from companion.cli import main
from tests.systemd.shell import SYSTEMD, run

ROOT = Path(__file__).resolve().parent.parent
PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted((ROOT / "docs").rglob("*.md")),
    *sorted((ROOT / "hardware").glob("*.md")),
]
OPTION = r"(?<![\w-])--[a-z][\w-]*"
COMMANDS = {name: main.get_command(None, name) for name in main.list_commands(None)}


def name_of(page):
    return str(page.relative_to(ROOT))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def code(page):
    """Each line of the page's shell examples without its comment, and each span in backticks."""
    block = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
    shell = "".join(text for kind, text in block.findall(page.read_text()) if kind in ("sh", "console"))
    spans = re.findall(r"`([^`]+)`", block.sub("", page.read_text()))
    return [line.partition(" #")[0] for line in shell.splitlines()] + spans


def uses(page):
    """Each `igloo` command that the page shows, with the options written after it."""
    found = (re.search(r"(?:^|\s|bin/)igloo\s+([a-z]+)(.*)", text, re.DOTALL) for text in code(page))
    return [(use[1], set(re.findall(OPTION, use[2])) - {"--help"}) for use in found if use]


def options_of(command):
    names = (
        name for parameter in COMMANDS[command].params for name in parameter.opts + parameter.secondary_opts
    )
    return {name for name in names if name.startswith("--")}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_page_and_picture_is_reached_from_the_readme():
    reached, to_read = set(), [ROOT / "README.md"]
    while to_read:
        page = to_read.pop()
        if page in PAGES and page not in reached:
            to_read += [target for target, _ in links(page)]
        reached.add(page)
    assert {*PAGES, *(ROOT / "docs/pictures").iterdir()} - reached == set()


@pytest.mark.parametrize("group", ["play", "build", "develop"])
def test_a_groups_starting_page_links_all_its_pages(group):
    start = ROOT / "docs" / group / "README.md"
    assert set(start.parent.glob("*.md")) - {target for target, _ in links(start)} == {start}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_is_shown_with_all_its_options_and_no_others(command):
    shown = [options for page in PAGES for name, options in uses(page) if name == command]
    assert shown
    assert set().union(*shown) == options_of(command)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_page_names_no_command_or_option_that_does_not_exist(page):
    commands = {name for name, _ in uses(page)}
    assert commands <= set(COMMANDS)
    # An option that stands alone belongs to a command on its page, to the installer or to the tests.
    known = {"--help", "--version"}.union(*map(options_of, commands))
    known |= set(re.findall(OPTION, run(SYSTEMD / "install.sh", "--help").stdout))
    known |= set(re.findall(OPTION, (ROOT / "tests/conftest.py").read_text()))
    alone = {option for text in code(page) if text.startswith("--") for option in re.findall(OPTION, text)}
    assert alone - known == set()


def test_the_records_page_runs_as_written(tmp_path, monkeypatch):
    page = ROOT / "docs/develop/record.md"
    monkeypatch.chdir(tmp_path)
    Path("game.jsonl").write_text(re.search(r"```jsonl\n(.*?)```", page.read_text(), re.DOTALL)[1])
    assert CliRunner().invoke(main, ["replay", "game.jsonl", "--json"]).stdout in page.read_text()
    assert doctest.testfile(str(page), module_relative=False) == (0, 3)
