// For a page that cannot show its waiting entries: says that they were taken, and takes no tap that would build on them.

import { h } from "./dom.js";
import { lastTap } from "./taps.js";
import { t } from "./words.js";

// Then the note moves down to the bar, where it hides nothing.
const AT_FINGER_MS = 4000;

/**
 * Disables the buttons, but for the covers of secrets, those marked `data-queues`, and the undo of a waiting move.
 * @param {Element} drawn The page, before it is rendered.
 * @param {import("./context.js").Context} context
 */
export function holdWhileWaiting(drawn, { waiting, local, set }) {
  const unseen = waiting.filter(({ event }) => event.type !== "rename");
  const newest = unseen.at(-1);
  if (!newest) return;
  const canUndo = !["undo", "redo"].includes(newest.event.type);
  for (const button of drawn.querySelectorAll("button")) {
    button.disabled ||= !button.matches(".cover, [data-queues]") && !(canUndo && button.matches(".undo"));
  }
  if (local.noted?.id !== newest.event.id) {
    const noted = { id: newest.event.id, y: lastTap().y };
    local.noted = noted;
    setTimeout(() => local.noted === noted && set({ noted: { ...noted, y: 0 } }), AT_FINGER_MS);
  }
  const times = unseen.filter(({ says }) => says === newest.says).length;
  drawn.append(h("p.notice.noted", { "data-key": "noted", role: "status", style: local.noted.y > 0 && `--finger: ${local.noted.y}px` },
    "✓ ", t("Got it: {what}", { what: newest.says }), times > 1 && ` × ${times}`, " ",
    h("small", {}, t("It is waiting for the link. No need to tap again."))));
}
