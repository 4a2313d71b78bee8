// For waiting entries that a page cannot show: says that they were taken, and takes no tap that would build on them.

import { h } from "./dom.js";
import { lastTap } from "./taps.js";
import { t } from "./words.js";

// Then the note moves down to the bar, where it hides nothing.
const AT_FINGER_MS = 4000;

/**
 * Disables the buttons, but for the covers of secrets and the undo of a waiting move.
 * @param {Element} drawn The page, before it is rendered.
 * @param {import("./context.js").Context} context
 * @param {(entry: import("./context.js").Waiting) => boolean} [isShown] Whether the page draws that entry by itself.
 */
export function holdWhileWaiting(drawn, { waiting, local, set }, isShown) {
  const newest = waiting.findLast((entry) => entry.isHeld && entry.event.type !== "rename" && !isShown?.(entry));
  if (!newest) return;
  const canUndo = !["undo", "redo"].includes(newest.event.type);
  for (const button of drawn.querySelectorAll("button")) {
    button.disabled ||= !button.matches(".cover") && !(canUndo && button.matches(".undo"));
  }
  if (local.noted?.id !== newest.event.id) {
    const noted = { id: newest.event.id, y: lastTap().y };
    local.noted = noted;
    setTimeout(() => local.noted === noted && set({ noted: { ...noted, y: 0 } }), AT_FINGER_MS);
  }
  drawn.append(h("p.notice.noted", { "data-key": "noted", role: "status", style: local.noted.y > 0 && `--finger: ${local.noted.y}px` },
    "✓ ", t("Got it: {what}", { what: newest.says }), " ",
    h("small", {}, t("It is waiting for the link. No need to tap again."))));
}
