// Over the top of the page: entries that wait or were refused, and a request between phones.

import { h, page } from "./dom.js";
import { amend, entries, isOvertaken } from "./outbox.js";
import { send } from "./server.js";
import { t, tn, together } from "./words.js";

/** @typedef {import("./context.js").Context} Context */

/** @param {Context} context */
export function messages(context) {
  const waiting = entries().filter((entry) => entry.waited && !entry.quiet);
  const refused = waiting.find((entry) => entry.refusal);
  return [
    refused ? refusal(refused, waiting.filter((entry) => !entry.refusal).length, context) : waiting.length > 0 && outbox(waiting),
    context.local.edit?.length > 0 && !context.local.setup &&
      h("button.unapplied", { "data-key": "edit", onclick: () => context.editRound({}) }, t("A correction does not count yet. Finish it")),
    context.playing && context.game?.request && request(context.game, context.game.request),
  ];
}

/** @param {import("./outbox.js").Entry[]} waiting */
function outbox(waiting) {
  return h("details.outbox", { "data-key": "outbox" },
    h("summary", {}, h("span", { role: "status" }, tn("{n} entry is waiting for the link", "{n} entries are waiting for the link", waiting.length))),
    h("ol", {}, waiting.map(({ says }) => h("li", {}, says))));
}

/** @param {import("./outbox.js").Entry} entry @param {number} behind @param {Context} context */
function refusal(entry, behind, { game, editRound }) {
  const { id, source: _, ...event } = entry.body;
  // Whatever it was refused for, its round may have ended since.
  const isLate = entry.game === game?.id && event.round && (isOvertaken(entry) || event.round < game.state.round || game.finished);
  const drop = () => amend(id, null);
  const again = (/** @type {object} */ changes) => amend(id, { refusal: undefined, body: { ...entry.body, ...changes } });
  const addLate = () => editRound({ round: event.round, late: { type: event.type, ...event }, onAdded: drop });
  return h("section.panel", { "data-key": id, "aria-label": t("Not entered") },
    h("b", {}, t("Not entered: {what}", { what: entry.says })),
    h("p.notice", { role: "alert" }, entry.refusal?.error),
    behind > 0 && h("p.small", {}, tn("{n} more is waiting behind it.", "{n} more are waiting behind it.", behind)),
    isLate && h("button.go", { onclick: addLate }, t("Add it to round {round}", event)),
    h("div.row", {},
      h("button.grow", { onclick: drop }, t("Leave it out")),
      !isLate && h("button.grow", { onclick: () => again({}) }, t("Try again")),
      isLate && !game.finished && h("button.grow", { onclick: () => again({ round: game.state.round }) }, t("It is for this round"))));
}

/** @param {import("./context.js").Game} game @param {import("./context.js").Request} asked */
function request({ id: gameId, players, mine }, { id, by, waiting, shows_secrets: shows, refusal: refused }) {
  const names = (/** @type {number[]} */ seats) => together(seats.map((seat) => players[seat].name));
  const answer = (/** @type {boolean} */ agrees) => ({ onclick: () => send("POST", `/_table/games/${gameId}/answer`, { id, agrees }) });
  const isMine = localStorage.getItem("request") === id;
  const asked = waiting.filter((seat) => mine.includes(seat));
  if (!isMine && (refused || !asked.length)) return null;
  const facts = { asker: by.length ? names(by) : t("Another phone"), names: names(asked) };
  return h("section.panel", { "data-key": id, "aria-label": t("A request") }, isMine
    ? [
      h("b", { role: "status" }, refused ?? t("Waiting for {names} to agree…", { names: names(waiting) })),
      h("div.row", {},
        h("button.grow", answer(false), refused ? t("OK") : t("Cancel")),
        page.owner && !refused && h("button.grow", answer(true), t("Allow it as the owner"))),
    ]
    : [
      h("b", { role: "alert" }, shows
        ? t("{asker} would like to end the game, which shows the secrets of {names}.", facts)
        : t("{asker} would like to correct the game, which removes a secret entry of {names}.", facts)),
      h("div.row", {}, h("button.grow", answer(false), t("No")), h("button.grow.go", answer(true), t("Yes, go ahead"))),
    ]);
}
