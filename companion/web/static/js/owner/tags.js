// Enrolling NFC tags: choose where to begin, then tap one tag after another on the pad.

import { works } from "../cradle.js";
import { h, page } from "../dom.js";
import { COLOUR_NAMES, COUNTS, card, cardButton, cardName, colourButton, icon, igloo, iglooButton, notices, thaler } from "../pieces.js";
import { language, t, tn } from "../words.js";
import { tagInUse } from "./warnings.js";

const cardOf = (tag) => ({ numbers: tag.card, copy: tag.card_copy });

/** No two places have the same, so it also tells them apart. */
function invitation(place) {
  if (place.kind === "card") return t("Tap the {card} card on the pad", { card: cardName(cardOf(place)) });
  if (place.kind === "igloo") return t("Tap igloo {count} on the pad", { count: place.igloo });
  return t("Tap each {colour} thaler on the pad", { colour: COLOUR_NAMES[place.colour].toLocaleLowerCase(language) });
}

export function tags({ deck, tags: known, chore, station, order }) {
  const target = chore?.kind === "tags" && chore.target;
  const tagged = (place) => known.filter((tag) => invitation(tag) === invitation(place)).length;
  const choosing = (place, piece) => ({
    "aria-label": tn("{piece}: {n} tag", "{piece}: {n} tags", tagged(place), { piece }),
    "aria-pressed": Boolean(target) && invitation(target) === invitation(place),
    onclick: () => order({ type: "tags", target: place }).then(() => scrollTo(0, 0)),
  });
  const tick = (place) => tagged(place) > 0 && icon("right");

  return [
    h("section.panel", {},
      target ? [
        h("h1", { "aria-live": "polite" }, invitation(target)),
        h("div.big", {}, target.kind === "card" ? card(cardOf(target)) : target.kind === "igloo" ? igloo(target.igloo) : thaler(target.colour)),
        chore.in_use_on && tagInUse(chore.in_use_on, () => order({ type: "confirm" })),
        tagged(target) > 0 && h("button.quiet", { onclick: () => order({ type: "forget-tags", target }) }, t("Forget its tags")),
        h("button.go", { onclick: () => order({ type: "stop" }) }, t("Done")),
      ] : h("p", {}, t("Stick a tag on each piece, and choose one below to begin with or to fix.")),
      notices([!works(station, "pad") && t("This table has no station with a working NFC pad.")])),
    h("section.panel", {}, h("h2", {}, t("Cards")),
      h("div.cards", {}, deck.map((shown) => {
        const place = { kind: "card", card: shown.numbers, card_copy: shown.copy };
        return cardButton(shown, choosing(place, t("Card {card}", { card: cardName(shown) })), tick(place));
      }))),
    h("section.panel", {}, h("h2", {}, t("Igloos")),
      h("div.igloos", {}, COUNTS.map((count) => {
        const place = { kind: "igloo", igloo: count };
        return iglooButton(count, choosing(place, t("Igloo {label}", { label: count })), tick(place));
      }))),
    h("section.panel", {}, h("h2", {}, t("Thalers")),
      h("div.colours", {}, page.colours.map((colour) => {
        const place = { kind: "colour", colour };
        const name = COLOUR_NAMES[colour];
        return colourButton(colour, choosing(place, name), tagged(place) ? `${name} (${tagged(place)})` : name);
      }))),
  ];
}
