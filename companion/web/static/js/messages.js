// Over the top of the page: entries that wait or were refused, and requests between phones.

import { h, page } from "./dom.js";
import { ENTERED_TWICE, amend, entries, hasLink, isLate, isUnsent } from "./outbox.js";
import { requests } from "./requests.js";
import { t, tn } from "./words.js";

/** @typedef {import("./context.js").Context} Context */

/** @param {Context} context */
export function messages(context) {
  const waiting = entries().filter((entry) => entry.waited && !entry.quiet && !entry.answer && (!entry.photo || entry.refusal || !hasLink()));
  const refused = waiting.find((entry) => entry.refusal);
  return [
    refused ? refusal(refused, waiting.filter(isUnsent).length, context) : waiting.length > 0 && outbox(waiting),
    context.local.edit?.length > 0 && !context.local.setup &&
      h("button.unapplied", { "data-key": "edit", onclick: () => context.editRound({}) }, t("A correction does not count yet. Finish it")),
    context.playing && context.game && requests(context.game, page.owner),
  ];
}

/** @param {import("./outbox.js").Entry[]} waiting */
function outbox(waiting) {
  return h("details.outbox", { "data-key": "outbox" },
    h("summary", {}, h("span", { role: "status" }, tn("{n} entry is waiting for the link", "{n} entries are waiting for the link", waiting.length))),
    h("ol", {}, waiting.map(({ says }) => h("li", {}, says))));
}

/** @param {import("./outbox.js").Entry} entry @param {number} behind @param {Context} context */
function refusal(entry, behind, { game, round, editRound }) {
  const { id, source, since: _, nth: __, ...event } = entry.body;
  const isThisGame = entry.game === game?.id;
  // Whatever it was refused for, its round may have ended since.
  const hasMissed = isLate(entry.refusal) || (isThisGame && event.type && event.round && (event.round < game.state.round || game.finished));
  const canAdd = isThisGame && hasMissed && event.type && event.round;
  const drop = () => amend(id, null);
  const again = () => amend(id, { refusal: undefined, body: { ...entry.body, ...(isThisGame && event.type && { since: game.revision }) } });
  const addLate = () => editRound({ round: event.round, late: { type: event.type, ...event }, onAdded: drop });
  function intoThisRound() {
    const body = { id, source, ...event, ...(event.type ? { round: game.state.round, since: entry.body.since } : { round }) };
    const path = entry.path.replace(/round=[^&]*/, `${new URLSearchParams({ round })}`);
    amend(id, { refusal: undefined, body, path, photo: entry.photo && { ...entry.photo, round: game.state.round } });
  }
  if (entry.refusal?.code === ENTERED_TWICE) {
    return h("section.panel", { "data-key": id, "aria-label": t("Not entered") },
      h("b", { role: "alert" }, t("You took back {what}, but another phone entered it too.", { what: entry.refusal.error })),
      h("div.row", {}, h("button.grow", { onclick: drop }, t("Keep it")), h("button.grow", { onclick: again }, t("Take it back for everyone"))));
  }
  return h("section.panel", { "data-key": id, "aria-label": t("Not entered") },
    h("b", {}, t("Not entered: {what}", { what: entry.says })),
    h("p.notice", { role: "alert" }, entry.refusal?.error),
    behind > 0 && h("p.small", {}, tn("{n} more is waiting behind it.", "{n} more are waiting behind it.", behind)),
    canAdd && h("button.go", { onclick: addLate }, t("Add it to round {round}", event)),
    h("div.row", {},
      h("button.grow", { onclick: drop }, t("Leave it out")),
      !hasMissed && h("button.grow", { onclick: again }, t("Try again")),
      hasMissed && isThisGame && !game.finished && h("button.grow", { onclick: intoThisRound }, t("It is for this round"))));
}
