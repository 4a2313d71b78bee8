// The score, and where each point comes from.

import { h } from "../dom.js";
import { thaler } from "../pieces.js";
import { scores, winner } from "../table.js";
import { t, tn } from "../words.js";
import { piece, piecesName } from "./art.js";
import { tint } from "./board.js";

/** Not for tapping: a shared phone that left a seat by a slip would uncover the other seat's tiles. */
export function strip(context, parts) {
  return scores({ ...context, playing: false }, parts);
}

export function caught({ state }, seat) {
  return state.tribes[seat].catch.reduce((sum, value) => sum + value, 0);
}

export function result(context) {
  const { game } = context;
  const seats = [...game.players.keys()].sort((one, other) =>
    game.scores[other] - game.scores[one] || caught(game, other) - caught(game, one));
  return winner(context,
    game.state.decided_by === "catch" && h("p", {}, t("Level on points, so the larger catch wins.")),
    h("table", {},
      h("thead", {}, h("tr", {}, [t("Tribe"), t("Islands"), t("Catch"), t("Total")].map((label) => h("th", { scope: "col" }, label)))),
      h("tbody", {}, seats.map((seat) => h("tr", {},
        h("th", { scope: "row" }, h("span.row", {}, thaler(game.players[seat].colour), game.players[seat].name)),
        h("td", {}, game.scores[seat] - caught(game, seat)),
        h("td", {}, caught(game, seat)),
        h("td", {}, h("b", {}, game.scores[seat])))))));
}

export function islands({ players, state }, title) {
  const shown = state.islands.filter(({ shares }) => shares.length);
  return shown.length > 0 && h("section.panel.islands", { "data-key": "islands", "aria-label": t("Islands") },
    h("h2", {}, title),
    shown.map((island) => h("div.island", { style: tint(state.islands.indexOf(island)) },
      h("h3.row", {}, h("b.letter", { "aria-hidden": true }, island.letter), t("Island {letter}", island),
        h("span.small", {}, tn("{n} tile", "{n} tiles", island.squares.length),
          state.expert && [" · ", tn("worth {n} point", "worth {n} points", island.worth)])),
      h("ul", {}, island.shares.map((share) => shareRow(share, island, players[share.seat], state.expert))))));
}

function shareRow(share, { worth }, { name, colour }, expert) {
  const why = {
    alone: expert ? t("all alone") : t("all alone: {worth} × {worth}", { worth }),
    first: t("the strongest"),
    second: t("second: half of {worth}", { worth }),
    behind: t("too weak"),
  }[share.rank];
  return h("li.row", {},
    h("span.force", {}, ["igloos", "inuit"].map((kind) => share[kind] > 0 &&
      h("span", { role: "img", "aria-label": piecesName(kind, share[kind]) }, Array.from({ length: share[kind] }, () => piece(kind, colour))))),
    h("span.grow", {}, h("div.name", {}, name), h("div.small", {}, t("Strength {strength}, {why}", { strength: share.strength, why }))),
    h("b.sum", {}, `+${share.points}`));
}
