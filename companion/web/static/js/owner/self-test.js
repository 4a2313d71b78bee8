// `igloo doctor` as a page: each part of the box, how to fix it, and the sensors' live traces.

import { PARTS } from "../cradle.js";
import { h } from "../dom.js";
import { icon, notices } from "../pieces.js";

const STATES = { working: "fine", warning: "have a look", failed: "not working", absent: "not found" };
const DECADES = 4; // a trace spans from a ten-thousandth of the sensor's range to all of it

export function selfTest({ health, chore, order }) {
  if (!health) return h("button.go", { onclick: () => order({ type: "self-test" }) }, "Test the box");
  return [
    notices([!health.online && "No station is reporting. Is it switched on, with at least one device? `igloo doctor` on its machine tells more."]),
    health.online && h("section.panel", { "aria-label": "Try it" },
      h("h2", {}, "Try it"),
      h("p.small", {}, "Press each button, tap a tag, hold up a card, shake the cradle. The light should blink white, and the buzzer answer. The game waits meanwhile."),
      h("p", { role: "status" }, chore.seen.map(describe).join(", ") || "Nothing yet.")),
    Object.entries(health.parts).map(([name, part]) =>
      h("section.panel", { "data-key": name, "aria-label": PARTS[name] },
        h("h2", {}, part.state !== "absent" && icon(part.state === "working" ? "right" : "wrong"), `${PARTS[name]}: ${STATES[part.state]}`),
        part.says && h("p.small", {}, part.says),
        part.fix && h(part.state === "absent" ? "p.small" : "p.notice", {}, part.fix),
        health.traces[name] && part.state !== "failed" && trace(health.traces[name]))),
  ];
}

function describe(seen) {
  return seen.colour ?? (seen.uid && `tag ${seen.uid}`) ?? (seen.kind === "sticker" ? `sticker ${seen.sticker}` : seen.kind);
}

function trace(levels) {
  const points = levels.map((level, index) => `${index},${Math.min(-Math.log10(level), DECADES).toFixed(2)}`);
  return h("svg.trace", { viewBox: `0 -0.2 149 ${DECADES + 0.4}`, preserveAspectRatio: "none", role: "img", "aria-label": "The last three seconds" },
    h("polyline", { points: points.join(" ") }));
}
