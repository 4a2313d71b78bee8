// Entering a group of balloons, turning it, and letting it go in a column.

import { h } from "../dom.js";
import { t } from "../words.js";
import { BALLOONS, balloon, listed, sign } from "./balloons.js";
import { face } from "./hand.js";

const GROUP = 4;

/** The heading and controls of the step, and the columns to lay over the board. */
export function placing(context, seat) {
  const group = draft(context, seat);
  const { name } = context.game.players[seat];
  if (group.letters.length < GROUP) return { title: t("{name}, tap your 4 balloons", { name }), controls: [tray(group), palette(group)] };
  const title = !group.columns.length ? t("No room. Drop a balloon!")
    : group.direction === "vertical" ? t("Tap a column!") : t("Tap where the first balloon goes!");
  return { title, controls: [tray(group), tools(group)], over: launchers(context, seat, group) };
}

/** It outlives the placing, so that after an undo only the column has to be chosen again. */
function draft({ game, local, set }, seat) {
  const { card: number, placements } = game.state.seats[seat];
  const card = game.state.cards.find((held) => held.number === number);
  const key = `group ${seat} ${game.state.round}`;
  const entered = local[key] ?? { letters: [] };
  const dropped = card.drops.includes(entered.dropped) ? entered.dropped : null;
  const kept = entered.letters.filter((_, place) => place !== dropped);
  const ways = placements.filter(({ size, columns }) => size === kept.length && columns.length);
  const { direction, columns = [] } = ways.find((way) => way.direction === entered.direction) ?? ways[0] ?? {};
  const change = (changes) => set({ [key]: { ...entered, dropped, ...changes } });
  return { card, letters: entered.letters, dropped, kept, ways, direction, columns, change };
}

function tray({ card, letters, dropped, change }) {
  const full = letters.length === GROUP;
  return h("div.tray", {},
    h("span.bid", { role: "img", "aria-label": t("Card {card}", { card: card.number }) }, face(card)),
    h("span.unseen", { role: "status" }, listed(letters)),
    Array.from({ length: GROUP }, (_, place) => {
      const letter = letters[place];
      if (!full || !card.drops.includes(place)) {
        return h("span.slot", { class: place === letters.length && "next" }, letter && balloon(letter));
      }
      return h("button.slot", {
        "aria-label": t("Drop balloon {number}: {balloon}", { number: place + 1, balloon: BALLOONS[letter] }),
        "aria-pressed": place === dropped,
        onclick: () => change({ dropped: place === dropped ? null : place }),
      }, balloon(letter), sign("drop"));
    }));
}

function palette(group) {
  return h("div.palette", { "data-key": "palette", "data-repeats": true },
    Object.entries(BALLOONS).map(([letter, name]) =>
      h("button", { "aria-label": name, onclick: () => group.change({ letters: [...group.letters, letter] }) }, balloon(letter))),
    h("button", { "aria-label": t("Rub out"), ...rubsOut(group) }, sign("erase")));
}

function tools(group) {
  const { card, letters, dropped, ways, direction, change } = group;
  const turn = (way, label) => h("button", {
    "aria-pressed": way === direction,
    disabled: !ways.some((offered) => offered.direction === way),
    onclick: () => change({ direction: way }),
  }, sign(way), label);
  const flip = () => change({ letters: [...letters].reverse(), dropped: dropped === null ? null : GROUP - 1 - dropped });
  return h("div.tools", { "data-key": "tools" },
    turn("vertical", t("Upright")),
    turn("horizontal", t("Sideways")),
    h("button", { onclick: flip }, sign("flip"), t("Flip")),
    h("button", rubsOut(group), sign("erase"), t("Rub out")),
    card.drops.length > 0 && h("p.small", {}, t("You may drop one balloon: tap its cross.")));
}

function rubsOut({ letters, change }) {
  return { disabled: !letters.length, onclick: () => change({ letters: letters.slice(0, -1), dropped: null }) };
}

function launchers({ game, play }, seat, { card, kept, direction, columns }) {
  const says = t("{name}'s balloons", game.players[seat]);
  const launch = (column) => play({ type: "place", player: seat, card: card.number, balloons: kept.join(""), direction, column, round: game.state.round }, { says });
  return h("div.launchers", { class: direction }, columns.map((column) =>
    h("button", { style: `--column: ${column}`, onclick: () => launch(column) },
      h("span.unseen", {}, direction === "vertical" ? t("Column {number}", { number: column + 1 })
        : t("Columns {first} to {last}", { first: column + 1, last: column + kept.length })),
      sign("up"),
      direction === "horizontal" && h("small", { "aria-hidden": true }, `${column + 1}–${column + kept.length}`),
      h("span.ghosts", {}, kept.map((letter) => balloon(letter))))));
}
