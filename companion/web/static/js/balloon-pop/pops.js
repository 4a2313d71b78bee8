// Popping: a lone series by itself, and a choice with what each order would score.

import { h } from "../dom.js";
import { icon } from "../pieces.js";
import { newId } from "../server.js";
import { t, tn } from "../words.js";
import { BALLOONS, balloon, sign } from "./balloons.js";
import { map } from "./board.js";

const FUSE_MS = 1200; // long enough to see the balloons arrive

/** Keeps one timer burning for each of this phone's seats that has a lone series. */
export function lightFuses(context) {
  const { game, local, playing } = context;
  local.fuses ??= [];
  game.state.seats.forEach(({ series, change }, seat) => {
    const due = playing && game.mine.includes(seat) && series.length === 1;
    const after = due && `${change.revision} ${series[0].series} ${series[0].cells}`;
    if (after === local.fuses[seat]?.after) return;
    clearTimeout(local.fuses[seat]?.timer);
    local.fuses[seat] = { after, timer: due && setTimeout(() => popByForce(context, seat), FUSE_MS) };
  });
}

export function popping(context, seat) {
  const { series, all_totals: allTotals } = context.game.state.seats[seat];
  const bests = series.map(({ orders }) => orders[0].total);
  const best = allTotals && Math.min(...bests) < Math.max(...bests) && Math.max(...bests);
  return {
    title: series.length > 1 ? t("Which one pops first?") : t("Pop!"),
    controls: [
      series.map((one) => choice(context, seat, one, best)),
      !allTotals && h("p.small", {}, t("There are too many orders to try them all. Another may score more.")),
    ],
  };
}

function choice(context, seat, series, best) {
  const { game } = context;
  const { columns, change, series: all } = game.state.seats[seat];
  const [column, row] = series.cells[0];
  const onclick = () => (all.length > 1 ? popByChoice(context, seat, series) : popNow(context, seat));
  const label = [
    t("Pop at column {column}, row {row}.", { column: column + 1, row: row + 1 }),
    ...series.orders.map(({ steps, total }) =>
      tn("{steps}: {n} point.", "{steps}: {n} points.", total, { steps: steps.map(stepInWords).join(", ") })),
  ].join(" ");
  return h("button.series", { "data-key": `${change.revision} ${series.series} ${series.cells}`, onclick },
    h("span.unseen", {}, label),
    map(columns, series.cells),
    h("span.grow", { "aria-hidden": true }, series.orders.map(({ steps, total }) =>
      h("span.order", {},
        h("span.steps", {}, steps.map(({ kind, size, points }, index) =>
          h("span.step", {}, index > 0 && sign("then"), size, balloon(kind), h("small", {}, `+${points}`)))),
        total === best && icon("crown"),
        h("b", {}, `= ${total}`)))));
}

function stepInWords({ kind, size }) {
  return kind === "symbol" ? t("{size} stars", { size }) : `${size} × ${BALLOONS[kind]}`;
}

function popByChoice({ game, play }, seat, series) {
  return play(popEvent(game, seat, series), { says: t("{name}'s pop", game.players[seat]) });
}

/**
 * The id comes from the move before, and the server stores an id once. So two phones cannot both pop,
 * and a pop that was undone does not come back by itself.
 */
function popByForce({ game, play }, seat, envelope) {
  const { series, change } = game.state.seats[seat];
  // Being overtaken by an undo is nothing to complain of, and the series stays on the screen as a button.
  return play({ ...popEvent(game, seat, series[0]), id: `pop-after-${change.revision}`, ...envelope }, { says: t("{name}'s pop", game.players[seat]), quiet: true });
}

async function popNow(context, seat) {
  const answer = await popByForce(context, seat);
  if (answer?.added === false) await popByForce(context, seat, { id: newId(), if_revision: context.game.revision });
}

function popEvent(game, player, { series, cells }) {
  return { type: "pop", player, series, at: cells[0], round: game.state.round };
}
