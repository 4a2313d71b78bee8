// The end: all hands turn over together, a card at a time, and the penguins slide as their totals grow.

import { h } from "../dom.js";
import { bar, scores, winner } from "../table.js";
import { t, tn } from "../words.js";
import { card, penguin } from "./art.js";
import { recount } from "./count.js";
import { sum, valuesOf } from "./hand.js";

const WHOLE_COUNT_MS = 6000;
const SLOWEST_CARD_MS = 700;

export function reveal(context) {
  const { game, local, set } = context;
  const { hands, mode, won_on_cards } = game.state;
  const values = hands.map(valuesOf);
  // One beat more than there are cards, to see the last of them before the crown.
  const beats = Math.max(...hands.map(({ cards }) => cards)) + 1;
  const counting = local.turned < beats && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  const turned = counting ? local.turned : beats;
  const total = (seat) => (counting ? sum(values[seat].slice(0, turned)) : game.scores[seat]);
  const cards = (seat) => tn("{n} card", "{n} cards", hands[seat].cards);

  if (counting) {
    local.beat ??= setTimeout(() => {
      Object.assign(local, { beat: null, turned: local.turned + 1 });
      set({});
    }, Math.min(SLOWEST_CARD_MS, WHOLE_COUNT_MS / beats));
  }

  const lane = ({ name, colour }, seat) =>
    h("li.lane", { "data-colour": colour, class: !counting && game.winners.includes(seat) && "won" },
      h("div.row", {}, h("b.name", {}, name), h("span.small.grow", {}, cards(seat)), h("b.total", {}, total(seat))),
      h("div.slide", { style: `--far: ${total(seat) / Math.max(...game.scores)}` }, penguin(colour)),
      h("div.fan", {}, values[seat].map((value, index) =>
        index < turned ? card(value, { "data-key": "up" }) : card(null))),
      context.playing && mode === "tournament" && recount(context, seat));

  return [
    scores(context, { value: total }),
    counting
      ? h("section.panel.rink.counting", { "data-key": "counting", "data-suspense": true }, h("h1", {}, t("And the winner is…")),
        h("button.quiet", { onclick: () => set({ turned: beats }) }, t("Show it now")))
      : winner(context, won_on_cards && h("p", {}, t("A tie on points: the most cards wins."))),
    h("section.panel", { "data-key": "lanes", "aria-label": t("Fish cards") },
      h("ul", {}, game.players.map(lane)),
      !counting && mode === "cards" && h("button.quiet.again", { onclick: () => set({ turned: 0 }) }, t("Watch the count again"))),
    !counting && bar(context),
  ];
}
