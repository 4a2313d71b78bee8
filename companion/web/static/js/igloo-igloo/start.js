// Before anything is entered: the choice between the two ways, and the referee's first questions.

import { h } from "../dom.js";
import { bar } from "../table.js";
import { t } from "../words.js";
import { art, piece, tool } from "./art.js";
import { CENTRE, board } from "./board.js";
import { amend, newDraft } from "./draft.js";
import { strip } from "./score.js";
import { values } from "./stages.js";

export function start(context) {
  const { game, local, set, playing } = context;
  if (!playing) return [strip(context), h("p.prompt", {}, t("The score will show up here.")), board(context, game.state)];
  if (local.setUp) return setUp(context);
  const way = (pictures, title, text, onclick) =>
    h("button.way", { onclick }, h("span.row", {}, pictures), h("b", {}, title), " ", h("span.small", {}, text));
  return [
    strip(context),
    h("h1", {}, t("How can I help?")),
    way([piece("igloos", game.players[0].colour), game.players.map(({ colour }) => piece("inuit", colour))],
      t("Final count"), t("Play on your own. At the end, show me the board and I will add it all up."),
      () => amend(context, newDraft(game))),
    way(["fish", "fox", "bear", "kayak"].map(art),
      t("Referee"), t("Tell me every move. I will show what is allowed, and who is ahead."),
      () => set({ setUp: { first: 0, fish: [] } })),
  ];
}

function setUp(context) {
  const { game: { players, state }, local: { setUp }, set, play } = context;
  const { first, fish } = setUp;
  const change = (changes) => set({ setUp: { ...setUp, ...changes } });
  const ready = fish.length === CENTRE.length;
  const animals = fish.map((value, index) => ({ square: CENTRE[index], species: "fish", value }));
  const undo = { action: () => (fish.length ? change({ fish: fish.slice(0, -1) }) : set({ setUp: null })) };
  return [
    strip(context),
    h("p.prompt", { role: "status" }, ready ? t("Who begins?") : t("What is the fish on {square} worth?", { square: CENTRE[fish.length] }),
      h("span.small", {}, t("Hold the phone the way the board lies."))),
    board(context, { ...state, animals }, { selected: CENTRE[fish.length] }),
    h("section.tools.moves.asking", { "data-key": `ready ${ready}`, "aria-label": t("Moves") }, ready
      ? players.map(({ name, colour }, seat) =>
        tool(piece("inuit", colour), name, { "aria-pressed": seat === first, onclick: () => change({ first: seat }) }))
      : values("fish", state.supply.fish, fish, (more) => change({ fish: more }))),
    bar(context, t("Let's go!"), ready && (() => play({ type: "set-up", fish, first })), { undo }),
  ];
}
