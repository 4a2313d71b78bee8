// Choosing a card.

import { h } from "../dom.js";
import { t } from "../words.js";
import { sign } from "./balloons.js";

export function hand({ game, sends }, seat) {
  const { round, seats, cards } = game.state;
  const { spent, no_room } = seats[seat];
  const held = cards.map((card) => ({ ...card, spent: spent.includes(card.number), fits: !no_room.includes(card.number) }));
  return h("div.hand", {}, held.map((card) =>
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
