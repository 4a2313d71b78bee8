"""Whether a page may speak of the buttons on a box. A laptop has none."""

from companion.web.access import application


def has_buttons() -> bool:
    """Only the first table's station can pair a phone."""
    devices = application().at(application().tables.first.id).station.presence.devices()
    return "panel" in devices and devices["panel"]["state"] != "absent"
