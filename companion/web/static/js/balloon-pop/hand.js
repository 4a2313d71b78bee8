// Choosing a card.

import { h } from "../dom.js";
import { t } from "../words.js";
import { sign } from "./balloons.js";

export function hand({ game, sends }, seat) {
  const { round, seats } = game.state;
  return h("div.hand", {}, seats[seat].cards.map((card) =>
    h("button.bid", {
      "aria-label": t("Card {card}", { card: card.number }),
      title: meaning(card),
      class: card.spent && "spent",
      disabled: card.spent || !card.fits,
      ...sends({ type: "bid", player: seat, card: card.number, round }),
    }, face(card))));
}

export function face({ number, directions, drops }) {
  return [
    h("b", {}, number),
    h("span.ways", {}, directions.map(sign)),
    h("span.pips", {}, [0, 1, 2, 3].map((place) => h("i", { class: drops.includes(place) && "loose" }))),
  ];
}

function meaning({ directions, drops, spent, fits }) {
  if (spent) return t("Already played");
  if (!fits) return t("No room for this card");
  if (drops.length) return drops.includes(0) ? t("Either way, and you may drop an end balloon") : t("Either way, and you may drop a middle balloon");
  if (directions.length > 1) return t("Either way");
  return directions[0] === "vertical" ? t("Upright") : t("Sideways");
}
