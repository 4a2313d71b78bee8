// The picture of a rattle. More beads make taller bars, and push the marker towards "thick".

import { h } from "./dom.js";
import { t } from "./words.js";

const WIDTH = 288;
const MIDDLE = 42;
const GAUGE = 96;
const INK = "var(--water, #1f6fe0)";

export function rattle({ thickness, bars }) {
  if (!bars.length) return h("p", {}, t("There is no rattle to show."));
  const step = WIDTH / bars.length;
  const strokes = bars.map((bar, index) => `M${(index + 0.5) * step} ${MIDDLE - bar * 0.4}v${bar * 0.8}`);
  const along = (percent) => 10 + (percent / 100) * (WIDTH - 20);
  const ticks = Array.from({ length: 11 }, (_, index) => `M${along(index * 10)} ${GAUGE - 5}v10`);
  const label = (x, anchor, text) =>
    h("text", { x, y: GAUGE + 24, "text-anchor": anchor, "font-size": 14, fill: "currentColor" }, text);
  return h("svg", {
    viewBox: `0 0 ${WIDTH} ${GAUGE + 29}`,
    role: "img",
    "aria-label": t("Picture of the rattle: {thickness} out of 100, from thin to thick", { thickness }),
    style: "display: block; width: 100%; max-width: 360px; margin-inline: auto",
  },
  h("path", { d: strokes.join(""), "stroke-width": step * 0.7, "stroke-linecap": "round", style: `stroke: ${INK}` }),
  h("path", { d: `M${along(0)} ${GAUGE}H${along(100)}${ticks.join("")}`, stroke: "currentColor", opacity: 0.5 }),
  h("path", { d: `M${along(0)} ${GAUGE}H${along(thickness)}`, "stroke-width": 6, "stroke-linecap": "round", style: `stroke: ${INK}` }),
  h("circle", { cx: along(thickness), cy: GAUGE, r: 8, fill: "#ffc42e", stroke: "currentColor", "stroke-width": 2 }),
  label(4, "start", t("thin rattle")),
  label(WIDTH - 4, "end", t("thick rattle")));
}
