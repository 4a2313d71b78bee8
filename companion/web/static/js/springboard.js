// What the springboard asks for, on the game's page and the owner's alike.

import { works } from "./cradle.js";
import { h } from "./dom.js";
import { igloo } from "./pieces.js";
import { t } from "./words.js";

export const EMPTY_PRESS = t("Press the empty board once");

/** @param {{station: object | null, weighs: boolean, busy: boolean}} view */
export function canWeigh({ station, weighs, busy }) {
  return weighs && !busy && works(station, "springboard");
}

/**
 * The board from the side, with an arrow where to press.
 * @param {string | number | null} label The igloo on it, or null for none.
 */
export function board(label) {
  return h("span.springboard", { "aria-hidden": true },
    label !== null && igloo(label),
    h("svg", { viewBox: "0 0 120 44" },
      h("path", { d: "M6 40V14M6 20H92M6 28H92M2 42H118", fill: "none", stroke: "currentColor", "stroke-width": 3, "stroke-linecap": "round" }),
      h("path", { d: "M36 14H118V19H96V31H88V19H36Z", fill: "var(--water)" }),
      h("path", { d: "M103 0H117L110 11Z", fill: "var(--sun)", stroke: "currentColor", "stroke-linejoin": "round" })));
}
