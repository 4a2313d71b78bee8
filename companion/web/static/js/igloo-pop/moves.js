// What to do with the pieces after a round: who takes what, what goes in the box, and how many cards to draw.

import { h } from "../dom.js";
import { fit } from "../fit.js";
import { card, icon, igloo, thaler } from "../pieces.js";
import { t, tn } from "../words.js";
import { FACE_UP } from "./entry.js";

/**
 * @typedef {import("../context.js").Context} Context
 * @typedef {import("../context.js").Game} Game
 * @typedef {{numbers: number[], copy: number, points: number}} Card
 * @typedef {{player: number, igloo: number, estimated: boolean, fate: string, to: number | null, why: string}} Thaler
 * @typedef {{card: Card, winner: number | null, thalers: Thaler[]}} CardResult
 * @typedef {number | null} Taker A seat, or null for the box.
 */

const SEEN_AT_A_GLANCE = 3;

/** @param {Context} context */
export function moves({ game, local, set }) {
  const { players, state } = game;
  /** @type {{round: number, cards: CardResult[], gains: number[]}} */
  const { round, cards, gains } = state.resolution;
  const thalers = cards.flatMap((result) => result.thalers.map((staked) => ({ ...staked, card: result.card })));
  const asked = local.why?.round === round ? local.why.taker : undefined;
  const concerning = (/** @type {Taker} */ taker) => thalers.filter(({ player, to }) => player === taker || to === taker);
  const toDraw = cardsToDraw(game);

  /** @param {Taker} taker */
  const asks = (taker) => ({ "aria-expanded": asked === taker, onclick: () => set({ why: asked === taker ? null : { round, taker } }) });

  /** @param {Taker} taker */
  function takings(taker) {
    const won = cards.filter(({ winner }) => winner !== null && winner === taker);
    const taken = thalers.filter(({ to }) => to === taker);
    return h("span.takings", {}, won.map((result) => card(result.card)),
      taken.length > 0 && h("span.coins", { role: "img", "aria-label": tn("{n} thaler", "{n} thalers", taken.length) },
        players.map(({ colour }, seat) => heap(colour, taken.filter(({ player }) => player === seat).length))));
  }

  // Under the winner's name, any other order or figure would read as a wrong ranking.
  const seats = state.ending ? ranked(game) : [...players.keys()];

  /** @param {number} seat */
  function row(seat) {
    const { name, colour } = players[seat];
    const { own } = state.seats[seat];
    const hasLost = thalers.some(({ player, fate }) => player === seat && fate !== "home");
    return h("button.move", { "data-colour": colour, ...asks(seat) },
      h("span.who", {}, name, " ", gain(gains[seat])),
      takings(seat),
      hasLost && h("span.query", { role: "img", "aria-label": t("Why?") }, "?"),
      state.ending ? h("span.left", {}, thaler(colour), game.scores[seat])
      : h("span.left", { class: own <= 2 && "bad", role: "img", "aria-label": tn("{n} left", "{n} left", own) }, thaler(colour), own));
  }

  queueMicrotask(fitOnPhone);
  return h("section.panel.moves", { "data-key": `round ${round}`, "aria-label": t("Round {round} explained", { round }) },
    h("h2", {}, cards.length ? t("Who takes what?") : t("Round {round}: nobody staked", { round }),
      h("span.small", { "aria-hidden": true }, state.ending ? t("Total") : t("Thalers left"))),
    seats.map(row),
    h("div.chores", {},
      concerning(null).length > 0 && h("button.boxed", asks(null), box(), h("span.who", {}, t("Back in the box")), takings(null)),
      toDraw > 0 && h("p.draw", {}, h("b", { "aria-hidden": true }, `+${toDraw}`), h("span.who", {}, tn("Draw {n} card", "Draw {n} cards", toDraw))),
      state.last_round && !state.ending && h("p.notice.who", {}, t("Last round!"))),
    h("div", { role: "status", style: "display: contents" }, asked !== undefined &&
      h("button.why", { onclick: () => set({ why: null }) },
        concerning(asked).map((staked) => h("span.row", {}, card(staked.card), judged(staked), h("span.grow", {}, story(staked, game)))),
        concerning(asked).length === 0 && t("{name} did not stake.", players[asked]),
        h("u", {}, t("Close")))));
}

/** Who has won: the long game once that is over, and until then the game that has just ended. @param {Game} game @returns {number[]} */
export function winnersOf({ finished, winners, state }) {
  return finished ? winners : state.ending.winners;
}

/** The seats by score, with a tie's winner first. @param {Game} game */
export function ranked(game) {
  const hasWon = (/** @type {number} */ seat) => Number(winnersOf(game).includes(seat));
  return [...game.players.keys()].sort((one, other) => game.scores[other] - game.scores[one] || hasWon(other) - hasWon(one));
}

/** An igloo with its tick or cross. @param {Thaler} staked */
export function judged({ igloo: count, estimated, fate }) {
  return h("span.marked", {}, igloo(estimated ? `${count}?` : count), icon(fate === "home" ? "right" : "wrong"));
}

export function box() {
  return h("svg.box", { viewBox: "0 0 48 40", "aria-hidden": true, stroke: "#6b4312", "stroke-width": 1.5, "stroke-linejoin": "round" },
    h("path", { d: "M7 16l5-7h24l5 7z", fill: "#6b4312" }),
    h("path", { d: "M7 16L1 9l6-6 5 6zM41 16l6-7-6-6-5 6z", fill: "#f3cd8f" }),
    h("path", { d: "M7 16h34v22H7z", fill: "#e0a95a" }),
    h("use", { href: "#igloo", x: 14, y: 19, width: 20, height: 15, stroke: "none" }));
}

/** Enough to make nine again, while the pile lasts. @param {Game} game */
function cardsToDraw({ state }) {
  const won = state.resolution.cards.filter((/** @type {CardResult} */ { winner }) => winner !== null).length;
  const inPile = Math.max(0, state.cards.length + won - FACE_UP);
  return state.ending ? 0 : Math.min(won, inPile);
}

/** @param {string} colour @param {number} count */
function heap(colour, count) {
  return count > SEEN_AT_A_GLANCE ? [thaler(colour), h("b", {}, `×${count}`)] : Array.from({ length: count }, () => thaler(colour));
}

/** @param {number} points */
function gain(points) {
  return points !== 0 && h("b", { class: points > 0 ? "good" : "bad" }, points > 0 ? `+${points}` : `−${-points}`);
}

/** @param {Thaler} staked @param {Game} game */
function story({ player, to, why }, { players }) {
  const { name } = players[player];
  return {
    "highest-right": t("{name} is right, and gets the thaler back.", { name }),
    right: t("{name} is right too, but lower. The thaler comes back.", { name }),
    wrong: t("{name} is wrong. {taker} takes the thaler.", { name, taker: to !== null && players[to].name }),
    "winners-own-wrong": t("{name} is wrong here. The thaler leaves the game.", { name }),
    "nobody-right": t("{name} is wrong. The thaler leaves the game.", { name }),
  }[why];
}

/** The TV fits its whole picture instead, and the history scrolls. */
function fitOnPhone() {
  const list = document.querySelector("#main > .moves, #main > .winner > .moves");
  if (!(list instanceof HTMLElement)) return;
  list.style.setProperty("--above", `${list.getBoundingClientRect().top + scrollY}px`);
  list.classList.add("measured");
  fit(list);
  list.classList.remove("measured");
}

addEventListener("resize", fitOnPhone);
