// How well the owner's own igloos are counted, the set that those figures rest on, and whether photos are kept.

import { works } from "../cradle.js";
import { h } from "../dom.js";
import { choice } from "../pieces.js";
import { t, tn } from "../words.js";

/**
 * @typedef {{right: number, of: number}} Score
 * @typedef {{shakes?: (Score & {phone: string, taught: number, from_games: number})[], rings?: Score, photos?: Score & {photos: number}}} Scores
 * @typedef {{on: boolean, kept: number, most_megabytes: number}} Photos
 *
 * @typedef {object} Context
 * @property {{scores: Scores, photos: Photos}} dataset
 * @property {object | null} station
 * @property {string} base
 * @property {(method: string, path: string, body?: object) => Promise<unknown>} request
 */

// With fewer, one more recording would move the percentage by over ten points.
const ENOUGH = 10;

/** @param {Context} context */
export function accuracy({ dataset: { scores, photos }, station, base, request }) {
  return [
    h("section.panel", { "aria-label": t("On your own igloos") },
      h("h1", {}, t("On your own igloos")),
      figures(scores, works(station, "springboard")),
      h("a.button.go", { href: `${base}/set.zip` }, t("Save the recordings")),
      h("p.small", {}, t("One zip, with the true counts. Shakes may hold voices, so listen before you share it."))),
    keeping(photos, request),
  ];
}

/** @param {Scores} scores @param {boolean} hasSpringboard */
function figures({ shakes, rings, photos }, hasSpringboard) {
  return h("ul.accuracy", {},
    (hasSpringboard || Boolean(rings?.of)) && figure(t("Springboard"), rings, t("Nothing to test on yet. In a game, look under an igloo after weighing it, and tap its number."), (score) => [
      t("Igloos weighed exactly: {right} of {of}", score),
      t("Only igloos that somebody looked under, or that a tag or photo read. Those are mostly the doubtful ones, so the rest may do better.")]),
    (shakes ?? [undefined]).map((heard) =>
      figure(heard ? heard.phone || t("Cradle") : t("Shakes"), heard, t("Nothing to test on yet. Play with it, or improve its calibration another day."), (score) => [
        t("Shakes counted exactly: {right} of {of}", score),
        t("Taught by {taught} shakes from other sittings.", score),
        score.from_games > 0 && t("Test shakes from games are mostly the doubtful ones.")])),
    figure(t("Photos"), photos, t("Nothing to test on yet. Keep photos, and play a round."), (score) => [
      t("Stakes read right: {right} of {of}", score),
      tn("From {n} photo.", "From {n} photos.", score.photos),
      t("A mistake that nobody corrected counts as right.")]));
}

/**
 * @template {Score} S
 * @param {string} title
 * @param {S | undefined} score
 * @param {string} lacking
 * @param {(score: S) => (string | false)[]} words The count, and then what it rests on.
 */
function figure(title, score, lacking, words) {
  const [told, ...notes] = !score ? [t("Working it out…")] : score.of > 0 ? words(score) : [false, lacking];
  return h("li", {},
    h("h2", {}, h("span.grow", {}, title),
      score && score.of >= ENOUGH && h("b", {}, t("{percent}%", { percent: Math.round(100 * score.right / score.of) }))),
    h("p", { role: "status" }, told),
    h("p.small", {}, notes.filter(Boolean).join(" ")));
}

/** @param {Photos} photos @param {Context["request"]} request */
function keeping({ on, kept, most_megabytes }, request) {
  const forget = () => confirm(t("Delete the kept photos for good?")) && request("DELETE", "/photos");
  return h("section.panel", { "aria-label": t("Keep a photo of each round?") },
    h("h2", {}, t("Keep a photo of each round?")),
    h("p", {}, t("Photos may show people, so ask them first. The players' phones say that photos are kept.")),
    choice(on, [[false, t("No")], [true, t("Yes, keep them")]], (/** @type {boolean} */ wanted) => request("PUT", "/photos", { on: wanted })),
    h("p.small", {}, t("The newest {most_megabytes} MB stay. They are in no backup, and restoring one deletes them.", { most_megabytes })),
    kept > 0 && h("button", { onclick: forget }, tn("Delete the {n} photo", "Delete all {n} photos", kept)));
}
