// Whose board this phone shows, and whose move it takes back.

import { revisionOf } from "../outbox.js";
import { takingBack } from "../table.js";
import { t } from "../words.js";

const MOTION_MS = 1500;
const BID_MS = 600;

/** Notes each board's newest change and each seat's newest move. What was there on loading is old news. */
export function noteChanges({ game, local, set }) {
  const loading = !local.changes;
  local.changes ??= game.players.map(() => ({ revision: 0, until: 0 }));
  local.moves ??= [];
  game.state.seats.forEach(({ change, step }, seat) => {
    if (revisionOf(change?.revision) > revisionOf(local.changes[seat].revision)) {
      local.changes[seat] = { revision: change.revision, until: loading ? 0 : Date.now() + MOTION_MS };
    }
    if (lastMove(game, seat) <= (local.moves[seat] ?? 0)) return;
    local.moves[seat] = lastMove(game, seat);
    if (loading || seat !== local.shown) return;
    // The board stays a moment, or the next player or the result would hide the last balloons' flight.
    const held = (local.held = { seat });
    setTimeout(() => local.held === held && set({ held: null }), step === "place" ? BID_MS : MOTION_MS);
  });
}

/** Of this phone's seats, the one that the game is waiting for: all cards first, then the groups as picked. */
export function nextSeat({ mine, state }) {
  const order = (state.picking_order ?? state.clockwise).filter((seat) => mine.includes(seat));
  const waiting = ["pop", "card", "place"].flatMap((step) => order.filter((seat) => state.seats[seat].step === step));
  return waiting[0] ?? order.at(-1);
}

/** A board that was asked for. One of this phone's own gives way again once its player has moved. */
export function askedSeat({ game, local: { looking } }) {
  if (!looking || (game.mine.includes(looking.seat) && lastMove(game, looking.seat) > looking.since)) return undefined;
  return looking.seat;
}

export function look({ game, set }, seat) {
  set({ held: null, looking: seat === undefined ? null : { seat, since: game.revision } });
}

/** For the bar: the last real choice of the seat that was asked for, or else the newest on this phone. */
export function undo(context) {
  const { game, set } = context;
  const newest = [...game.mine].sort((one, other) => lastMove(game, other) - lastMove(game, one))[0];
  const asked = askedSeat(context);
  const seat = game.mine.includes(asked) && lastMove(game, asked) ? asked : newest;
  const last = game.state.seats[seat]?.undo;
  if (!last) return null;
  const { name } = game.players[seat];
  const says = { bid: t("{name}'s card", { name }), place: t("{name}'s balloons", { name }), pop: t("{name}'s pop", { name }) };
  const all = takingBack(context, last.revisions, says[last.type]);
  function action() {
    set({ held: null, looking: { seat, since: game.revision } });
    return all.action();
  }
  return { ...all, target: last.revisions.at(-1), action };
}

function lastMove(game, seat) {
  return revisionOf(game.state.seats[seat].undo?.revisions[0]);
}
