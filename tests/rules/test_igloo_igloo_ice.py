"""The referee: setting up, melting, drift, thaw and the end."""

import pytest

from companion.rules import Illegal, Standing
from companion.rules.log import Log
from tests.rules.igloo_igloo_tables import SET_UP, after, header, move, offered, refusal, table, tribe


def placed(players=3):
    state = after(Log(header(players)).state, SET_UP | {"first": 1})
    while state.view()["stage"] == "place":
        state = after(state, move("place", "b1", player=state.view()["actor"]))
    return state


@pytest.mark.parametrize(("players", "each"), [(2, 5), (3, 3), (4, 3)])
def test_inuit_are_placed_in_turn_and_the_first_player_then_melts(players, each):
    view = placed(players).view()
    assert [len(tribe["inuit"]) for tribe in view["tribes"]] == [each] * players
    assert (view["stage"], view["actor"], len(view["ice"])) == ("melt", 1, 56)


def test_inuit_start_on_the_outer_ring_and_score_nothing_yet():
    state = after(Log(header()).state, SET_UP)
    assert len(offered(state, "place")) == 24
    assert [refusal(state, move("place", square)) for square in ("a1", "b2")] == ["place-on-ring"] * 2
    assert refusal(state, move("place", "b1", player=1)) == "other-tribes-move"
    assert refusal(state, SET_UP) == "already-set-up"
    assert after(state, move("place", "b1")).standing().scores == (0, 0)


def test_rulebook_the_first_melt_is_one_of_the_eight_tiles_around_the_centre():
    assert offered(placed(), "melt") == {"c4", "c5", "d3", "d6", "e3", "e6", "f4", "f5"}


def test_only_an_empty_face_down_tile_melts():
    state = table("b2 b3 b4 b5", tribe("b2", "b3"), pack="b6", animals="fox 1 b4", melted=False)
    assert offered(state, "melt") == {"b5"}
    assert refusal(state, move("melt", "b6", tile="kept")) == "cannot-melt"
    assert refusal(state, move("end-turn")) == "waiting-for-melt"


def test_the_outer_ring_melts_only_when_nothing_beside_water_can():
    state = table("c1 c2", pack="b1 d1 b2 d2 c3", melted=False)
    assert offered(state, "melt") == {"c1"}
    assert refusal(state, move("melt", "c2", tile="kept")) == "melt-the-ring"
    assert offered(table("c1 c2 f5", pack="b1 d1 b2 d2 c3", melted=False), "melt") == {"f5"}


@pytest.mark.parametrize(
    ("tile", "values", "appear"),
    [("fish", [1, 3], "fish fish"), ("fish", [2, 2, 2], "fish fish fish"), ("bear", [], "bear")],
)
def test_fish_and_bears_appear_where_the_tile_was(tile, values, appear):
    view = after(table("c3", melted=False), move("melt", "c3", tile=tile, animals=values)).view()
    assert (view["ice"], view["stage"]) == ([], "act")
    assert [animal["species"] for animal in view["animals"] if animal["square"] == "c3"] == appear.split()


def test_pack_ice_stays_and_gets_a_fox():
    view = after(table("c3", melted=False), move("melt", "c3", tile="pack", animals=[2])).view()
    assert view["ice"] == view["pack"] == ["c3"]
    assert view["animals"] == [{"square": "c3", "species": "fox", "value": 2}]


def test_animals_come_from_the_supply_while_it_lasts():
    full, low = table("c3", melted=False), table("c3", melted=False, supply=(("fish", 2),))
    assert refusal(full, move("melt", "c3", tile="fish", animals=[2])) == "animals-drawn"
    assert refusal(full, move("melt", "c3", tile="pack")) == "animals-drawn"
    assert refusal(low, move("melt", "c3", tile="fish", animals=[1])) == "not-in-supply"
    assert after(low, move("melt", "c3", tile="fish", animals=[2])).position.supply == ()
    for tile in ("bear", "pack"):
        assert after(low, move("melt", "c3", tile=tile)).view()["animals"] == []


def drifting(ice, *tribes, **more):
    return after(table(f"{ice} g7", *tribes, melted=False, **more), move("melt", "g7", tile="drift"))


def test_rulebook_a_drift_moves_the_fish_aside_and_pushes_the_tile_with_the_inuk():
    state = drifting("d2 d3 e4 d5", tribe(), tribe("d3"), tribe("e4"), animals="fish 1 d4, fish 3 d4")
    for aside in (None, "b4", "c5", "e4"):
        assert refusal(state, move("drift", "d2", "d3", aside=aside)) == "no-way-aside"
    view = after(state, move("drift", "d2", "d3", aside="c4")).view()
    assert (set(view["ice"]), view["tribes"][1]["inuit"]) == ({"d3", "d4", "e4", "d5"}, ("d4",))
    assert [animal["square"] for animal in view["animals"]] == ["c4", "c4"]


def test_a_drift_carries_igloos_foxes_and_pack_ice():
    state = drifting("b2", tribe("", "b2"), pack="c2", animals="fox 1 c2")
    assert refusal(state, move("end-turn")) == "waiting-for-drift"
    view = after(state, move("drift", "b2", "c2")).view()
    assert (view["tribes"][0]["igloos"], view["pack"]) == (("c2",), ["d2"])
    assert view["animals"][0]["square"] == "d2"


@pytest.mark.parametrize("push", ["c1 b1", "b1 a1", "c2 c1", "c2 d3", "e5 e6"])
def test_nothing_drifts_onto_a_corner_off_the_board_or_askew(push):
    assert refusal(drifting("b1 c1 c2"), move("drift", *push.split())) == "cannot-push"


@pytest.mark.parametrize(
    ("animals", "asides"),
    [
        ("fish 1 d4, fish 2 c4, bear 4 e4", {"c4", "d5"}),
        ("bear 4 d4, fish 2 c4, bear 4 e4", {"d5"}),
        ("bear 4 d4, fish 2 c4, bear 4 e4, fish 1 d5", set()),
    ],
)
def test_displaced_fish_may_join_fish_but_a_bear_needs_empty_water(animals, asides):
    choices = drifting("d3", animals=animals).view()["choices"]
    assert {choice["aside"] for choice in choices if choice["to"] == "d4"} == asides


def test_a_drift_with_nothing_to_push_is_skipped():
    assert drifting("").view()["stage"] == "act"


def test_a_thaw_takes_a_face_down_tile_beside_water_with_no_igloo():
    state = table("b2 b3 c3 d3 c2 c4", tribe("b2", "b3"), pack="f6", kept=[1])
    assert offered(state, "thaw") == {"b2", "d3", "c2", "c4"}
    assert {refusal(state, move("thaw", square)) for square in ("b3", "c3", "f6", "g7")} == {"cannot-thaw"}


def test_a_thaw_drowns_the_animals_and_the_player_spreads_the_inuit_over_the_corners():
    state = table("c3 f6", tribe("c3"), tribe("c3 c3"), animals="fox 2 c3", kept=[1], melted=False)
    state = after(state, move("thaw", "c3"), move("flee", to="a1", tribe=0))
    assert refusal(state, move("flee", to="h1", tribe=0)) == "not-fleeing"
    assert refusal(state, move("flee", to="f6", tribe=1)) == "flee-to-corner"
    view = after(state, move("flee", to="h1", tribe=1), move("flee", to="h8", tribe=1)).view()
    assert [tribe["inuit"] for tribe in view["tribes"]] == [("a1",), ("h1", "h8")]
    assert (view["animals"], view["ice"], view["stage"]) == ([], ["f6"], "melt")


def test_a_thaw_of_the_last_tile_to_melt_leaves_the_player_their_actions():
    state = after(table("c3 f6", tribe("f6"), pack="f5", kept=[1], melted=False), move("thaw", "c3"))
    assert after(state, move("walk", "f6", "f5")).view()["stage"] == "act"


def test_the_game_ends_when_a_turn_begins_with_nothing_to_melt_whatever_is_kept():
    state = table("c3 c4", tribe("c4"), tribe(catch=[3]), kept=[0, 2], melted=False)
    state = after(state, move("melt", "c3", tile="kept"))
    assert state.standing() == Standing(False, (1, 3), ())
    state = after(state, move("end-turn"))
    assert state.standing() == Standing(True, (1, 3), (1,))
    with pytest.raises(Illegal, match="game-over"):
        after(state, move("thaw", "c4", player=1))
