// Making the deck match the cards in the box.

import { h, page } from "../dom.js";
import { COUNTS, card, cardButton, cardName, iglooButton, sameCard } from "../pieces.js";
import { stickerLinks } from "../sticker-links.js";
import { t, tn } from "../words.js";

export function deck({ deck: cards, edited, local, set, request }) {
  const save = async (kept) => {
    if (await request("PUT", "/deck", { cards: kept?.map(({ numbers }) => numbers) ?? null })) set({ card: null, numbers: [] });
  };
  const chosen = cards.find((other) => sameCard(other, local.card));
  const { numbers } = local;
  const toggle = (number) =>
    set({ numbers: numbers.includes(number) ? numbers.filter((other) => other !== number) : [...numbers, number].sort((a, b) => a - b) });

  return [
    h("section.panel", {},
      h("h2", {}, tn("{n} card in the deck", "{n} cards in the deck", cards.length)),
      h("p.small", {}, t("The rulebook does not list the cards. If yours differ, or one is lost, change them here for the next game.")),
      h("div.cards", {}, cards.map((shown) =>
        cardButton(shown, { "aria-pressed": shown === chosen, onclick: () => set({ card: shown }) }))),
      h("button", { disabled: !chosen, onclick: () => save(cards.filter((other) => other !== chosen)) },
        chosen ? t("Take out {card}", { card: cardName(chosen) }) : t("Tap a card to take it out"))),
    h("section.panel", {},
      h("h2", {}, t("Add a card with one to three numbers")),
      h("div.igloos", {}, COUNTS.map((number) => iglooButton(number, {
        "aria-pressed": numbers.includes(number),
        disabled: numbers.length === 3 && !numbers.includes(number),
        onclick: () => toggle(number),
      }))),
      h("button.go", { disabled: !numbers.length, onclick: () => save([...cards, { numbers }]) },
        t("Add"), numbers.length > 0 && card({ numbers }))),
    h("section.panel", {},
      h("h2", {}, t("Stickers for a camera")),
      stickerLinks(page.table)),
    edited && h("button.quiet", { onclick: () => confirm(t("Forget your changes to the deck?")) && save(null) }, t("Back to the standard deck")),
  ];
}
