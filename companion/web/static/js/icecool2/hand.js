// A player's fish cards: entering their values, and using their abilities.

import { h } from "../dom.js";
import { icon } from "../pieces.js";
import { isUncovered, secret, takingBack } from "../table.js";
import { t, tn } from "../words.js";
import { card, times } from "./art.js";

export const VALUES = [1, 2, 3];

const ABILITIES = { skates: t("Extra flick"), "move-fish": t("Move a fish"), task: t("Task done") };

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const valuesOf = ({ face_up, face_down }) => [...face_up, ...face_down.map(({ value }) => value)];

/** "5", "5+?" or "?": the known values of a hand of so many cards. */
export function points(values, cards) {
  if (values.length === cards) return sum(values);
  return values.length ? `${sum(values)}+?` : "?";
}

export function myCards(context) {
  const { game, playing } = context;
  return playing && game.mine.length > 0 &&
    h("section.panel", { "data-key": "cards", "aria-label": t("Fish cards") },
      game.mine.length > 1 && h("h2", {}, t("Fish cards and abilities")),
      h("div.hands", {}, game.mine.map((seat) => secret(context, seat, isUncovered(context, seat) && openHand(context, seat)))));
}

function openHand(context, seat) {
  const hand = context.game.state.hands[seat];
  return [
    h("h2", {}, h("span.grow", {}, t("Your cards, {name}", context.game.players[seat])),
      h("span.total", {}, icon("star"), h("span.unseen", {}, t("Points:")), points(valuesOf(hand), hand.cards))),
    hand.cards
      ? [entry(context, seat), fan(context, seat), abilities(context, seat)]
      : h("p.small", {}, t("No card yet. Every fish brings you one!")),
  ];
}

/** It comes before the cards, so that it stays put while they grow in number. */
export function entry(context, player, onEnter) {
  const { game, play } = context;
  const { unnamed } = game.state.hands[player];
  return h("div.row.enter", {},
    h("div.grow", {},
      h("b", {}, unnamed ? tn("{n} card to enter", "{n} cards to enter", unnamed) : t("All entered!")),
      h("div.small", {}, !unnamed ? t("A slip? Tap the card below.") : game.state.roles ? t("Now, or at the end.") : t("Tap each card's number."))),
    VALUES.map((value) => h("button.piece", {
      "aria-label": t("Enter a {value}", { value }),
      "data-repeats": true,
      disabled: !unnamed,
      onclick: () => (onEnter?.(), play({ type: "card", player, value }, { says: cardOf(game, player) })),
    }, card(value))));
}

function cardOf({ players }, seat) {
  return t("{name}'s card", players[seat]);
}

export function fan({ game, play }, seat) {
  const { face_up, face_down, unnamed } = game.state.hands[seat];
  return h("div.fan", {},
    face_up.map((value) => h("span.used", { role: "img", "aria-label": t("A used {value}", { value }) }, card(value), icon("right"))),
    face_down.map(({ value, revision }) =>
      h("button.piece", {
        "aria-label": t("Take back this {value}", { value }),
        onclick: takingBack({ play }, revision, cardOf(game, seat)).action,
      }, card(value))),
    times(unnamed, () => card(null, { "aria-hidden": true })));
}

function abilities({ game, play, set }, player) {
  const { costs, hands, round } = game.state;
  const { offers } = hands[player];
  function use(type) {
    set({ uncovered: null });
    play({ type, player, round, naming: true }, { says: ABILITIES[type] });
  }
  return [
    h("p.small", {}, t("Got these cards? Turn them face up, then tap:")),
    h("div.abilities", {}, Object.entries(ABILITIES).map(([type, label]) =>
      h("button", { disabled: !offers[type], class: offers[type]?.length === 0 && "ready", onclick: () => use(type) },
        h("span.cost", {}, costs[type].map((value) => card(value))), label))),
  ];
}
