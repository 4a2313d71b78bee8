// A game that was scored by hand: typing its final scores, and then its winner.

import { h } from "../dom.js";
import { enterMovesOn } from "../names.js";
import { thaler } from "../pieces.js";
import { bar, scores, winner } from "../table.js";
import { t } from "../words.js";

/** @typedef {import("../context.js").Context & {goHome?: () => void}} Context */

/** @param {Context} context */
export default function page(context) {
  const { game, playing, local, set } = context;
  // `changing` is the revision whose scores are being changed, so a correction from any phone ends it.
  if (playing && (!game.finished || local.changing === game.revision)) return form(context);
  if (!game.finished) return h("p.panel.centre", {}, t("What are the final scores?"));
  Object.assign(local, { typed: game.scores.map(String), won: game.winners }); // for a change, or after an undo
  return [
    scores(context),
    winner(context, playing && h("p", {}, t("It is in the history."))),
    playing && h("button", { onclick: () => set({ changing: game.revision }) }, t("Change the scores")),
    bar(context),
  ];
}
page.drafts = ["typed", "won", "changing"];

/** @param {Context} context */
function form(context) {
  const { game, local, set, play, waiting, goHome } = context;
  /** @type {string[]} */
  const typed = local.typed ?? game.players.map(() => "");
  const points = typed.map((text) => scoreIn(text, game.state.max_score));
  const isComplete = !points.some(Number.isNaN);
  const isRefused = (/** @type {number} */ seat) => Number.isNaN(points[seat]) && typed[seat].trim() !== "";
  const leaders = [...points.keys()].filter((seat) => points[seat] === Math.max(...points));
  /** @type {number[]} */
  const winners = leaders.length > 1 ? (local.won ?? []) : leaders;
  const isSent = waiting.some(({ event }) => ["scores", "correct"].includes(event.type));

  /** @param {number} seat @param {HTMLInputElement} field */
  function type(seat, field) {
    set({ typed: typed.map((old, at) => (at === seat ? field.value : old)), won: null });
  }

  function save() {
    const event = { type: "scores", scores: points, ...(winners.length < leaders.length && { winners }) };
    play(game.finished ? { type: "correct", target: game.state.move, event } : event);
  }

  return [
    h("section.panel.final", { "data-key": `final ${game.id}` },
      h("img", { src: `/static/js/${game.game}/emblem.svg`, alt: "" }),
      h("h1", {}, t("What are the final scores?")),
      h("ul", {}, game.players.map(({ name, colour }, seat) =>
        h("li", {}, h("label.row", {}, thaler(colour), h("span.grow.name", {}, name), h("input", {
          "aria-label": t("Score of {name}", { name }),
          value: typed[seat],
          inputmode: "numeric",
          "aria-invalid": isRefused(seat),
          "aria-describedby": `refused-${seat}`,
          autocomplete: "off",
          readonly: isSent,
          onkeydown: enterMovesOn,
          oninput: (/** @type {{target: HTMLInputElement}} */ { target }) => type(seat, target),
        })),
        h("p.notice", { id: `refused-${seat}`, role: "alert", hidden: !isRefused(seat) },
          isRefused(seat) && t("A score is a whole number from 0 to {most}.", { most: game.state.max_score }))))),
      isComplete && leaders.length > 1 && tieBreak(context, leaders, winners),
      h("button.go", { disabled: !isComplete || !winners.length || isSent, onclick: save }, t("Save the scores")),
      game.finished ? h("button.quiet", { onclick: () => set({ changing: null }) }, t("Leave it as it was"))
        : goHome && h("button.quiet", { onclick: goHome }, t("Home"))),
    !game.finished && (game.revision > 0 || isSent) && bar(context),
  ];
}

/** NaN unless the text is a whole number from 0 to `most`. @param {string} text @param {number} most */
function scoreIn(text, most) {
  const digits = text.normalize("NFKC").trim();
  return /^\d+$/.test(digits) && Number(digits) <= most ? Number(digits) : Number.NaN;
}

/** Each game breaks a tie by pieces that only the table has seen. @param {Context} context @param {number[]} leaders @param {number[]} winners */
function tieBreak({ game, set }, leaders, winners) {
  const isShared = winners.length === leaders.length;
  // Among three or more, several may win: a team, or those whom the tie-break did not part.
  const toggled = (/** @type {number} */ seat) =>
    isShared || leaders.length === 2 ? [seat] : leaders.filter((other) => winners.includes(other) !== (other === seat));
  return h("div.stack", { role: "group", "aria-label": t("A tie! Who won?") },
    h("h2", {}, t("A tie! Who won?")),
    h("div.sitters", {}, leaders.map((seat) =>
      h("button", { "aria-pressed": !isShared && winners.includes(seat), onclick: () => set({ won: toggled(seat) }) },
        thaler(game.players[seat].colour), h("span.name", {}, game.players[seat].name)))),
    h("button", { "aria-pressed": isShared, onclick: () => set({ won: leaders }) }, t("We share the win")));
}
