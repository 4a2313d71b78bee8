// After a game: how well each player heard, and the way from there into training.

import { h, page } from "../dom.js";
import { igloo, thaler } from "../pieces.js";
import { t } from "../words.js";

/**
 * @typedef {import("../context.js").Context} Context
 * @typedef {{seat: number, stakes: number, right: number, lean: "high" | "low" | "both" | null, best: number[], worst: number[]}} Ears
 */

const LEANS = {
  high: ["▲", t("Guesses too high")],
  low: ["▼", t("Guesses too low")],
  both: ["▲▼", t("Sometimes too high, sometimes too low")],
};

/** This phone's own players come first. @param {Context} context */
export function ears({ game, check }) {
  /** @type {Ears[]} */
  const all = [...check.ears];
  const isMine = (/** @type {Ears} */ { seat }) => Number(game.mine.includes(seat));
  all.sort((one, other) => isMine(other) - isMine(one));
  return h("section.panel.ears", { "data-key": "ears", "aria-label": t("How well did you hear?") },
    h("h2", {}, t("How well did you hear?")),
    h("ul", {}, all.map((each) => row(each, game.players[each.seat]))));
}

/** @param {Ears} heard @param {{name: string, colour: string}} player */
function row({ stakes, right, lean, best, worst }, { name, colour }) {
  const href = `/tables/${page.table}/training?${new URLSearchParams({ name })}`;
  return h("li", { "data-colour": colour },
    h("div.row", {}, thaler(colour),
      h("div.grow", {}, h("b", {}, name), h("div", {}, stakes ? t("Right: {right} of {stakes}", { right, stakes }) : t("No stakes"))),
      h("a.button", { href, "aria-label": t("Train: {name}", { name }) }, t("Train"))),
    stakes > 0 && h("div.share", { style: `--share: ${right / stakes}` }),
    lean && h("p", {}, h("span", { "aria-hidden": true }, LEANS[lean][0], " "), LEANS[lean][1]),
    best.length + worst.length > 0
      ? h("div.heard", {}, counts("good", t("Best"), best), counts("bad", t("Tricky"), worst))
      : stakes > 0 && h("p.small", {}, t("Too few sure counts to say more.")));
}

/** @param {string} tone @param {string} title @param {number[]} numbers */
function counts(tone, title, numbers) {
  return numbers.length > 0 && h("div", { class: tone },
    h("b", {}, title),
    h("div.row", {}, numbers.map((count) => h("span", { role: "img", "aria-label": t("{count} beads", { count }) }, igloo(count)))));
}
