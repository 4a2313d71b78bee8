"""The check that all pages go through can fail."""

import pytest


def test_the_layout_check_names_what_axe_core_finds(open_phone):
    faint, nameless = (
        "<p style='color: silver'>Faint</p>",
        "<button style='width: 50px; height: 50px'></button>",
    )
    head = "<html lang=en><title>Page</title><meta name=viewport content='width=device-width'>"
    phone = open_phone(f"data:text/html,{head}{faint}{nameless}", width=320, locale="en")
    with pytest.raises(AssertionError, match=r"(?s)button-name: <button.*color-contrast: <p"):
        phone.check_layout("faulty")
