"""How many times slower a game is after thousands of amendments of one move than after a hundred.

python -m benchmarks.amendments [--times N]
"""

import time
import timeit
from collections.abc import Callable
from functools import partial

import click

from companion.rules.log import Log
from companion.rules.schema import Json
from companion.views import Viewpoint, undo_view

_PLAYERS = [{"name": "Ann"}, {"name": "Bob"}]
_HEADER = {"format": "igloo-record", "version": 1, "game": "igloo-pop", "players": _PLAYERS}
_CLAIM = {"type": "claim", "player": 0, "card": [7], "igloo": 7}
_CORRECT = {"type": "correct", "target": 1, "event": _CLAIM}
_UNDO = {"type": "undo"}
_PAGE = 100


def replay(events: list[Json]) -> Log:
    log = Log(_HEADER)
    for event in (_CLAIM, *events):
        log.play(event)
    return log


def enter(log: Log) -> None:
    for event in (_CORRECT, _UNDO):
        log.play(event)
        undo_view(log, Viewpoint())


def read_page(log: Log) -> None:
    for revision in range(log.revision, log.revision - _PAGE, -1):
        log.move(revision)


def seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))


@click.command(help=__doc__)
@click.option("--times", default=4000, show_default=True)
def main(times: int) -> None:
    cases: dict[str, Callable[[int], list[Json]]] = {
        "Corrected": lambda count: [_CORRECT] * count,
        "Corrected and undone by turns": lambda count: [_CORRECT, _UNDO] * count,
        "Corrected, then all undone": lambda count: [_CORRECT] * count + [_UNDO] * count,
    }
    click.echo("| One move | Replaying, an event | Entering | Reading the log |\n|---|---|---|---|")
    for name, events in cases.items():
        costs = []
        for count in (_PAGE, times):
            log = replay(events(count))
            replaying = seconds(partial(replay, events(count))) / count
            costs.append((replaying, seconds(partial(enter, log)), seconds(partial(read_page, log))))
        ratios = (f"{many / few:.1f}" for few, many in zip(*costs, strict=True))
        click.echo(f"| {name} | {' | '.join(ratios)} |")


if __name__ == "__main__":
    main()
