// Waiting for the link to the table, and saying so.

import { h } from "./dom.js";
import { t } from "./words.js";

export const RETRY_MS = 700;
export const SLOW_MS = 700;

/** Resolves once the server answers, and not just a proxy in front of it. */
export async function linkIsUp() {
  const probe = () => fetch("/static/icon.svg", { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout?.(3000) });
  while (!(await probe().catch(() => null))?.ok) await pause(RETRY_MS);
}

/**
 * Shows a sheet whose modules may have to be fetched. A browser remembers a failed import, so none is tried without the link.
 * @typedef {(context: import("./context.js").Context) => unknown} Sheet
 * @param {() => Promise<Sheet>} prepare
 * @param {(sheet: Sheet) => void} show
 * @param {(sheet: Sheet) => boolean} isShown
 */
export async function showWithLink(prepare, show, isShown) {
  const meanwhile = () => needsLink();
  const ready = linkIsUp().then(prepare);
  const isQuick = await Promise.race([ready, pause(SLOW_MS)]);
  if (!isQuick) show(meanwhile);
  const sheet = await ready;
  if (isQuick || isShown(meanwhile)) show(sheet);
}

export function needsLink() {
  return h("p.notice", { role: "status" }, t("This needs the link to the table. It will go on as soon as that is back."));
}

/** @param {number} milliseconds @returns {Promise<void>} */
export function pause(milliseconds) {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}

export function isLinked() {
  return Boolean(document.getElementById("link-down")?.hidden);
}
