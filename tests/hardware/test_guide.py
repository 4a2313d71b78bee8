import re

from tests.hardware.shapes import HARDWARE

PAGES = {page.name: page.read_text("utf-8") for page in HARDWARE.glob("*.md")}


def test_the_guide_links_every_page_and_picture_of_the_folder_and_no_missing_one():
    links = {link for page in PAGES.values() for link in re.findall(r"\]\((?!\.\./|https:)([^)#]+)", page)}
    pictures = {f"pictures/{picture.name}" for picture in (HARDWARE / "pictures").iterdir()}
    assert links - {"README.md"} == pictures | set(PAGES) - {"README.md"}


def test_every_setting_is_documented_with_its_default():
    settings = {}
    for model in ("springboard", "cradle", "sensor_igloo", "electronics"):
        source = (HARDWARE / "models" / f"{model}.scad").read_text("utf-8")
        settings |= {
            name: re.search(rf"^{name} = ([\d.]+);", source, re.M)[1]
            for name in re.findall(r'check\("(\w+)"', source)
        }
    rows = re.findall(r"^\| `(\w+)` \| ([\d.]+) \|", "".join(PAGES.values()), re.M)
    assert dict(rows) == settings


def test_the_prices_add_up():
    summary, *tiers = re.split(r"^## (?=\d)", PAGES["parts.md"], flags=re.M)
    costs = [sum(map(int, re.findall(r"\| (\d+) \|$", tier, re.M))) for tier in tiers]
    stated = [int(cost) for cost in re.findall(r"^\| \d\. .*\| (\d+) \|$", summary, re.M)]
    assert stated == costs
    assert int(re.search(r"Everything.*\| (\d+) \|", summary)[1]) == sum(costs)
