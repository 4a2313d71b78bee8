"""A page that is sent only the changes ends up with the very view that it would have been sent whole."""

import json

from hypothesis import given
from hypothesis import strategies as st

from companion.table.channel import Message

LEAVES = st.sampled_from([None, 0, 1, True, False, 2.5, "", "é"])
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=8,
)
VIEWS = st.fixed_dictionaries({"game": VALUES, "station": VALUES})


def changes(old, new):
    return json.loads(Message(new).changes_since(Message(old)))


@given(VIEWS, VIEWS)
def test_the_changes_turn_the_old_view_into_the_new(old, new):
    latest = {"view": json.loads(json.dumps(old))}
    for path, value in changes(old, new):
        holder, step = latest, "view"
        for deeper in path:
            holder, step = holder[step], deeper
        holder[step] = value
    assert json.dumps(latest["view"], sort_keys=True) == json.dumps(new, sort_keys=True)
    assert json.loads(Message(new).whole) == new


def test_only_what_changed_is_sent():
    old = {"game": {"revision": 1, "scores": [0, 0, 0], "players": ["Ada", "Ben", "Cy"]}}
    new = {"game": {**old["game"], "revision": 2, "scores": [0, 4, 0]}}
    assert changes(old, new) == [[["game", "revision"], 2], [["game", "scores", 1], 4]]


def test_true_is_not_one():
    assert changes({"a": [1, 2]}, {"a": [True, 2]}) == [[["a", 0], True]]
