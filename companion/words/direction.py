"""Keeps a line in order beside a right-to-left name. `js/direction.js` does the same for the scripts."""

import re

_LETTER = "[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_END_OF_NAME = re.compile(f"{_LETTER}(?![ '\"\u2019\u200c\u200d-]*{_LETTER}|\u200e)")
# A name that was pasted may bring one of these, which would turn the rest of its line round.
_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def in_reading_order(text: str) -> str:
    """Ends each run of right-to-left words with an invisible left-to-right mark.

    Otherwise "+3" after it would read "3+". It is only for showing: never store or export the result.
    """
    return _END_OF_NAME.sub("\\g<0>\u200e", _CONTROLS.sub("", text))
