from companion.igloo_pop.observations import CardTag, IglooTag
from companion.station.reports import ColourTag

A, B, C = "04000000000001", "04000000000002", "04000000000003"


def tap(app, *uids):
    return [app.report("tag", uid=uid) for uid in uids]


def test_tags_are_enrolled_one_after_another_and_survive_a_restart(app, open_app):
    app.chore("tags", target={"kind": "card", "card": [13]})
    assert tap(app, A, A, B) == ["sure", "refused", "sure"]
    app.close()
    assert open_app(app.data).box.tags == {A: CardTag(card=[13]), B: CardTag(card=[2, 3])}


def test_a_tag_in_use_says_where_it_is_and_moves_only_on_confirm(app):
    app.chore("tags", target={"kind": "igloo", "igloo": 2})
    tap(app, A, B)
    app.chore("tags", target={"kind": "igloo", "igloo": 2})
    assert tap(app, B, B) == ["refused", "refused"]
    assert app.owner_view()["chore"]["in_use_on"] == {"kind": "igloo", "igloo": 3}
    assert app.box.tags == {A: IglooTag(igloo=2), B: IglooTag(igloo=3)}
    assert [app.press("confirm"), app.press("confirm"), *tap(app, A)] == ["sure", None, "sure"]
    assert app.box.tags == {B: IglooTag(igloo=2), A: IglooTag(igloo=3)}


def test_a_colour_takes_many_tags_and_can_forget_them(app):
    red = {"kind": "colour", "colour": "red"}
    app.chore("tags", target=red)
    tap(app, A, B, C)
    assert list(app.box.tags.values()) == [ColourTag(colour="red")] * 3
    app.chore("forget-tags", target=red)
    assert app.box.tags == {}


def test_a_page_left_open_on_a_sleeping_phone_does_not_take_a_games_card(app):
    app.start_game()
    for chore in ({"kind": "tags", "target": {"kind": "colour", "colour": "red"}}, {"kind": "self-test"}):
        app.chore(**chore)
        assert (app.tap([7]), app.view()["busy"]) == ("tick", False)
    assert list(app.box.tags.values()) == [CardTag(card=[7])]
