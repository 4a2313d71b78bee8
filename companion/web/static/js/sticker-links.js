// The way to a table's sticker sheet.

import { h } from "./dom.js";
import { t } from "./words.js";

/** In a new tab, so that a form that is half filled in stays. @param {number | string} table */
export function stickerLinks(table) {
  return h("div.row", {}, Object.entries({ a4: t("A4 sheet"), letter: t("Letter sheet") }).map(([paper, label]) =>
    h("a.button.grow", { href: `/tables/${table}/stickers-${paper}.pdf`, target: "_blank" }, label)));
}
