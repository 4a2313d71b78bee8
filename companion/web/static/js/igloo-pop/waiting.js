// While the link is down, the table plays on: the page shows the round as the waiting entries will leave it.

/**
 * Scores need the rules, so they stay as they were. A waiting claim goes by its id instead of a revision.
 * @param {import("../context.js").Game} game
 * @param {{event: import("../context.js").GameEvent}[]} waiting
 */
export function foreseen(game, waiting) {
  const state = { ...game.state };
  for (const { event } of waiting.filter(({ event }) => ["claim", "resolve"].includes(event.type))) {
    if (event.round !== state.round) continue;
    if (event.type === "resolve") {
      const cards = state.cards.map((/** @type {object} */ card) => ({ ...card, face_up: false }));
      Object.assign(state, { round: state.round + 1, claims: [], resolution: null, cards });
    } else if (!state.claims.some((/** @type {{igloo: number}} */ claim) => claim.igloo === event.igloo)) {
      const card = { numbers: event.card, copy: event.card_copy ?? 1 };
      state.claims = [...state.claims, { revision: event.id, player: event.player, card, igloo: event.igloo, waits: true }];
    }
  }
  return { ...game, state };
}
