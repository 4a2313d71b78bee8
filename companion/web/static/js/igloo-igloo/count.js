// The final count in three steps: the ice, the tribes, the catches.

import { h, toast } from "../dom.js";
import { thaler } from "../pieces.js";
import { bar } from "../table.js";
import { t, tn } from "../words.js";
import { art, piece, token, tool } from "./art.js";
import { CORNERS, SQUARES, board } from "./board.js";
import { amend, edit, previewOf } from "./draft.js";
import { islands, strip } from "./score.js";

const KINDS = ["inuit", "igloos"];
const SEA = SQUARES.filter((square) => !CORNERS.includes(square));
const STEPS = [[t("Ice"), iceStep], [t("Tribes"), tribesStep], [t("Catches"), catchStep]];

export function finalCount(context) {
  const { game, local: { draft }, play } = context;
  const after = previewOf(context);
  const scene = { ...draft.tally, islands: after?.state.islands };
  const undo = draft.past.length && { action: () => amend(context, { ...draft.past.at(-1), past: draft.past.slice(0, -1) }) };
  const next = draft.step + 1 < STEPS.length
    ? [t("Next"), () => amend(context, { step: draft.step + 1 })]
    : [t("Who wins?"), () => play({ type: "tally", ...draft.tally }, { closes: true })];
  return [
    strip(context, { value: (seat) => after?.scores[seat] ?? "?" }),
    h("nav.steps", { "aria-label": t("The final count") }, STEPS.map(([label], step) =>
      h("button", { "aria-pressed": step === draft.step, onclick: () => amend(context, { step }) }, h("i", {}, step + 1), " ", label))),
    h("div.stack", { "data-key": `step ${draft.step}` }, STEPS[draft.step][1](context, scene)),
    after && islands(after, t("The islands so far")),
    h("button.quiet", { onclick: () => leave(context) }, game.state.stage === "start" ? t("Cancel the count") : t("Back to the game")),
    bar(context, ...next, { undo: undo || null, closes: draft.step + 1 === STEPS.length }),
  ];
}

function leave(context) {
  if (!context.local.draft.past.length || confirm(t("Throw this count away?"))) amend(context, null);
}

function everywhere(squares, tap) {
  return Object.fromEntries(squares.map((square) => [square, { tap: () => tap(square) }]));
}

function clear({ tribes }, squares, kinds = KINDS) {
  for (const tribe of tribes) {
    for (const kind of kinds) tribe[kind] = tribe[kind].filter((square) => !squares.includes(square));
  }
}

function iceStep(context, scene) {
  const { local } = context;
  function lay(squares, frozen, undoable) {
    edit(context, (tally) => {
      tally.ice = SEA.filter((square) => (squares.includes(square) ? frozen : tally.ice.includes(square)));
      clear(tally, SEA.filter((square) => !tally.ice.includes(square)));
    }, undoable);
  }
  /** The square that a stroke begins on decides whether it freezes or melts. */
  function paint(squares, begins) {
    if (begins) local.freezing = !local.draft.tally.ice.includes(squares[0]);
    lay(squares, local.freezing, begins);
  }
  return [
    h("p.prompt", {}, t("Paint the ice with your finger."), h("span.small", {}, t("You can skip islands with no pieces."))),
    board(context, scene, { targets: everywhere(SEA, (square) => paint([square], true)), paint }),
    h("div.tools", {},
      h("button", { onclick: () => lay(SEA, true) }, t("All ice")),
      h("button", { onclick: () => lay(SEA, false) }, t("All water"))),
  ];
}

function tribesStep(context, scene) {
  const { game: { players, state }, local: { draft } } = context;
  const { seat, kind } = draft.tool;
  const tools = players.flatMap((_, seat) => KINDS.map((kind) => ({ seat, kind })));
  const left = ({ tribes }, { seat, kind }) => state.pieces[kind] - tribes[seat][kind].length;

  function drop(square) {
    if (!kind) return edit(context, (tally) => clear(tally, [square]));
    if (!left(draft.tally, draft.tool)) return toast(t("All of those are on the board. Rub one out to move it."));
    edit(context, (tally) => {
      if (SEA.includes(square) && !tally.ice.includes(square)) tally.ice.push(square);
      if (kind === "igloos") clear(tally, [square], [kind]);
      tally.tribes[seat][kind].push(square);
      return { tool: tools.slice(2 * seat + KINDS.indexOf(kind)).find((each) => left(tally, each)) ?? draft.tool };
    });
  }

  const name = players[seat]?.name;
  const prompt = !kind ? t("Tap a square to take its pieces off.")
    : !left(draft.tally, draft.tool) ? t("Those are all on the board.")
    : kind === "inuit" ? t("Where are {name}'s Inuit?", { name }) : t("Where are {name}'s igloos?", { name });
  return [
    h("p.prompt.row", { role: "status" }, kind ? piece(kind, players[seat].colour) : art("eraser"), h("span", {}, prompt)),
    board(context, scene, { targets: everywhere(kind === "igloos" ? SEA : SQUARES, drop) }),
    h("div.palette", { "data-players": players.length },
      tools.map((each) => {
        const [{ name, colour }, n] = [players[each.seat], left(draft.tally, each)];
        return h("button", {
          "aria-label": each.kind === "inuit" ? t("{name}'s Inuit: {n} left", { name, n }) : t("{name}'s igloos: {n} left", { name, n }),
          "aria-pressed": each.seat === seat && each.kind === kind,
          onclick: () => amend(context, { tool: each }),
        }, piece(each.kind, colour), n || "✓");
      }),
      tool(art("eraser"), t("Rub out"), { "aria-pressed": !kind, onclick: () => amend(context, { tool: {} }) })),
  ];
}

function catchStep(context) {
  const change = (seat, alter) => () => edit(context, ({ tribes }) => void alter(tribes[seat].catch));
  return [
    h("p.prompt", {}, t("Tap the number on each animal that was caught.")),
    context.game.players.map(({ name, colour }, seat) => {
      const caught = context.local.draft.tally.tribes[seat].catch;
      return h("section.panel.catch", { "aria-label": t("{name}'s catch", { name }) },
        h("h2", {}, thaler(colour), h("span.name", {}, name), h("span.small.grow", {}, caught.join(" + ")),
          h("span.sum", { role: "status" }, tn("{n} point", "{n} points", caught.reduce((sum, value) => sum + value, 0)))),
        h("div.row", { "data-repeats": true },
          [1, 2, 3, 4].map((value) =>
            h("button", { "aria-label": t("Add an animal worth {value}", { value }), onclick: change(seat, (all) => all.push(value)) },
              token(art(value === 4 ? "bear" : "fish"), value))),
          h("button", { "aria-label": t("Take the last animal off"), disabled: !caught.length, onclick: change(seat, (all) => all.pop()) },
            art("eraser"))));
    }),
  ];
}
