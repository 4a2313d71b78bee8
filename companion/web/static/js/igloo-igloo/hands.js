// Kept tiles: a private note of what they are, for whoever wants one.

import { h } from "../dom.js";
import { isUncovered, seatPicker, secret } from "../table.js";
import { t } from "../words.js";
import { KEPT, art, tool } from "./art.js";

/** The legal moves, less those that this screen may know to be beyond the player's tiles. */
export function playable(context) {
  const { choices, hands, actor } = context.game.state;
  if (!isUncovered(context, actor) || hands[actor].includes(null)) return choices;
  return choices.filter(({ type, harpoon }) => {
    const kind = harpoon ? "harpoon" : type;
    return !(kind in KEPT) || hands[actor].includes(kind);
  });
}

export function hands(context) {
  const { mine, state, players } = context.game;
  const holders = mine.filter((seat) => state.hands[seat].length);
  return [
    holders.length > 0 && h("section.panel", { "data-key": "hands", "aria-label": t("Kept tiles") },
      h("h2", {}, t("Kept tiles")),
      h("p.small", {}, t("If you like, note what they are. No other phone will see it.")),
      holders.map((seat) => secret(context, seat, state.hands[seat].map((was, index) =>
        h("div.tools.kinds", { role: "group", "aria-label": t("{name}'s tile {number}", { name: players[seat].name, number: index + 1 }) },
          Object.entries(KEPT).map(([kind, label]) => tool(art(kind), label, {
            "aria-pressed": kind === was,
            ...context.sends({ type: "name-tile", player: seat, tile: kind === was ? null : kind, was }),
          }))))))),
    state.hands.some((hand) => hand.length) && seatPicker(context),
  ];
}
