"""What other browsers than today's Chromium need."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.nginx import SET_UPS, nginx
from tests.records import claim, header, resolve

ROOT = Path(__file__).parent.parent.parent
# As on iOS: nothing is heard until an utterance has begun inside a tap.
LIKE_IOS = """
localStorage.setItem("speak", "on");
window.heard = [];
speechSynthesis.speak = (utterance) => {
  window.maySpeak ||= window.event?.isTrusted && ["touchend", "click"].includes(window.event.type);
  if (!maySpeak) return;
  heard.push(utterance.text.trim());
  utterance.dispatchEvent(new Event("end"));
};"""


@pytest.mark.parametrize("path", ["/tables/1", "/tables/1/tv"])
def test_after_any_tap_an_iphone_calls_out_the_results(table, open_phone, path):
    table.start(header(["Ada", "Ben"]))
    phone = open_phone(f"{table.server.url}/join")
    phone.page.add_init_script(LIKE_IOS)
    phone.go(table.server.url + path)
    phone.shows("Ada")
    for _ in range(2):
        phone.page.touchscreen.tap(2, 400)  # in the margin
    table.play(claim(0, [7], 7), resolve())
    phone.shows("Round 1: Ada wins 1 card.")
    assert phone.page.evaluate("heard") == ["", "Round 1: Ada wins 1 card."]


@pytest.mark.parametrize(
    "lack",
    [
        "delete HTMLDialogElement.prototype.showModal",
        "CSS.supports = (what) => !what.includes('cqw')",
        "delete window.CSS",
    ],
)
def test_an_old_browser_is_told_the_versions_that_the_readme_gives(shared_server, open_phone, lack):
    phone = open_phone(f"{shared_server.url}/join")
    notice = phone.page.locator("#old-browser")
    expect(notice).to_be_hidden()
    phone.page.add_init_script(lack)
    phone.page.reload()
    expect(notice).to_be_in_viewport(ratio=1)
    assert re.search(r"need (.*?)\.", notice.inner_text())[1] in (ROOT / "README.md").read_text()
    phone.check_layout("old-browser")


def test_the_script_that_tells_it_has_no_newer_syntax():
    script = (ROOT / "companion/web/static/js/old-browser.js").read_text()
    assert re.findall(r"=>|`|\?[.?]|\.\.\.|\b(?:let|const|class|import|export|async)\b", script) == []


def test_behind_nginx_a_claim_outlasts_a_restart_of_the_server(serve, open_phone, tmp_path):
    server = serve()
    with nginx(tmp_path, server, SET_UPS["the docs'"]) as url:
        ada, ben = (open_phone(f"{url}/join/{server.code}", ignore_https_errors=True) for _ in range(2))
        ada.start_game("Ada", "Ben")
        ada.claim("7", "Ada", 7)
        ben.shows_claims(1)
        server.stop()
        expect(ada.page.locator("#link-down")).to_be_visible()
        ada.claim("9", "Ben", 9)
        serve(port=server.port)
        ben.shows_claims(2)
