// The pieces, drawn and named.

import { h } from "../dom.js";
import { t, tn } from "../words.js";

const SHEET = new URL("art.svg", import.meta.url).pathname;

export const KEPT = { thaw: t("Thaw"), endurance: t("Endurance"), harpoon: t("Harpoon"), "animal-move": t("Animal move") };

export function art(name) {
  return h("svg.art", { "aria-hidden": true }, h("use", { href: `${SHEET}#${name}` }));
}

/** `kind` is "inuit" or "igloos". Each wears its tribe's shape. */
export function piece(kind, colour) {
  return h("svg.art", { viewBox: "0 0 40 40", "data-colour": colour, "aria-hidden": true },
    h("use", { href: `${SHEET}#${kind === "inuit" ? "inuk" : "igloo"}` }),
    h("use", { href: `#shape-${colour}`, x: 5, y: 15, width: 30, height: 30 }));
}

export function token(picture, badge) {
  return h("span.token", { "aria-hidden": true }, picture, badge && h("i", {}, badge));
}

/** A button with a picture over its words. */
export function tool(picture, label, attributes) {
  return h("button.tool", attributes, picture, h("span", {}, label));
}

export function piecesName(kind, n) {
  return kind === "inuit" ? tn("{n} Inuk", "{n} Inuit", n) : tn("{n} igloo", "{n} igloos", n);
}

export function animalName({ species, value }) {
  return { fish: t("Fish worth {value}", { value }), fox: t("Fox worth {value}", { value }), bear: t("Bear") }[species];
}
