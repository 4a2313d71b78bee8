// Penguins, fish, IDs and fish cards, drawn.

import { h } from "../dom.js";
import { thaler } from "../pieces.js";

const picture = (name, viewBox, attributes, ...parts) =>
  h(`svg.${name}`, { viewBox, "aria-hidden": true, ...attributes }, parts);

export const times = (number, make) => Array.from({ length: number }, (_, index) => make(index));

/** Each wears its colour's shape on its belly, and a catcher wears a cap. */
export function penguin(colour, cap = false) {
  return picture("penguin", "0 0 48 54", { "data-colour": colour },
    h("path.beak", { d: "M10 53q6-9 13 0zM25 53q7-9 13 0z" }),
    h("path.coat", { d: "M11 24Q1 33 2 41q6-2 9-7M37 24q10 9 9 17-6-2-9-7" }),
    h("path.coat", { d: "M24 5c9 0 13 7 13 16 7 16 3 30-13 30S4 37 11 21c0-9 4-16 13-16z" }),
    h("path", { fill: "#fff", d: "M24 15c5-6 11-1 10 6 5 14 3 27-10 27S9 35 14 21c-1-7 5-12 10-6z" }),
    [19, 29].map((cx) => h("circle", { cx, cy: 19, r: 2, fill: "#10264a" })),
    h("path.beak", { d: "M20 22.5h8L24 27z" }),
    h("use.badge", { href: `#shape-${colour}`, x: 10, y: 24, width: 28, height: 28 }),
    cap && [
      h("path", { fill: "#173a6b", stroke: "#cfe6ff", d: "M11 11L8 4q16-7 32 0l-3 7 3 3q-16 2-32 0z" }),
      h("circle", { cx: 24, cy: 6.5, r: 3, fill: "#ffc42e" }),
    ]);
}

export function fish(taken = true) {
  return picture("fish", "0 0 32 22", { class: !taken && "waiting" },
    h("path", { d: "M2 11Q12-3 23 8l7-5q-2 8 0 16l-7-5Q12 25 2 11z" }), h("circle", { cx: 9, cy: 10, r: 1.6 }));
}

export function fishes(taken, left) {
  return h("span.fishes", {}, times(taken + left, (index) => fish(index < taken)));
}

export function idCard(colour) {
  return h("span.id", {}, thaler(colour));
}

/** With no value, its back. */
export function card(value, attributes) {
  return h("span.fish-card", { "data-value": value ?? "back", ...attributes },
    h("b", {}, value ?? "?"), value && h("span.fishes", {}, times(value, () => fish())));
}

export function flag() {
  return picture("icon", "0 0 24 24", {},
    h("path", { d: "M4 23V2h17v12H4", fill: "#fff", stroke: "#10264a", "stroke-width": 2 }),
    h("path", { d: "M4 2h6v6H4zM10 8h6v6h-6zM16 2h5v6h-5z", fill: "#10264a" }));
}
