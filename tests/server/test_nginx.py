"""Playing through a real nginx: as the docs set it up, and as people do who have not read them."""

import json
from types import SimpleNamespace

import ifaddr
import pytest
import urllib3

from companion.web.access import MOST_GUESSES
from companion.web.addresses import qr_svg
from tests.nginx import SET_UPS, nginx
from tests.processes import IGLOO, Running, Stream, free_port
from tests.records import resolve

pytestmark = pytest.mark.filterwarnings("ignore::urllib3.exceptions.InsecureRequestWarning")


class Browser:
    def __init__(self, url, address="127.0.0.1"):
        self.url, self.headers = url, {}
        self._http = urllib3.PoolManager(
            cert_reqs="CERT_NONE", retries=False, timeout=10, source_address=(address, 0)
        )

    def get(self, path, headers=(), **how):
        answer = self._http.request("GET", self.url + path, headers=self.headers | dict(headers), **how)
        if cookie := answer.headers.get("Set-Cookie"):
            self.headers["Cookie"] = cookie.split(";")[0]
        return answer

    def post(self, path, body, origin=None, kind="application/json"):
        headers = self.headers | {"Origin": origin or self.url, "Content-Type": kind}
        return self._http.request("POST", self.url + path, body=json.dumps(body), headers=headers).status


@pytest.mark.parametrize("set_up", SET_UPS)
def test_a_player_plays_and_hears_of_it_and_another_site_does_not(app, server, tmp_path, set_up):
    game = app.start_game()
    with nginx(tmp_path, server, SET_UPS[set_up]) as url:
        phone = Browser(url)
        assert phone.get(f"/join/{app.table.join_code}").headers["Location"] == "/tables/1"
        assert phone.get("/static/js/play.js", {"Origin": url}).status == 200  # as a module is asked for
        with Stream(phone.get(f"{game}/stream", preload_content=False)) as stream:
            assert stream.next()["revision"] == 0
            assert phone.post(f"{game}/events", resolve()) == 201
            assert stream.next()["revision"] == 1
        for origin in ("http://other.example", "null"):
            assert phone.post(f"{game}/events", resolve(), origin) == 403
        assert phone.post("/_owner/pair", {}, "http://127.0.0.1:9", "text/plain") == 403


def test_a_proxy_that_leaves_no_trace_serves_this_machines_own_names(app, server, tmp_path, monkeypatch):
    wifi = ifaddr.Adapter("wlan0", "wlan0", [ifaddr.IP("10.0.0.7", 24, "wlan0")])
    monkeypatch.setattr("ifaddr.get_adapters", lambda: [wifi])
    monkeypatch.setattr("socket.gethostname", lambda: "igloo")
    game = app.start_game()
    with nginx(tmp_path, server, "proxy_http_version 1.1;") as url:
        pages = ["10.0.0.7", "igloo.fritz.box:81", "10.0.0.8", "igloo.rebound.example", "127.0.0.1:9"]
        phone = Browser(url)
        phone.get(f"/join/{app.table.join_code}")
        answers = [phone.post(f"{game}/events", resolve(), f"http://{page}") for page in pages]
        assert answers == [201, 201, 403, 403, 403]


@pytest.mark.parametrize("set_up", ["the docs'", "forwarded host"])
def test_links_and_names_are_those_that_the_phones_see(app, server, tmp_path, set_up):
    with nginx(tmp_path, server, SET_UPS[set_up]) as url:
        owner, named = Browser(url), url.replace("127.0.0.1", "igloo.lan")
        owner.headers = {"Host": named.split("/")[2], "Authorization": f"Bearer {app.parts.keys.owner_key}"}
        link = f"{named}/join/{app.table.join_code}"
        assert owner.get("/_table/1/invite.svg").data == qr_svg(link)
        for page in ("/tables/1", "/owner/tables/1/card"):
            text = owner.get(page).data.decode()
            assert (link in text, f":{server.port}/" in text) == (True, False)
        assert owner.post("/_owner/pair", {}, "http://igloo.lan:9") == 403
        assert owner.get("/join", {"Host": "rebound.example"}).status == 421


def test_wrong_codes_count_against_the_guesser_whoever_they_claim_to_be(app, server, tmp_path):
    join = f"/join/{app.table.join_code}"
    with nginx(tmp_path, server) as url:
        for guesser in (Browser(url, "127.0.0.2"), Browser(server.local_address(), "127.0.0.3")):
            for n in range(MOST_GUESSES):
                assert guesser.get(f"/join/WRONG{n:03}", {"X-Forwarded-For": f"127.0.1.{n}"}).status == 404
            assert guesser.get(join, {"X-Forwarded-For": "127.0.1.99"}).status == 429
        assert Browser(url, "127.0.0.4").get(join).status == 302


def test_a_given_url_is_printed_linked_and_answered_whatever_the_proxy_hides(tmp_path):
    port, public = free_port(), "https://games.cafe.example"
    command = [*IGLOO, "serve", "--host", "127.0.0.1", "--port", port, "--data", tmp_path / "data"]
    with (
        Running([*command, "--url", "HTTPS://Games.Cafe.example:443/"], ready="owner's page") as served,
        nginx(tmp_path, SimpleNamespace(port=port), "") as url,
    ):
        join = served.printed.split(f"open {public}")[1].split()[0]
        phone = Browser(url)
        phone.get(join)
        assert phone.get("/_table/1/invite.svg").data == qr_svg(public + join)
        assert 'href="https://games.cafe.example:' in phone.get("/tables/1/station").data.decode()
        assert phone.post("/_owner/pair", {"ticket": "t" * 16}, public) == 200
