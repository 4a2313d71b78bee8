// The end of a game: who won, why it ended, and how the points add up.

import { h } from "../dom.js";
import { thaler } from "../pieces.js";
import { crowned } from "../table.js";
import { t, tn, together } from "../words.js";
import { moves, ranked, winnersOf } from "./moves.js";

const WHY = {
  "no-thalers": t("Someone has no thalers of their own left."),
  "last-round": t("That was the last round."),
  "too-few-cards": t("Fewer than nine cards are left."),
  "no-cards": t("Every card has been won."),
};
const TIE = {
  cards: t("The points are tied, so most cards wins."),
  captured: t("Points and cards are tied, so most captured thalers wins."),
  shared: t("Points, cards and captured thalers are all tied."),
};

export function ending(context) {
  const { game } = context;
  const { finished, state } = game;
  const long = state.long_game;
  const winners = winnersOf(game);
  return crowned(game, winners, title(game, winners),
    state.resolution && moves(context),
    h("p.small", {}, WHY[state.ending.why], " ",
      !(long && finished) && TIE[state.ending.decided_by], " ",
      !finished && t("The long game goes on until someone has {target}.", long)),
    context.playing && context.check?.ears ? h("details.sums", {}, h("summary", {}, t("How the points add up")), sums(game)) : sums(game));
}

function title({ players, finished, state: { long_game } }, winners) {
  const facts = { names: together(winners.map((seat) => players[seat].name)), ...long_game };
  if (!long_game) return tn("{names} wins!", "{names} win!", winners.length, facts);
  if (finished) return tn("{names} wins the long game!", "{names} win the long game!", winners.length, facts);
  return tn("{names} wins game {game}!", "{names} win game {game}!", winners.length, facts);
}

function sums(game) {
  const { players, scores, state } = game;
  const long = state.long_game;
  const columns = [t("Player"), long && t("Earlier"), t("Card points"), t("Own thalers"), t("Captured"), t("Total")].filter(Boolean);
  return h("table", {},
    h("thead", {}, h("tr", {}, columns.map((title) => h("th", { scope: "col" }, title)))),
    h("tbody", {}, ranked(game).map((seat) => {
      const { card_points, own, captured } = state.seats[seat];
      return h("tr", {},
        h("th", { scope: "row" }, h("span.row", {}, thaler(players[seat].colour), players[seat].name)),
        [...(long ? [long.banked[seat]] : []), card_points, own, captured].map((points) => h("td", {}, points)),
        h("td", {}, h("b", {}, scores[seat])));
    })));
}
