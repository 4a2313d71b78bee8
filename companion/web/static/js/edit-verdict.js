// What an edit would do to the scores or, if it leaves a move broken, the ways to mend that move.

import { isInSuspense } from "./announcer.js";
import { h } from "./dom.js";
import { thaler } from "./pieces.js";
import { newId } from "./server.js";
import { t, tn, together } from "./words.js";

/**
 * @typedef {import("./context.js").Game} Game
 * @typedef {import("./round-editor.js").Drafted} Drafted
 * @typedef {{revision?: number, after?: Game, to_ask?: number[], broken?: import("./context.js").Broken, refusal?: string}} Trial
 * @typedef {object} Editor
 * @property {Game} game
 * @property {import("./context.js").Edits} edits
 * @property {Drafted[]} changes
 * @property {string | number | undefined} open The key of the row that is open.
 * @property {(...changes: Drafted[]) => void} draft
 * @property {(round: number, move: number) => void} goTo
 * @property {() => void} apply
 */

/** @param {import("./context.js").Change} change @param {number} round @returns {Drafted} */
export function keyed(change, round) {
  return { ...change, key: change.target ?? newId(), round };
}

/** @param {Trial} trial @param {Editor} editor */
export function verdict({ after, to_ask: toAsk = [], broken, refusal }, editor) {
  if (refusal) return h("p.notice", { role: "status" }, refusal);
  if (broken) return mending(broken, editor);
  const { game, apply } = editor;
  const names = together(toAsk.map((seat) => game.players[seat].name));
  return [
    h("div", { role: "status" }, after && !isInSuspense() && effects(game, after)),
    h("button.go", { onclick: apply }, names ? t("Ask {names} to agree", { names }) : t("Apply")),
  ];
}

/** @param {import("./context.js").Broken} broken @param {Editor} editor */
function mending(broken, { edits, changes, open, draft, goTo }) {
  const { move, round, says, why, onwards } = broken;
  const asked = says ? edits.ask?.(broken) : null; // a move that is being added has no words yet
  const isDrafted = !says || changes.some((change) => change.target === move);
  const remove = (/** @type {number[]} */ moves) => () => draft(...moves.map((target) => keyed({ target, event: null }, round)));
  const later = onwards.length - 1;
  if (asked) {
    const label = asked.question;
    return [
      h("p.notice", { role: "status" }, label),
      h("div.answers", {}, asked.answers.map((answer) =>
        h("button", { onclick: () => draft({ ...keyed(answer.change, broken.met.state.round), label }) }, answer.label))),
    ];
  }
  return [
    h("p.notice", { role: "status" }, isDrafted ? why : t("Round {round}, {what}: {why}", { round, what: says, why })),
    says && h("div.answers", {},
      broken.event && open !== move && h("button", { onclick: () => goTo(round, move) }, t("Change that entry")),
      !isDrafted && h("button", { onclick: remove([move]) }, t("Remove that entry")),
      !isDrafted && later > 0 && h("button", { onclick: remove(onwards) }, tn("Remove it and the next", "Remove it and the {n} after it", later))),
  ];
}

/** @param {Game} now @param {Game} after */
function effects(now, after) {
  // Everybody looks at a shared phone.
  const [from, to] = [now, after].map((game) => (now.mine.length > 1 ? game.open_scores : game.scores));
  const changed = [...now.players.keys()].filter((seat) => from[seat] !== to[seat]);
  const outcome = !after.finished ? t("The game would go on.")
    : t("The win would go to {names}.", { names: together(after.winners.map((seat) => now.players[seat].name)) });
  return h("ul.effects", {},
    changed.map((seat) => h("li.row", {}, thaler(now.players[seat].colour),
      h("span.grow.name", {}, now.players[seat].name), h("b", {}, `${from[seat]} → ${to[seat]}`))),
    !changed.length && h("li", {}, t("No score would change yet.")),
    String(now.winners) !== String(after.winners) && h("li", {}, h("b", {}, outcome)));
}
