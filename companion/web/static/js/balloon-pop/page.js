// Balloon Pop at the table: a player's own board and next step, or all boards for whoever watches.

import { h } from "../dom.js";
import { thaler } from "../pieces.js";
import { bar, scores, seatPicker } from "../table.js";
import { t, tn, together } from "../words.js";
import { sign } from "./balloons.js";
import { board, boards } from "./board.js";
import { ending } from "./ending.js";
import { placing } from "./group.js";
import { hand } from "./hand.js";
import { lightFuses, popping } from "./pops.js";
import { askedSeat, look, nextSeat, noteChanges, undo } from "./turns.js";

page.drafts = ["group"];

export default function page(context) {
  const { game, local, playing } = context;
  noteChanges(context);
  lightFuses(context);
  keepFocus();
  const seated = playing && game.mine.length > 0 && (!game.finished || local.held);
  const shown = (local.shown = seated ? (local.held?.seat ?? askedSeat(context) ?? nextSeat(game)) : null);
  return [
    playing && h("h1.unseen", {}, "Balloon Pop"),
    scores(context, {
      detail: (seat) => !game.finished && progress(game.state, seat),
      ...(seated && { choose: (seat) => look(context, seat), chosen: (seat) => seat === shown }),
    }),
    game.finished && !seated ? ending(context) : order(game),
    seatPicker(context),
    h("div.stack", { "data-key": Boolean(seated) }, seated ? turn(context, shown) : boards(context, [...game.players.keys()])),
    bar(context, null, null, game.latest?.is_correction ? {} : { undo: undo(context) }),
  ];
}

function turn(context, seat) {
  const { game } = context;
  const { title, controls, over } = step(context, seat);
  keepInSight(context, `${seat} ${game.state.seats[seat].step}`);
  const others = [...game.players.keys()].filter((other) => other !== seat);
  return [
    board(context, seat, over),
    h("section.panel.turn", { "aria-label": t("Your move") },
      h("h2", { id: "step", tabindex: -1, "aria-live": "polite" }, title),
      h("div.stack", { "data-key": `${seat} ${game.state.seats[seat].step}` }, controls)),
    boards(context, others),
  ];
}

function step(context, seat) {
  const { game, local, sit } = context;
  const { step: due, card, gains } = game.state.seats[seat];
  const { name } = game.players[seat];
  const next = nextSeat(game);
  const onward = (label) => h("button.go", { onclick: () => look(context) }, label);
  if (!game.mine.includes(seat)) {
    const adopt = !game.taken.includes(seat) && h("button", { onclick: () => sit([seat]) }, t("{name} plays on this phone too", { name }));
    return { title: t("{name}'s board", { name }), controls: [onward(t("Back to my board")), adopt] };
  }
  const handOver = next !== seat && !game.finished && onward(t("Over to {name}", { name: game.players[next].name }));
  if (local.held && handOver && due !== "pop") {
    return { title: due === "place" ? t("{name} plays card {number}", { name, number: card }) : praise(gains.at(-1)), controls: handOver };
  }
  if (due === "card") return { title: t("{name}, pick a card", { name }), controls: hand(context, seat) };
  if (due === "place") return placing(context, seat);
  if (due === "pop") return popping(context, seat);
  const busy = game.players.filter((_, other) => game.state.seats[other].step !== "done").map((player) => player.name);
  return {
    title: praise(gains.at(-1)),
    controls: [busy.length > 0 && h("p.centre", {}, t("Waiting for {names}…", { names: together(busy) })), handOver],
  };
}

function praise(points) {
  return points ? tn("Pop! {n} point for you!", "Pop! {n} points for you!", points) : t("Up they go!");
}

function progress({ seats, clockwise }, seat) {
  const { card, step: due } = seats[seat];
  const mark = (name, label) => h("span", { role: "img", "aria-label": label, title: label }, sign(name));
  return h("span.progress", {},
    seat === clockwise[0] && mark("flag", t("First player")),
    card && h("span.played", { role: "img", "aria-label": t("Card {card}", { card }) }, card),
    due === "done" && mark("done", t("Done")));
}

function order({ players, state }) {
  const { round, rounds, clockwise, picking_order: picking } = state;
  return h("section.round", { "aria-label": t("This round") },
    h("span.count", {}, h("small", {}, t("Round")), h("b", {}, `${round}/${rounds}`)),
    picking
      ? h("div.grow", {}, h("small", {}, t("Take your balloons in this order")),
        h("ol", {}, picking.map((seat, rank) =>
          h("li", {}, h("b", {}, rank + 1), thaler(players[seat].colour), h("span.name", {}, players[seat].name)))))
      : [sign("flag"), h("span.grow.name", {}, t("{name} goes first", { name: players[clockwise[0]].name }))]);
}

/** On a short screen, a new step's buttons may lie under the bar. */
function keepInSight({ local }, step) {
  if (local.step !== step) queueMicrotask(() => document.querySelector(".turn")?.scrollIntoView({ block: "nearest" }));
  local.step = step;
}

/** A step's buttons vanish when it is done, which would send a keyboard back to the top of the page. */
function keepFocus() {
  const focused = document.activeElement;
  queueMicrotask(() => focused.isConnected || document.getElementById("step")?.focus({ preventScroll: true }));
}
