// After the last round: everybody enters what is left, and no total is shown.

import { h } from "../dom.js";
import { icon, thaler } from "../pieces.js";
import { bar, scores } from "../table.js";
import { t, tn } from "../words.js";
import { penguin } from "./art.js";
import { entry, fan } from "./hand.js";
import { drawnForIds } from "./round.js";

export function count(context) {
  const { game, local, playing, set } = context;
  const { hands } = game.state;
  const waiting = [...hands.keys()].filter((seat) => hands[seat].unnamed);
  const forMe = waiting.filter((seat) => game.mine.includes(seat) || !game.taken.includes(seat));
  const seat = local.counting ?? game.mine.find((mine) => waiting.includes(mine)) ?? game.mine[0] ?? (waiting.length === 1 ? waiting[0] : undefined);
  const next = forMe.find((other) => other !== seat);

  const progress = ({ name, colour }, other) =>
    h(playing ? "button" : "div.row", playing ? { "aria-pressed": other === seat, onclick: () => set({ counting: other }) } : {},
      thaler(colour),
      h("span.grow", {}, h("div.name", {}, name),
        h("div.small", {}, hands[other].unnamed ? t("{n} to enter", { n: hands[other].unnamed }) : t("Ready!"))),
      !hands[other].unnamed && icon("right"));

  return [
    scores(context, { value: () => "?", detail: (other) => tn("{n} card", "{n} cards", hands[other].cards) }),
    h("section.panel.rink", { "data-key": "count", "data-suspense": true, "aria-label": t("Time to count!") },
      h("h1", {}, t("Time to count!")),
      h("div.hint", {}, drawnForIds(game), h("p.small", {}, t("The totals stay secret until every card is in.")))),
    playing && seat !== undefined && h("section.panel", { "data-key": `cards ${seat}`, "aria-label": t("Fish cards") },
      h("h2", {}, penguin(game.players[seat].colour), t("Your cards, {name}", game.players[seat])),
      // The hand stays after its last card, so that a slip can be seen.
      entry(context, seat, () => set({ counting: seat })),
      fan(context, seat),
      recount(context, seat)),
    h("section.panel", { "data-key": "progress", "aria-label": t("Who is ready?") },
      playing && seat === undefined && h("h2", {}, t("Whose cards?")), h("div.sitters", {}, game.players.map(progress))),
    bar(context, seat !== undefined && next !== undefined && t("Next player"), !hands[seat]?.unnamed && (() => set({ counting: next }))),
  ];
}

export function recount({ game, sends }, seat) {
  const { cards, unnamed } = game.state.hands[seat];
  const holds = (more) => sends({ type: "recount", player: seat, cards: cards + more });
  return h("details", {}, h("summary", {}, t("Not {n} cards?", { n: cards })),
    h("div.row", {},
      h("button.grow", { ...holds(-1), disabled: !unnamed }, t("I have one fewer")),
      h("button.grow", holds(1), t("I have one more"))));
}
