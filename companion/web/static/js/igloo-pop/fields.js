// What can be corrected in an entry of Igloo Pop.

import { COUNTS } from "../pieces.js";
import { t } from "../words.js";

const STANDARD_DECK = [1, 2, 3].flatMap((size) => COUNTS.slice(size - 1).map((_, first) => COUNTS.slice(first, first + size)));

export default function fields(event, { players, options }) {
  if (event.type !== "claim") return [];
  const faces = new Map((options.deck ?? STANDARD_DECK).map((card) => [card.join("-"), card]));
  const { card_copy, ...anyCopy } = event;
  return [
    { label: t("Card"), value: event.card, choices: [...faces].map(([name, card]) => [card, name]), change: (card) => ({ ...anyCopy, card }) },
    { label: t("Thaler"), value: event.player, choices: players.map(({ name }, seat) => [seat, name]), change: (player) => ({ ...event, player }) },
    {
      label: t("Beads"),
      value: event.igloo,
      choices: [[null, "?"], ...COUNTS.map((count) => [count, count])],
      change: (igloo) => ({ ...event, igloo, estimated: false }),
    },
  ];
}
