// The refereed game: whose move it is, the board with its legal squares, and the score as it would stand.

import { h } from "../dom.js";
import { thaler } from "../pieces.js";
import { bar } from "../table.js";
import { t, tn } from "../words.js";
import { art } from "./art.js";
import { board } from "./board.js";
import { amend, newDraft } from "./draft.js";
import { hands, playable } from "./hands.js";
import { caught, islands, strip } from "./score.js";
import { STAGES } from "./stages.js";

export function referee(context) {
  const { game, local, set, playing } = context;
  const { state } = game;
  // Not the revision: another player's note of a tile must not wipe what is half chosen here.
  const moment = JSON.stringify([state.choices, state.points, state.steps, state.tribes]);
  if (local.moment !== moment) Object.assign(local, { moment, pick: {}, uncovered: null });

  const { hint, targets = {}, selected, animals = [], tools, next = [] } = playing ? STAGES[state.stage](turnOf(context)) : {};
  const picking = Object.keys(local.pick).length > 0;
  const asking = (picking || state.stage === "defend") && !Object.values(targets).some((target) => target.hint);
  const back = () => set({ pick: {} });
  if (selected) targets[selected] = { tap: back };
  return [
    strip(context, { active: (seat) => seat === state.actor, detail: (seat) => holdings(game, seat) }),
    h("div.prompt.row", { "data-key": "prompt" },
      thaler(game.players[state.actor].colour),
      h("p.grow", {}, h("span.headline", {}, game.headline), " ", h("span.small", { role: "status" }, hint ?? game.latest?.says)),
      state.stage === "act" && h("b.points", { role: "img", "aria-label": tn("{n} action point", "{n} action points", state.points) },
        art("endurance"), state.points)),
    board(context, { ...state, animals: [...state.animals, ...animals] }, { targets: playing && targets, selected, means: `${state.actor} ${state.stage} ${state.points} ${state.steps}` }),
    h("section.tools.moves", { "data-key": "moves", class: asking && "asking", "aria-label": t("Moves") }, tools),
    playing && hands(context),
    islands(game, t("If the game ended now")),
    playing && h("button.quiet", { "data-key": "count", onclick: () => amend(context, newDraft(game)) }, t("Stop here and count")),
    bar(context, next[0], next[1], { loud: !state.points, ...(picking && { undo: { says: t("my last choice"), action: back } }) }),
  ];
}

function holdings(game, seat) {
  const [points, tiles] = [caught(game, seat), game.state.hands[seat].length];
  const label = `${t("Catch")} ${points}, ${tn("{n} kept tile", "{n} kept tiles", tiles)}`;
  return h("span.holdings", { role: "img", "aria-label": label }, art("fish"), points, art("kept"), tiles);
}

/** What a stage works with. */
function turnOf(context) {
  const { game: { state, players }, local, set, play, sends } = context;
  const choices = playable(context);
  const choose = (pick) => set({ pick });

  const send = (event) => play(event);

  const on = (events, field, hint, tap, badge) => Object.fromEntries(events.map((event) => {
    const square = event[field];
    return [square, { hint, badge: badge?.(event), tap: () => tap(event, square) }];
  }));
  return {
    state, players, pick: local.pick, choose, send, sends,
    all: (type, fields = {}) =>
      choices.filter((event) => event.type === type && Object.keys(fields).every((name) => event[name] === fields[name])),
    playOn: (events, field, hint, badge) => on(events, field, hint, send, badge),
    pickOn: (events, field, hint) => on(events, field, hint, (_, square) => choose({ square })),
  };
}
