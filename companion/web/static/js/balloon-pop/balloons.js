// Balloons and signs, drawn and named. A balloon is its letter in the record.

import { h } from "../dom.js";
import { t } from "../words.js";

export const BALLOONS = {
  r: t("red"),
  g: t("green"),
  b: t("blue"),
  y: t("yellow"),
  w: t("white"),
  R: t("red with a star"),
  G: t("green with a star"),
  B: t("blue with a star"),
  Y: t("yellow with a star"),
};

const SKIN = "M20 1C43 1 42 31 22 38l2.5 4h-9l2.5-4C-2 31-3 1 20 1z";
const STAR = "m20 3 4.9 8.7 9.8 2-6.7 7.4 1.1 9.9-9.1-4.2-9.1 4.2 1.1-9.9-6.7-7.4 9.8-2z";
const SIGNS = {
  vertical: "M12 3v18M7 8l5-5 5 5M7 16l5 5 5-5",
  horizontal: "M3 12h18M8 7l-5 5 5 5M16 7l5 5-5 5",
  flip: "M4 8h16l-4-4M20 16H4l4 4",
  erase: "M9 5h12v14H9l-7-7zM12 9l5 6M17 9l-5 6",
  drop: "M6 6l12 12M18 6 6 18",
  up: "M12 20V5M5 11l7-7 7 7",
  then: "M4 12h15M13 6l6 6-6 6",
  flag: "M6 22V3l14 5-14 6",
  done: "M4 13l5 6L20 6",
};

/** The initial of its colour tells it apart without the colour. "symbol" stands for any with a star. */
export function balloon(letter, attributes) {
  const colour = letter.toLowerCase();
  const starred = letter !== colour || letter === "symbol";
  const initial = colour === "w" ? "?" : BALLOONS[colour]?.[0].toUpperCase();
  return h("svg.balloon", { viewBox: "0 0 40 44", "data-balloon": colour, "aria-hidden": true, ...attributes },
    h("path.skin", { d: SKIN }),
    starred ? h("path.star", { d: STAR }) : h("path.shine", { d: "M8.5 14q1.5-6 7-8" }),
    h("text", { x: 20, y: starred ? 22.5 : 26 }, initial));
}

export function sign(name) {
  return h("svg.sign", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: SIGNS[name] }));
}

export function listed(letters) {
  return [...letters].map((letter) => BALLOONS[letter]).join(", ");
}
