// How well the cradle hears, measured on shakes that it did not learn from.

import { h } from "../dom.js";
import { COUNTS, igloo } from "../pieces.js";
import { t } from "../words.js";

const percent = (share) => Math.round(share * 100);

export function report({ exact, within_one, confusion, doubtful }, { request }) {
  return [
    doubtful.length > 0 && h("section.panel", {},
      h("h2", {}, t("Shakes that sound wrong")),
      h("ul", {}, doubtful.map((take) => doubt(take, request)))),
    h("section.panel", {},
      h("h2", {}, t("Exactly right: {exact}%. Within one: {near}%.", { exact: percent(exact), near: percent(within_one) })),
      h("table.confusion", {},
        h("caption.small", {}, t("Each shake was left out and then counted. Down: the true igloo. Across: what the cradle heard.")),
        h("tr", {}, h("td", { style: "--share: 0" }), COUNTS.map((count) => h("th", { scope: "col" }, count))),
        confusion.map(confusionRow))),
  ];
}

function confusionRow(shakes, row) {
  const total = shakes.reduce((sum, count) => sum + count) || 1;
  return h("tr", {}, h("th", { scope: "row" }, COUNTS[row]), shakes.map((count, column) =>
    h("td", { class: row === column && "hit", style: `--share: ${count / total}` }, count || "")));
}

function doubt({ name, count, sounds_like, message }, request) {
  const path = `/takes/${count}/${encodeURIComponent(name)}`;
  return h("li", { "data-key": name },
    h("p.row", {}, igloo(count), sounds_like ? t("One shake of igloo {count} sounds like {other}.", { count, other: sounds_like }) : message),
    h("div.row", {},
      h("button.grow", { onclick: () => request("DELETE", path) }, t("Delete it")),
      sounds_like && h("button.grow", { onclick: () => request("PUT", path, { count: sounds_like }) },
        t("It was igloo {count}", { count: sounds_like }))));
}
