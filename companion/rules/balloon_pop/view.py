"""A seat as its page needs it, with every legal choice."""

from companion.rules.balloon_pop.board import WHITE, Board, Series
from companion.rules.balloon_pop.cards import CARDS
from companion.rules.balloon_pop.orders import outlook
from companion.rules.balloon_pop.seat import Change, Seat
from companion.rules.schema import Json

CARDS_VIEW = [
    {"number": number, "directions": card.directions, "drops": card.drops} for number, card in CARDS.items()
]


def seat_view(seat: Seat, bonus: int, may_undo: bool) -> Json:
    step = "card" if seat.card is None else "place" if not seat.placed else "pop" if seat.series else "done"
    board, choice = seat.board, seat.choice
    return {
        "step": step,
        "columns": list(board.columns),
        "card": seat.card,
        "spent": sorted(seat.spent),
        "no_room": [number for number, card in CARDS.items() if not card.fits(board)],
        "placements": _placements(seat) if step == "place" else [],
        **_series_view(seat, bonus),
        "change": seat.change and _change_view(seat.change),
        "undo": {"type": choice.type, "revisions": choice.revisions[::-1]} if choice and may_undo else None,
        "gains": list(seat.gains),
        "balloons": board.balloons,
        "end_bonus": {"columns": board.empty_columns, "rows": board.end_bonus - board.empty_columns},
    }


def _placements(seat: Seat) -> list[Json]:
    assert seat.card is not None
    card = CARDS[seat.card]
    return [
        {"size": size, "direction": direction, "columns": seat.board.room_for(size, direction)}
        for size in card.sizes
        for direction in card.directions
    ]


def _series_view(seat: Seat, bonus: int) -> Json:
    ahead = outlook(seat.board, bonus)
    first_bonus = bonus if seat.pops else 0
    series = [
        {
            "series": first.kind,
            "cells": [list(cell) for cell in sorted(first.cells)],
            "orders": [
                {"total": total + first_bonus, "steps": _steps(order, seat.board, first_bonus, bonus)}
                for total, order in sorted(orders.items(), reverse=True)
            ],
        }
        for first, orders in ahead.by_first.items()
    ]
    return {"series": series, "all_totals": ahead.complete}


def _steps(order: tuple[Series, ...], board: Board, first_bonus: int, bonus: int) -> list[Json]:
    steps: list[Json] = []
    for series in order:
        white = all(board.columns[column][row] == WHITE for column, row in series.cells)
        points = series.points + (bonus if steps else first_bonus)
        steps.append({"kind": WHITE if white else series.kind, "size": len(series.cells), "points": points})
        board = board.without(series)
    return steps


def _change_view(change: Change) -> Json:
    return {
        "revision": change.revision,
        "before": list(change.before.columns),
        "popped": [list(cell) for cell in sorted(change.popped.cells)] if change.popped else [],
        "points": change.points,
    }
