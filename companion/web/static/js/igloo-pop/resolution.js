// A round explained: who won each card, and where each thaler went and why.

import { h } from "../dom.js";
import { card, icon, igloo, thaler } from "../pieces.js";
import { t, tn } from "../words.js";

export function resolution({ state, players }) {
  const { round, cards, gains } = state.resolution;
  return h("section", { "data-key": `round ${round}`, "aria-label": t("Round {round} explained", { round }) },
    h("ul", {},
      h("li.panel", {},
        h("h2.centre", {}, cards.length ? t("Round {round}", { round }) : t("Round {round}: nobody staked", { round })),
        h("p.gains", {}, players.map(({ name, colour }, seat) =>
          h("span.row", {}, thaler(colour), name, " ", gain(gains[seat]))))),
      cards.map((result, order) =>
        h("li.panel.result", { style: `--order: ${order}` },
          headline(result, players),
          h("ul", {}, result.thalers.map((staked) => fate(staked, players)))))));
}

function gain(points) {
  return h("span", { class: points > 0 ? "good" : points < 0 && "bad" }, points < 0 ? `−${-points}` : `+${points}`);
}

function headline(result, players) {
  if (result.winner === null) return h("h2", {}, card(result.card), t("Nobody was right. The card stays."));
  const { name, colour } = players[result.winner];
  return h("h2", {}, card(result.card), h("span.grow", {}, tn("{name} wins the card: {n} point!", "{name} wins the card: {n} points!", result.card.points, { name })), thaler(colour));
}

function fate(staked, players) {
  const { name, colour } = players[staked.player];
  const story = {
    "highest-right": t("{name} is right, and gets the thaler back.", { name }),
    right: t("{name} is right too, but lower. The thaler comes back.", { name }),
    wrong: t("{name} is wrong. {taker} takes the thaler.", { name, taker: players[staked.to]?.name }),
    "winners-own-wrong": t("{name} is wrong here. The thaler leaves the game.", { name }),
    "nobody-right": t("{name} is wrong. The thaler leaves the game.", { name }),
  }[staked.why];
  return h("li.row", {},
    h("span.marked", {}, igloo(staked.estimated ? `${staked.igloo}?` : staked.igloo), icon(staked.fate === "home" ? "right" : "wrong")),
    thaler(colour),
    h("span.grow", {}, story));
}
