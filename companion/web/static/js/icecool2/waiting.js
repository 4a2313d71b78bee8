// Shows the round as this phone's waiting fish, catches and cards will leave it, so that it can go on without the link.

/**
 * @typedef {import("../context.js").Context} Context
 * @typedef {import("../context.js").GameEvent} GameEvent
 * @typedef {Record<string, any>} State
 */

/** @type {Record<string, (state: State, event: GameEvent, step: 1 | -1, move: string | number) => void>} */
const EFFECTS = { fish, catch: caught, card };

/** @param {import("../context.js").Waiting} entry */
export function showsWaiting({ changes }) {
  return changes.every(({ was, event }) => [was, event].every((move) => !move || move.type in EFFECTS));
}

/** @param {Context} context @returns {Context} */
export function foreseen(context) {
  const { game, waiting = [] } = context;
  const state = structuredClone(game.state);
  for (const { move, was, event } of waiting.flatMap(({ changes }) => changes)) {
    if (was) EFFECTS[was.type]?.(state, was, -1, move);
    else if (!event) card(state, null, -1, move);
    if (event && (event.round ?? state.round) === state.round) EFFECTS[event.type]?.(state, event, 1, move);
  }
  return { ...context, game: { ...game, state } };
}

/** @type {typeof EFFECTS.fish} */
function fish(state, { player, nth }, step) {
  const taker = state.teams?.find((/** @type {State} */ team) => team.players.includes(player)) ?? runnerOf(state, player);
  if (!taker || nth <= taker.fish) return;
  Object.assign(taker, { fish: taker.fish + step, fish_left: taker.fish_left - step });
  const hand = state.hands?.[player];
  if (hand) Object.assign(hand, { cards: hand.cards + step, unnamed: Math.max(0, hand.unnamed + step) });
}

/** @type {typeof EFFECTS.catch} */
function caught(state, { player, by, nth }, step) {
  const runner = runnerOf(state, player);
  if (!runner || nth <= runner.caught) return;
  const times = runner.caught + step;
  Object.assign(runner, { caught: times, caught_by: times ? by : null, can_be_caught: times < state.roles.catches_needed });
}

/** A card that is taken back is known by its move alone. @param {State} state @param {GameEvent | null} event @param {1 | -1} step @param {string | number} move */
function card(state, event, step, move) {
  for (const [seat, hand] of (state.hands ?? []).entries()) {
    const others = hand.face_down.filter((/** @type {State} */ { revision }) => revision !== move);
    const isAdded = step > 0 && event?.player === seat && hand.unnamed > 0;
    const faceDown = isAdded ? [...others, { value: event?.value, revision: move }] : step < 0 ? others : hand.face_down;
    Object.assign(hand, { unnamed: hand.unnamed + hand.face_down.length - faceDown.length, face_down: faceDown });
  }
}

/** @param {State} state @param {number} seat */
function runnerOf(state, seat) {
  return state.roles?.runners.find((/** @type {State} */ runner) => runner.player === seat);
}
