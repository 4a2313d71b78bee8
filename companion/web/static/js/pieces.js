// Thalers, cards and igloos, drawn.

import { h } from "./dom.js";
import { t } from "./words.js";

export const COUNTS = Array.from({ length: 12 }, (_, index) => index + 2);

export const COLOUR_NAMES = {
  red: t("Red"),
  green: t("Green"),
  violet: t("Violet"),
  black: t("Black"),
  yellow: t("Yellow"),
  orange: t("Orange"),
  blue: t("Blue"),
  white: t("White"),
};

export function icon(name, className = "icon") {
  return h("svg", { class: className, "aria-hidden": true }, h("use", { href: `#${name}` }));
}

export function giant() {
  return h("svg.giant", { viewBox: "0 0 160 110", "aria-hidden": true }, h("use", { href: "#giant" }));
}

export function thaler(colour) {
  return h("svg.thaler", { "data-colour": colour, "aria-hidden": true },
    h("use", { href: "#coin" }), h("use", { href: `#shape-${colour}` }));
}

export function cardName({ numbers, copy = 1 }) {
  return copy > 1 ? t("{card} (copy {copy})", { card: numbers.join("-"), copy }) : numbers.join("-");
}

export function sameCard(one, other) {
  return Boolean(one && other) && cardName(one) === cardName(other);
}

export function card({ numbers, copy = 1 }) {
  const points = 4 - numbers.length;
  return h("span.card", { "data-points": points, role: "img", "aria-label": t("Card {card}", { card: cardName({ numbers, copy }) }) },
    h("span.numbers", {}, numbers.map((number) => h("span", {}, number))),
    h("span.stars", {}, Array.from({ length: points }, () => icon("star", ""))),
    copy > 1 && h("span.copy", {}, `#${copy}`));
}

export function cardButton(shown, attributes, ...badges) {
  return h("button.piece", { "aria-label": t("Card {card}", { card: cardName(shown) }), ...attributes }, card(shown), badges);
}

export function igloo(label) {
  return h("span.igloo", {},
    h("svg", { viewBox: "0 0 64 48", "aria-hidden": true }, h("use", { href: "#igloo" })), h("b", {}, label));
}

export function iglooButton(count, attributes, ...below) {
  return h("button.piece", { "aria-label": t("{count} beads", { count }), ...attributes }, igloo(count), below);
}

export function colourButton(colour, attributes, label = COLOUR_NAMES[colour]) {
  return h("button", { type: "button", ...attributes }, thaler(colour), label);
}

export function notices(texts) {
  return h("div", { role: "status", hidden: !texts.some(Boolean) },
    h("ul", {}, texts.filter(Boolean).map((text) => h("li.notice", {}, text))));
}

/** A row of buttons, of which one is pressed. Each option is `[value, label, detail]`. */
export function choice(chosen, options, choose) {
  return h("div.row.choice", {}, options.map(([value, label, detail]) =>
    h("button", { type: "button", "aria-pressed": chosen === value, onclick: () => choose(value) },
      label, detail && h("small", {}, detail))));
}
