// Enrolling NFC tags: choose where to begin, then tap one tag after another on the pad.

import { works } from "../cradle.js";
import { h, page } from "../dom.js";
import { COUNTS, card, cardButton, cardName, colourButton, icon, igloo, iglooButton, notices, thaler } from "../pieces.js";

const cardOf = (tag) => ({ numbers: tag.card, copy: tag.card_copy });
const nameOf = (tag) =>
  ({ card: () => `the ${cardName(cardOf(tag))} card`, colour: () => `a ${tag.colour} thaler`, igloo: () => `igloo ${tag.igloo}` })[tag.kind]();

export function tags({ deck, tags: known, chore, station, notice, order }) {
  const target = chore?.kind === "tags" && chore.target;
  const tagged = (place) => known.filter((tag) => nameOf(tag) === nameOf(place)).length;
  const choosing = (place) => ({
    "aria-pressed": Boolean(target) && nameOf(target) === nameOf(place),
    onclick: () => order({ type: "tags", target: place }).then(() => scrollTo(0, 0)),
  });
  const tick = (place) => tagged(place) > 0 && icon("right");

  return [
    h("section.panel", {},
      target ? [
        h("h1", {}, `Tap ${nameOf(target)} on the pad`),
        h("div.big", {}, target.kind === "card" ? card(cardOf(target)) : target.kind === "igloo" ? igloo(target.igloo) : thaler(target.colour)),
        notices([notice]),
        tagged(target) > 0 && h("button.quiet", { onclick: () => order({ type: "forget-tags", target }) }, "Forget its tags"),
        h("button.go", { onclick: () => order({ type: "stop" }) }, "Done"),
      ] : h("p", {}, "Stick a tag on each piece, and choose one below to begin with or to fix."),
      notices([!works(station, "pad") && "This table has no station with a working NFC pad."])),
    h("section.panel", {}, h("h2", {}, "Cards"),
      h("div.cards", {}, deck.map((shown) => {
        const place = { kind: "card", card: shown.numbers, card_copy: shown.copy };
        return cardButton(shown, choosing(place), tick(place));
      }))),
    h("section.panel", {}, h("h2", {}, "Igloos"),
      h("div.igloos", {}, COUNTS.map((count) => {
        const place = { kind: "igloo", igloo: count };
        return iglooButton(count, choosing(place), tick(place));
      }))),
    h("section.panel", {}, h("h2", {}, "Thalers"),
      h("div.colours", {}, page.colours.map((colour) => {
        const place = { kind: "colour", colour };
        return colourButton(colour, choosing(place), tagged(place) ? `${colour}: ${tagged(place)}` : colour);
      }))),
  ];
}
