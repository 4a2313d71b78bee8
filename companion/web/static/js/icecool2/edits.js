// ICECOOL2 in the round editor.

import { t } from "../words.js";

/** @type {import("../context.js").Edits} */
export default {
  closer: "end-round",

  additions({ players, state }, moves) {
    // Whoever took a fish or was caught in that round was a runner in it.
    const known = (/** @type {string} */ type) => moves.find(({ event }) => event?.type === type)?.event;
    const player = (known("fish") ?? known("catch"))?.player ?? players.length - 1;
    const fish = { label: t("A forgotten fish"), event: { type: "fish", player } };
    const caught = { label: t("A forgotten catch"), event: { type: "catch", player, by: known("catch")?.by ?? 0 } };
    return state.mode === "race" ? [fish] : [fish, caught];
  },
};
