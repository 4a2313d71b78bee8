// Balloon Pop in the round editor.

import { h } from "../dom.js";
import { t } from "../words.js";
import { BALLOONS, balloon } from "./balloons.js";
import { map } from "./board.js";

/** @typedef {{series: keyof typeof BALLOONS | "symbol", cells: number[][]}} Series */

/** @type {import("../context.js").Edits} */
export default {
  // A turn's card is in both its bid and its placing.
  follow: ({ player, card }, moves) => moves.flatMap(({ move, event }) =>
    (event && event.player === player && event.card && event.card !== card ? [{ target: move, event: { ...event, card } }] : [])),

  /** A changed board may have a series that nobody popped, or have lost one that was. */
  ask({ move, event, met: { players, state } }) {
    const isPop = event?.type === "pop";
    const player = isPop ? event.player : state.seats.findIndex((/** @type {{series: Series[]}} */ { series }) => series.length);
    if (player < 0) return null;
    const { columns, series } = state.seats[player];
    const pops = series.map((/** @type {Series} */ { series: kind, cells }) => ({
      label: [map(columns, cells), cells.length, balloon(kind), h("span.unseen", {}, kind === "symbol" ? t("stars") : BALLOONS[kind])],
      change: { [isPop ? "target" : "before"]: move, event: { type: "pop", player, series: kind, at: cells[0], round: state.round } },
    }));
    const facts = { name: players[player].name, round: event?.round ?? state.round };
    return pops.length
      ? { question: t("What did {name} pop in round {round}?", { ...facts, round: state.round }), answers: pops }
      : { question: t("Then {name} had one pop fewer in round {round}.", facts), answers: [{ label: t("Remove that pop"), change: { target: move, event: null } }] };
  },
};
