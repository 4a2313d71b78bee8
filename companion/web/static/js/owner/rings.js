// Calibrating the springboard in one pass, the weights that it found, and a live try.

import { countPicker, works } from "../cradle.js";
import { h } from "../dom.js";
import { notices } from "../pieces.js";
import { EMPTY_PRESS, board } from "../springboard.js";
import { t } from "../words.js";
import { weights } from "./weights.js";

/**
 * @typedef {object} Pass
 * @property {"rings"} kind
 * @property {string} step
 * @property {number} done
 * @property {number} steps
 * @property {number} igloo 0 is the empty board.
 * @property {number | null} last
 * @property {"like-the-last" | "unlike-before" | null} query
 * @property {boolean} was_empty
 *
 * @typedef {{kind: "ring-trial", needs_zero: boolean, estimate: {count: number, sure: boolean} | null}} Trial
 *
 * @typedef {object} Context
 * @property {Pass | Trial | null} chore
 * @property {{fitting: boolean, problem: string | null, line: import("./weights.js").Line | null}} springboard
 * @property {object | null} station
 * @property {string | null} notice
 * @property {(order: object) => Promise<unknown>} order
 */

/** @param {Context} context */
export function rings(context) {
  if (context.chore?.kind === "rings") return pass(context.chore, context);
  if (context.chore?.kind === "ring-trial") return trial(context.chore, context);
  return overview(context);
}

/** @param {Context} context */
function overview({ springboard: { fitting, problem, line }, station, order }) {
  if (fitting) return h("section.panel", {}, h("h1", { "aria-live": "polite" }, t("Learning…")));
  const absent = !works(station, "springboard");
  const start = h("button", { class: !line && "go", disabled: absent, onclick: () => order({ type: "rings" }) },
    line ? t("Calibrate again") : t("Start calibrating"));
  return [
    h("section.panel", { "data-key": line ? "calibrated" : "new" },
      h("h1", {}, line ? t("The springboard can count") : t("Teach the springboard your igloos")),
      !line && h("p", {}, t("Stick on any stickers and tags first, and lay the igloos in a row from 2 to 13. You will go up the row and back, in under three minutes.")),
      notices([absent && t("This table has no station with a working springboard."), problem]),
      line ? h("button.go", { disabled: absent, onclick: () => order({ type: "ring-trial" }) }, t("Try it")) : start),
    line && weights(line),
    line && h("section.panel", {},
      h("p.small", {}, t("Calibrate again after adding a sticker or a tag, or adjusting the board.")),
      start),
  ];
}

/**
 * @param {Pass} chore
 * @param {Context} context
 */
function pass({ step, done, steps, igloo: count, last, query, was_empty }, { notice, order }) {
  const queries = {
    "like-the-last": t("That weighs like igloo {last}. Is igloo {count} on the board? If not, put it on and press again.", { last, count }),
    "unlike-before": t("Igloo {count} weighed something else before. Is it on the board? If not, put it on and press again.", { count }),
  };
  return h("section.panel", { "data-key": "rings" },
    h("progress", { value: done, max: steps, "aria-label": t("Calibration") }),
    h("h1", { "aria-live": "polite" }, count ? t("Put igloo {count} on the board", { count }) : EMPTY_PRESS),
    !query && h("div.big", {}, board(count || null)),
    !query && h("p.centre", {}, t("Press the tab down, let go, and wait for the beep.")),
    h("div.row", {},
      h("button.grow", { disabled: !done, onclick: () => order({ type: "redo-ring", step }) }, t("Redo the last one")),
      h("button.grow", { onclick: () => (done < 3 || confirm(t("Stop, and forget this pass?"))) && order({ type: "stop" }) }, t("Stop"))),
    notices([query ? queries[query] : was_empty ? t("That weighs like the empty board. If an igloo is on it, take it off and press, to start afresh.") : notice]),
    query && h("button.go", { onclick: () => order({ type: "keep-ring", step }) }, t("Yes, it is igloo {count}", { count })));
}

/**
 * @param {Trial} chore
 * @param {Context} context
 */
function trial({ estimate, needs_zero }, { notice, order }) {
  const zeroing = needs_zero && !estimate?.sure;
  const says = zeroing ? EMPTY_PRESS
    : !estimate ? t("Put any igloo on the board, and press")
    : estimate.sure ? t("{count} beads!", estimate) : t("Probably {count} beads", estimate);
  return h("section.panel", { "data-key": "trial" },
    h("h1", { "aria-live": "polite" }, says),
    h("div.big", {}, board(zeroing ? null : (estimate?.count ?? "?"))),
    h("button.go", { onclick: () => order({ type: "stop" }) }, t("Done")),
    notices([notice]),
    estimate && countPicker({ estimate, choose: undefined }));
}
