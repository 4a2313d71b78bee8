"""The owner's Wi-Fi page. tests/systemd/test_wifi.py has the joining itself."""

from playwright.sync_api import expect

from companion.web.addresses import name_on_lan
from companion.wifi.mailbox import Mailbox, Network


def test_the_owner_is_told_the_way_back_and_then_what_went_wrong(serve, open_phone, tmp_path, monkeypatch):
    monkeypatch.setenv("IGLOO_WIFI_FOLDER", str(tmp_path))
    monkeypatch.setenv("IGLOO_HOTSPOT_NAME", "Igloo-abcd")
    server, mailbox, network = serve(), Mailbox(tmp_path), Network("Zoé's <b>", "snow flake")
    phone = open_phone(server.owner_link)
    phone.shows("Version 0.")
    phone.check_layout("owner-with-wifi")
    phone.page.get_by_role("link", name="Wi-Fi").tap()
    phone.page.get_by_label("name").fill(network.name)
    phone.page.get_by_label("password").fill(network.password)
    phone.tap("Join this network")
    phone.shows("The box is trying “Zoé's <b>”")
    expect(phone.page.locator("form")).to_be_hidden()
    assert mailbox.request() == network
    phone.check_layout("wifi-joining")

    mailbox.tell(network, "wrong-password")
    (tmp_path / "wifi-request").unlink()
    phone.shows("refused the password")
    expect(phone.page.get_by_label("name")).to_have_value(network.name)
    phone.check_layout("wifi-refused")

    # At its new address the browser has no cookie, and the link signs it in.
    link = phone.page.get_by_role("link", name=name_on_lan()).get_attribute("href")
    open_phone(link.replace(name_on_lan(), "127.0.0.1")).shows("refused the password")
