// The phones that have been calibrated as this table's station.

import { h } from "../dom.js";
import { t, tn } from "../words.js";

/**
 * @param {object} context
 * @param {{listening: string, phones: {id: string, name: string, takes: number}[]}} context.microphones
 * @param {(method: string, path: string) => Promise<unknown>} context.request
 */
export function microphones({ microphones: { listening, phones }, request }) {
  const current = phones.find(({ id }) => id === listening);
  return phones.length > 0 && h("section.panel", { "aria-label": t("Microphones") },
    h("h2", {}, t("Microphones")),
    h("p.small", {}, t("Each has a calibration of its own."), " ",
      current ? t("This page is about {name}.", current) : listening ? t("This page is about a new phone.") : t("This page is about the box's own.")),
    h("ul", {}, phones.map(({ id, name, takes }) =>
      h("li.row", { "data-key": id },
        h("span.grow", {}, h("b", {}, name), h("div.small", {}, tn("{n} shake kept", "{n} shakes kept", takes))),
        h("button.quiet", { onclick: () => confirm(t("Delete the calibration of {name}?", { name })) && request("DELETE", `/microphones/${id}`) }, t("Delete it"))))));
}
