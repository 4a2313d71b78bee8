"""The demo's table at the end of a round, as a phone's camera would see it."""

import functools
import random

from companion.demo import props
from companion.igloo_pop.game import as_igloo_pop
from companion.rules.igloo_pop.cards import COUNTS
from companion.rules.log import Log
from firmware.emulated.tables import Stake, draw_table

_STAKED = 7
_MISHEARD = (-1, 0, 0, 0, 1)


def photo(log: Log) -> bytes:
    """With the Giant or a hearing aid the visitor does the staking, so then it shows only the cards."""
    state, colours = as_igloo_pop(log.state), log.header.colours
    cards = tuple(card.numbers for card in props.face_up(props.SEED, state))
    thalers = [colour for colour, seat in zip(colours, state.seats, strict=True) for _ in range(seat.own)]
    is_staked = not state.options.giant and not state.options.aids
    return _drawn(state.round, cards, tuple(colours), tuple(thalers) if is_staked else ())


@functools.lru_cache(maxsize=2)
def _drawn(
    seed: int, cards: tuple[tuple[int, ...], ...], colours: tuple[str, ...], thalers: tuple[str, ...]
) -> bytes:
    chance, stakes = random.Random(seed), list[Stake]()
    owners = chance.sample(thalers, min(_STAKED, len(thalers))) if cards else []
    for count, colour in zip(chance.sample(COUNTS, len(owners)), owners, strict=True):
        heard = count + chance.choice(_MISHEARD)
        free = [card for card in chance.sample(cards, len(cards)) if sum(s.card == card for s in stakes) < 2]
        if free:
            stakes.append(Stake(min(free, key=lambda card: min(abs(n - heard) for n in card)), count, colour))
    return draw_table(cards, stakes, colours, chance.getrandbits(32), easy=True).jpeg
