// The calibration wizard: shakes igloo by igloo, then how well the cradle hears, then a live try.

import { beat, canHear, coaching, countPicker } from "../cradle.js";
import { h } from "../dom.js";
import { COUNTS, giant, icon, igloo, iglooButton, notices, plural } from "../pieces.js";
import { report } from "./report.js";

const GOOD_TAKES = 8;

export function calibration(context) {
  const { chore } = context;
  if (chore?.kind === "wizard" && chore.igloo) return wizard(context);
  if (chore?.kind === "trial") return trial(context);
  return overview(context);
}

function overview(context) {
  const { calibration: { takes, least, fitting, problem, report: results }, station, base, request, order } = context;
  const fewest = Math.min(...Object.values(takes));
  const total = Object.values(takes).reduce((sum, count) => sum + count);
  const goal = fewest < least ? least : fewest < GOOD_TAKES ? GOOD_TAKES : fewest + 2;
  const deaf = !canHear(station);
  const start = fewest >= least ? `Improve it: ${goal} shakes an igloo` : total ? "Go on calibrating" : "Start calibrating";
  return [
    !total && giant(),
    h("section.panel", {},
      h("h1", {}, results ? "The cradle can count" : fitting && fewest >= least ? "Learning…" : "Teach the cradle your igloos"),
      !results && h("p", {}, `Shake each igloo ${least} times, which takes about five minutes. You can stop and go on later.`),
      notices([deaf && "This table has no station with a working microphone or motion sensor.", fewest >= least && !fitting && problem]),
      results && h("button.go", { disabled: deaf, onclick: () => order({ type: "trial" }) }, "Try it"),
      h("button", { class: !results && "go", disabled: deaf, onclick: () => order({ type: "wizard", goal }) }, start),
      results && h("p.small", {}, "Let different people shake: the cradle counts best for hands that it knows.")),
    results && report(results, context),
    total > 0 && h("section.panel", {},
      h("h2", {}, `${plural(total, "shake")} kept`),
      h("p.small", {}, "Tap an igloo to give it more."),
      h("div.igloos", {}, COUNTS.map((count) => iglooButton(count, {
        disabled: deaf,
        onclick: () => order({ type: "wizard", igloo: count, goal: takes[count] + 1 }),
      }, h("span.small", {}, takes[count])))),
      h("a.button", { href: `${base}/takes.zip` }, "Save the recordings"),
      h("button.quiet", {
        onclick: () => confirm(`Delete all ${plural(total, "shake")}? Do this after changing the microphone.`) && request("DELETE", "/takes"),
      }, "Start over")),
  ];
}

function wizard({ chore, calibration: { takes }, cradle, notice, order }) {
  const { igloo: count, goal, next } = chore;
  const full = takes[count] >= goal;
  const done = COUNTS.reduce((sum, each) => sum + Math.min(takes[each], goal), 0);
  const shown = Math.min(goal, GOOD_TAKES);
  return h("section.panel", { "data-key": "wizard" },
    h("progress", { value: done, max: goal * COUNTS.length, "aria-label": "Calibration" }),
    h("h1", {}, full ? `Igloo ${count} is done!` : `Put igloo ${count} in the cradle`),
    h("div.big", {}, full ? [igloo(count), icon("right")] : beat(cradle?.beat_hz, count)),
    h("div.dots", { role: "img", "aria-label": `${takes[count]} of ${goal} shakes` },
      Array.from({ length: shown }, (_, index) => h("span", { class: index < takes[count] - goal + shown && "done" }))),
    !full && h("p.centre", {}, "Shake to this beat for three seconds, then hold still until the beep."),
    notices([notice && (full ? notice : `${notice} Please do that one again.`)]),
    h("button.go", { disabled: !full, onclick: () => order({ type: "confirm" }) },
      !full ? "Listening…" : next ? `Next: igloo ${next}` : "See how well it hears"),
    h("div.row", {},
      h("button.grow", { disabled: !chore.can_redo, onclick: () => order({ type: "take-back" }) }, "Redo the last shake"),
      h("button.grow", { onclick: () => order({ type: "stop" }) }, "Stop for now")));
}

function trial({ chore: { estimate }, cradle, notice, order }) {
  return h("section.panel", { "data-key": "trial" },
    h("h1", {}, !estimate ? "Shake any igloo" : estimate.sure ? `${estimate.count} beads!` : `Probably ${estimate.count} beads`),
    h("div.big", {}, beat(cradle?.beat_hz, estimate?.count)),
    estimate && countPicker({ estimate }),
    notices([notice, coaching(estimate)]),
    h("button.go", { onclick: () => order({ type: "stop" }) }, "Done"));
}
