// The twelve weights on a line, and what to do about those that are off it or too near each other.

import { h } from "../dom.js";
import { COUNTS, notices } from "../pieces.js";
import { language, t, tn } from "../words.js";

/**
 * @typedef {object} Line
 * @property {Record<number, number>} beads Each igloo's weight.
 * @property {{counts: [number, number], add_to: number, beads: number}[]} alike
 * @property {{count: number, weighs_like: number, grade: string}[]} misfilled
 */

// With more pairs than this, paper dots would only make new ones.
const MOST_TO_PART = 4;

/** @param {Line} line */
export function weights(line) {
  const { alike, misfilled } = line;
  const swap = misfilled.find(({ count, weighs_like }) => misfilled.some((other) => other.count === weighs_like && other.weighs_like === count));
  return h("section.panel", { "aria-label": t("The twelve weights") },
    h("h2", {}, t("The twelve weights")),
    chart(line),
    notices(swap ? [t("Igloos {count} and {weighs_like} seem swapped. Check their numbers, and calibrate again.", swap)] : misfilled.map(wronglyFilled)),
    !swap && misfilled.length > 0 &&
      h("p.small", {}, t("Check its number, and that no thaler was in it, and calibrate again. If it stays wrong, play without it and its cards.")),
    notices(alike.length > MOST_TO_PART ? [tooLight(alike)] : alike.map(howToPart)),
    alike.length > 0 && h("p.small", {}, t("Until then, the table is asked about these igloos when it matters.")),
    !alike.length && !misfilled.length && h("p.small", {}, t("Each igloo has a weight of its own, and none looks wrongly filled.")));
}

/** @param {Line["misfilled"][number]} igloo */
function wronglyFilled({ count, weighs_like, grade }) {
  const says = grade === "very-likely" ? t("Igloo {count} is very likely filled wrongly.", { count }) : t("Igloo {count} is possibly filled wrongly.", { count });
  return `${says} ${tn("Beside the others, it weighs like {n} bead.", "Beside the others, it weighs like {n} beads.", weighs_like)}`;
}

/** @param {Line["alike"][number]} pair */
function howToPart({ counts: [one, other], add_to, beads }) {
  return t("Igloos {one} and {other} weigh alike. Stick paper dots under igloo {add_to}, about {beads} times a bead's weight, and calibrate again.",
    { one, other, add_to, beads: beads.toLocaleString(language) });
}

/** @param {Line["alike"]} twins */
function tooLight(twins) {
  const pairs = twins.map(({ counts }) => counts.join("/")).join(", ");
  return t("Many igloos weigh alike: {pairs}. The beads are too light for this board. See that it passes the Test tab, or count from photos.", { pairs });
}

/** @param {Line} line */
function chart({ beads, alike, misfilled }) {
  const all = [2, 13, ...Object.values(beads)];
  const [least, most] = [Math.min(...all), Math.max(...all)];
  /** @param {number} count */
  const x = (count) => 40 + (count - 2) * 24;
  /** @param {number} weight */
  const y = (weight) => 246 - ((weight - least) / (most - least)) * 230;
  /** @param {number} count */
  const kind = (count) => (misfilled.some((each) => each.count === count) ? "wrong" : alike.some(({ counts }) => counts.includes(count)) && "alike");
  const said = COUNTS.map((count) => `${count}: ${beads[count].toLocaleString(language)}`).join("; ");
  return h("svg.weights", { viewBox: "0 0 320 262", role: "img", "aria-label": t("Each igloo's weight, in beads. {weights}", { weights: said }) },
    COUNTS.map((count) => [
      h("line.rule", { x1: 22, x2: 320, y1: y(count), y2: y(count) }),
      h("text.scale", { x: 9, y: y(count) }, count),
    ]),
    h("line", { x1: x(2), y1: y(2), x2: x(13), y2: y(13) }),
    COUNTS.map((count) => h("g", { class: kind(count) },
      h("circle", { cx: x(count), cy: y(beads[count]), r: 11 }),
      h("text", { x: x(count), y: y(beads[count]) }, count))));
}
