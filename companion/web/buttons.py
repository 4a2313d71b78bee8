"""Whether a page may speak of the buttons on a box. A laptop has none."""

from companion.web.access import application


def has_buttons() -> bool:
    """Only the first table's station can pair a phone."""
    devices = application().stations[application().tables.first.id].presence.devices()
    return "panel" in devices and devices["panel"]["state"] != "absent"
