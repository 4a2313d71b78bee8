// Words for a move that waits in the outbox. A square's label would not do, and a kept tile's would give it away.

import { t } from "../words.js";

/** @typedef {import("../context.js").GameEvent} GameEvent */

/** The context, with a `play` and a `sends` that name their moves. @param {import("../context.js").Context} context */
export function namingMoves(context) {
  /** @param {GameEvent} event @param {import("../entering.js").How} [how] */
  const play = (event, how) => context.play(event, event.type === "redo" ? how : { says: inWords(event, context.game), ...how });
  return { ...context, play, sends: (/** @type {GameEvent} */ event) => ({ onclick: () => play(event) }) };
}

/** @param {GameEvent} event @param {import("../context.js").Game} game */
function inWords(event, { players }) {
  const { type, player, first, square, to } = event;
  const facts = { name: players[player ?? first]?.name, square: to ?? square };
  if (type === "tally") return t("The final count");
  if (type === "set-up") return t("Four fish in the middle; {name} begins", facts);
  if (type === "name-tile") return t("{name} notes a kept tile", facts);
  if (type === "end-turn") return t("{name} ends the turn", facts);
  return facts.square ? t("{name}'s move on {square}", facts) : t("{name}'s move", facts);
}
