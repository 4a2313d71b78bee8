"""The referee: action points, kept tiles, and the bear."""

import pytest

from tests.rules.igloo_igloo_tables import after, move, offered, refusal, table, tribe

ANIMAL_MOVE = move("animal-move")


def test_three_points_buy_three_steps_and_are_not_saved():
    state = table("b2 b3 c3 g7", tribe("b2"))
    assert offered(state, "walk", "to") == {"b3"}
    assert refusal(state, move("walk", "b2", "c3")) == "cannot-walk"
    assert refusal(state, move("walk", "b3", "c3")) == "no-inuk-there"
    tired = after(state, move("walk", "b2", "b3"), move("walk", "b3", "c3"), move("walk", "c3", "b3"))
    assert refusal(tired, move("walk", "b3", "b2")) == "too-few-action-points"
    assert after(state, move("end-turn")).view()["points"] == 3


def test_rulebook_a_kayak_reaches_the_shores_of_its_own_water_only():
    wall = " ".join(f"d{rank}" for rank in range(1, 9))
    state = table(f"{wall} b4 f4 e7", tribe("b4"), animals="fish 1 c4")
    assert offered(state, "kayak", "to") == set(wall.split())
    assert refusal(state, move("kayak", "b4", "f4")) == "cannot-kayak"
    assert after(state, move("kayak", "b4", "d8")).view()["points"] == 0


def test_a_swimming_bear_bars_a_kayak():
    channel = "b1 b2 c2 d2 e2 f1"
    assert "f1" in offered(table(channel, tribe("b1")), "kayak", "to")
    assert offered(table(channel, tribe("b1"), animals="bear 4 d1"), "kayak", "to") == {"c2"}


def test_an_inuk_walks_paddles_and_fishes_from_a_corner_but_never_goes_back():
    state = table("b1 f6", tribe("a1"), animals="fish 2 a2")
    assert (offered(state, "walk", "to"), offered(state, "hunt")) == ({"b1"}, {"a2"})
    assert offered(state, "kayak", "to") == {"b1", "f6"}
    assert refusal(state, move("build", "a1")) == "igloo-off-ice"
    assert refusal(table("b1", tribe("b1")), move("walk", "b1", "a1")) == "cannot-walk"


def test_a_hunt_costs_the_animals_value():
    state = table("c3 c4", tribe("c3"), animals="fox 1 c3, fox 1 c4, fish 2 d3, fish 3 d3, fish 1 d2")
    assert offered(state, "hunt") == {"c3", "d3"}
    assert refusal(state, move("hunt", "c4", value=1)) == "out-of-reach"
    assert refusal(state, move("hunt", "d3", value=1)) == "no-such-animal"
    view = after(state, move("hunt", "c3", value=1), move("hunt", "d3", value=2)).view()
    assert (view["tribes"][0]["catch"], view["points"], len(view["animals"])) == ((1, 2), 0, 3)


def test_a_harpoon_hunts_for_nothing():
    state = table("c3", tribe("c3"), animals="fish 3 d3", kept=[1])
    view = after(state, move("hunt", "d3", value=3, harpoon=True)).view()
    assert (view["tribes"][0]["catch"], view["points"], view["hands"][0]) == ((3,), 3, [])


def test_rulebook_endurance_cannot_buy_a_bear():
    state = table("c3", tribe("c3", "c3"), animals="bear 4 c3, bear 4 d3", kept=[2])
    state = after(state, move("endurance", points=1))
    assert refusal(state, move("hunt", "c3", value=4)) == "bear-needs-harpoon"
    assert refusal(state, move("hunt", "d3", value=4, harpoon=True)) == "out-of-reach"
    assert after(state, move("hunt", "c3", value=4, harpoon=True)).view()["tribes"][0]["catch"] == (4,)


def test_rulebook_an_endurance_and_a_thaw_share_a_turn_but_two_endurances_do_not():
    state = after(table("c3 f6", kept=[3]), move("endurance", points=2), move("thaw", "c3"))
    assert state.view()["points"] == 5
    assert refusal(state, move("endurance", points=1)) == "same-tile-twice"


def test_a_kept_tile_can_be_played_at_once_but_endurance_waits_for_part_two():
    assert refusal(table("c3", kept=[1], melted=False), move("endurance", points=1)) == "waiting-for-melt"
    state = after(table("c3", melted=False), move("melt", "c3", tile="kept"), move("endurance", points=1))
    assert (state.view()["points"], refusal(state, ANIMAL_MOVE)) == (4, "tile-not-held")


@pytest.mark.parametrize(("way", "left"), [("walk", 2), ("kayak", 0)])
def test_stepping_onto_a_bear_spends_a_harpoon_and_takes_it(way, left):
    state = table("c3 c4 c5 d4", tribe("c3"), animals="bear 4 c4", kept=[1])
    assert refusal(state, move(way, "c3", "c4")) == "bear-needs-harpoon"
    view = after(state, move(way, "c3", "c4", harpoon=True)).view()
    assert (view["tribes"][0], view["points"]) == ({"inuit": ("c4",), "igloos": (), "catch": (4,)}, left)


def test_an_igloo_needs_an_own_inuk_no_other_tribe_and_no_igloo():
    state = table("b2 c2 d2 e2", tribe("b2 c2 d2"), tribe("c2", "d2"))
    codes = [refusal(state, move("build", square)) for square in ("c2", "d2", "e2")]
    assert codes == ["opposing-inuit", "two-igloos", "no-inuk-there"]
    view = after(state, move("build", "b2")).view()
    assert (view["tribes"][0]["igloos"], view["points"]) == (("b2",), 0)
    assert refusal(table("b2 c2 d2", tribe("b2", "c2 d2")), move("build", "b2")) == "too-many-igloos"


@pytest.mark.parametrize("way", ["walk", "kayak"])
def test_only_the_expert_game_bars_another_tribes_igloo(way):
    board = ("b2 c2 d2", tribe("c2", "b2"), tribe("", "d2"))
    assert offered(table(*board), way, "to") == {"b2", "d2"}
    assert offered(table(*board, expert=True), way, "to") == {"b2"}


@pytest.mark.parametrize(
    ("animal", "steps"), [("fish 1 a2", {"a3"}), ("fox 1 b1", {"b2"}), ("bear 4 a2", {"a3", "b2"})]
)
def test_each_animal_keeps_to_its_ground_and_off_bears_and_corners(animal, steps):
    state = after(table("b1 b2 c1", animals=f"{animal}, bear 4 c1", kept=[1], melted=False), ANIMAL_MOVE)
    assert {step["to"] for step in state.view()["choices"] if step["square"] == animal[-2:]} == steps


def test_rulebook_three_steps_go_to_one_animal_or_are_shared():
    state = after(table("g7", animals="fish 1 c3, fish 2 c3", kept=[1], melted=False), ANIMAL_MOVE)
    state = after(state, move("step", "c3", "c4", value=1), move("step", "c4", "c5", value=1))
    assert refusal(state, move("melt", "g7", tile="kept")) == "waiting-for-step"
    assert refusal(state, move("step", "c5", "c7", value=1)) == "animal-cannot-go"
    for last in (move("step", "c5", "c6", value=1), move("step", "c3", "d3", value=2)):
        assert after(state, last).view()["stage"] == "melt"


def test_an_animal_move_needs_an_animal_that_can_move():
    assert refusal(table("c3", animals="fox 1 c3", kept=[1]), ANIMAL_MOVE) == "no-animal-can-move"


def test_a_bear_eats_the_fish_and_foxes_that_it_meets():
    state = table("c5", animals="bear 4 c3, fish 1 c4, fish 2 c4, fox 3 c5", kept=[1])
    state = after(state, ANIMAL_MOVE, move("step", "c3", "c4", value=4), move("step", "c4", "c5", value=4))
    assert state.view()["animals"] == [{"square": "c5", "species": "bear", "value": 4}]


def attacked(*tribes, kept, more=""):
    state = table("c4 c5", *tribes, animals=f"bear 4 c3{more}", kept=kept)
    return after(state, ANIMAL_MOVE, move("step", "c3", "c4", value=4))


def test_those_with_a_kept_tile_are_asked_clockwise_and_the_mover_last():
    state, asked = attacked(*[tribe("c4")] * 4, kept=[2, 1, 0, 1]), []
    while state.view()["stage"] == "defend":
        asked.append(state.view()["actor"])
        state = after(state, move("defend", player=asked[-1], harpoon=False))
    assert (asked, state.view()["actor"], offered(state, "flee", "tribe")) == ([1, 3, 0], 0, {0, 1, 2, 3})


def test_one_harpoon_saves_everyone_and_the_steps_end_with_the_last_animal():
    state = attacked(tribe(), tribe("c4"), tribe("c4"), kept=[1, 1, 1])
    assert refusal(state, move("defend", player=2, harpoon=True)) == "other-tribes-move"
    view = after(state, move("defend", player=1, harpoon=True)).view()
    assert [(each["inuit"], each["catch"]) for each in view["tribes"][1:]] == [(("c4",), (4,)), (("c4",), ())]
    assert view["stage"] == "act"


def test_inuit_hide_only_in_their_own_igloo():
    state = attacked(tribe("c4"), tribe("c4 c4", "c4"), kept=[1])
    assert offered(state, "flee", "tribe") == {0}
    view = after(state, move("flee", to="h8", tribe=0)).view()
    assert (view["tribes"][1]["inuit"], view["stage"], view["steps"]) == (("c4", "c4"), "step", 2)


def test_a_defender_throws_one_harpoon_in_a_turn():
    state = attacked(tribe(), tribe("c4"), kept=[1, 2], more=", bear 4 d4")
    state = after(state, move("defend", player=1, harpoon=True), move("step", "d4", "c4", value=4))
    assert state.view()["stage"] == "flee"


def test_a_named_tile_is_only_that_kind_and_is_spent_before_an_unnamed_one():
    state = after(table("c3 f6", kept=[2]), move("name-tile", tile="endurance"))
    assert after(state, move("endurance", points=1)).view()["hands"][0] == [None]
    state = after(state, move("name-tile", tile="harpoon"))
    assert refusal(state, move("thaw", "c3")) == "tile-not-held"
    assert refusal(state, move("name-tile", tile="thaw")) == "tile-not-held"
    state = after(state, move("name-tile", tile=None, was="harpoon"), move("thaw", "c3"))
    assert state.view()["hands"][0] == ["endurance"]
