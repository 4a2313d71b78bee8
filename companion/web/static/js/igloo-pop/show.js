// A round's result as a show: card by card, the igloos are judged and the pieces fly to whoever takes them.
// Every piece is drawn at the start, and the style sheet moves it on its cue. Only the scores need timers.

import { h } from "../dom.js";
import { card, icon, thaler } from "../pieces.js";
import { bar, scores } from "../table.js";
import { t } from "../words.js";
import { box, judged } from "./moves.js";

/**
 * @typedef {import("../context.js").Context} Context
 * @typedef {import("../context.js").Game} Game
 * @typedef {import("./moves.js").CardResult} CardResult
 */

const ALL_CARDS_MS = 5100;
const SLOWEST_CARD_MS = 2000;
const FLIGHT_MS = 550; // while the next card comes on
const BOW_MS = 350;
const SPARKS = 10;

/**
 * The whole page while the show runs, and otherwise null. Call it at every drawing, so that it sees a round end.
 * @param {Context} context
 * @param {boolean} begun Whether someone has gone on to the next round.
 */
export function show(context, begun) {
  const { game, local, set } = context;
  if (hasJustEnded(game, local.roundSeen) && !matchMedia("(prefers-reduced-motion: reduce)").matches) start(context);
  local.roundSeen = game.state.round;
  if (begun || local.show?.revision !== game.revision) local.show = null;
  if (!local.show) return null;

  /** @type {{round: number, cards: CardResult[]}} */
  const { round, cards } = game.state.resolution;
  const toCome = cards.slice(local.show.landed);
  const score = (/** @type {number} */ seat) => toCome.reduce((sum, result) => sum - gain(result, seat), game.scores[seat]);
  const skip = () => set({ show: null });
  const style = `--card: ${cardMs(cards)}ms; --flight: ${FLIGHT_MS}ms; --places: ${game.players.length + 1}`;
  return [
    scores({ ...context, playing: false }, /** @type {object} */ ({ value: score })),
    h("button.show", { "data-key": "show", "data-suspense": "round", "aria-label": t("Tap to skip"), style, onclick: skip },
      h("span.stage", { "aria-hidden": true },
        h("span.billing", {}, h("b", {}, t("Round {round}", { round })), t("Tap to skip")),
        h("span.places", {},
          game.players.map(({ name, colour }, seat) =>
            h("span", {}, h("span.taker", { "data-key": score(seat) }, thaler(colour), h("b", {}, score(seat))), h("span.who", {}, name))),
          h("span", {}, box())),
        cards.map((result, order) => scene(result, cards.slice(0, order), game)))),
    // With a button where the next step will be, a tap that comes too late to skip is held back.
    bar({ ...context, game: { ...game, finished: false } }, t("Skip"), skip, { loud: false }),
  ];
}

/** A result that is put back is no news. @param {Game} game @param {number | undefined} roundSeen */
function hasJustEnded({ state: { resolution }, latest, revision }, roundSeen) {
  return resolution?.cards.length > 0 && resolution.round === roundSeen && latest?.revision === revision;
}

/** @param {Context} context */
function start({ game, local, set }) {
  const { cards } = game.state.resolution;
  const running = { revision: game.revision, landed: 0 };
  /** @param {number} milliseconds @param {() => unknown} change */
  const cue = (milliseconds, change) => setTimeout(() => {
    if (local.show !== running) return;
    change();
    set({});
  }, milliseconds);
  local.show = running;
  for (let count = 1; count <= cards.length; count++) cue(count * cardMs(cards) + FLIGHT_MS, () => running.landed++);
  cue(cards.length * cardMs(cards) + FLIGHT_MS + BOW_MS, () => Object.assign(local, { show: null }));
}

/** @param {CardResult[]} cards */
function cardMs(cards) {
  return Math.min(SLOWEST_CARD_MS, Math.floor(ALL_CARDS_MS / cards.length));
}

/** @param {CardResult} result @param {number} seat */
function gain(result, seat) {
  const taken = result.thalers.filter(({ to }) => to === seat).length;
  const staked = result.thalers.filter(({ player }) => player === seat).length;
  return (result.winner === seat ? result.card.points : 0) + taken - staked;
}

/** One row of igloos or two, whichever lets them be larger on this screen. @param {number} count */
function arrange(count) {
  const room = Math.max(3.5, 6 * innerWidth / innerHeight); // across the stage, in igloos of size 1
  const [one, two] = [1, 2].map((rows) => {
    const across = Math.ceil(count / rows);
    return { rows, across, size: Math.min(1.4 / rows, room / across) };
  });
  return two.size > one.size ? two : one;
}

/** @param {CardResult} result @param {CardResult[]} earlier @param {Game} game */
function scene({ card: shown, winner, thalers }, earlier, { players }) {
  const pile = earlier.filter((other) => other.winner === winner).length;
  const { rows, across, size } = arrange(thalers.length);
  const cheer = winner === null ? t("Nobody!") : players[winner].name;
  return h("span.scene", { style: `--order: ${earlier.length}; --size: ${size}`, "data-colour": winner !== null && players[winner].colour },
    winner !== null && h("span.rays", {}),
    winner !== null && Array.from({ length: SPARKS }, (_, index) => h("span.spark", { style: `--turn: ${index / SPARKS}turn` }, icon("star", ""))),
    h("span.prize", { class: winner === null && "stays", style: `--to: ${winner ?? 0}; --pile: ${pile}` }, card(shown)),
    thalers.map((staked, index) => {
      const row = Math.floor(index / across);
      const column = (index % across) - (Math.min(across, thalers.length - row * across) - 1) / 2;
      const style = `--column: ${column}; --row: ${row - (rows - 1) / 2}; --to: ${staked.to ?? players.length}`;
      return [
        h("span.guess", { class: staked.fate === "home" ? "right" : "wrong", style }, judged(staked)),
        h("span.staked-thaler", { style }, thaler(players[staked.player].colour)),
      ];
    }),
    h("span.cheer", {}, winner !== null && icon("crown", "crown"), h("span", { style: `--letters: ${cheer.length}` }, cheer)));
}
