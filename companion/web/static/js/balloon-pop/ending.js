// The winner, and where everybody's points came from.

import { h } from "../dom.js";
import { thaler } from "../pieces.js";
import { winner } from "../table.js";
import { t } from "../words.js";
import { balloon } from "./balloons.js";

export function ending(context) {
  const { players, scores, state } = context.game;
  const headings = [t("Pops"), t("Empty columns"), t("Empty rows"), t("Total")];
  return winner(context,
    h("div.party", {}, [..."rYbGyRg"].map((letter, index) => balloon(letter, { style: `--index: ${index}` }))),
    state.decided_by === "balloons" && h("p", {}, t("A tie on points: the fewest balloons win.")),
    h("table", {},
      h("thead", {}, h("tr", {}, h("td", {}), headings.map((heading) => h("th", { scope: "col" }, heading)))),
      h("tbody", {}, state.seats.map(({ gains, end_bonus: bonus }, seat) =>
        h("tr", {},
          h("th", { scope: "row" }, h("span.row", {}, thaler(players[seat].colour), h("span.name", {}, players[seat].name))),
          h("td", {}, gains.reduce((sum, gain) => sum + gain)),
          h("td", {}, `+${bonus.columns}`),
          h("td", {}, `+${bonus.rows}`),
          h("td", {}, h("b", {}, scores[seat])))))));
}
