// The server's warnings about its data. One that is only news, such as a restore, can be closed on each phone.

import { h, render } from "./dom.js";
import { notices } from "./pieces.js";
import { t } from "./words.js";

const CLOSED = "closed news";

/** @param {{warnings?: string[], news?: {id: string, says: string} | null}} view */
export function drawWarnings(view) {
  const { warnings = [], news } = view;
  const isClosed = news && localStorage.getItem(CLOSED) === news.id;
  const close = () => {
    localStorage.setItem(CLOSED, news?.id ?? "");
    drawWarnings(view);
  };
  render(document.getElementById("warnings"),
    notices(warnings.filter((text) => !isClosed || text !== news.says)),
    news && !isClosed && h("div.stack", {}, h("button", { onclick: close }, t("OK"))));
}
