// The final count while it is being entered. It stays on this phone, and outlives a reload.

import { toast } from "../dom.js";
import { t } from "../words.js";
import { hasMovedOn, merged } from "./merge.js";

const UNDOS = 100;

/** `{open, step, tool, tally, past, board}` or nothing, with the moves made since on any phone. */
export function draftOf({ game, local }) {
  const { draft } = local;
  const board = boardOf(game);
  if (!draft || !hasMovedOn(draft.board, board)) return draft;
  const merge = (each) => ({ ...each, tally: merged(each.tally, draft.board ?? board, board) });
  if (draft.board && draft.open) toast(t("The count now has the moves that were made meanwhile."));
  return (local.draft = { ...merge(draft), past: draft.past.map(merge), board });
}

/** A draft of the board as the game has it. Before any move that is open water, ready for painting. */
export function newDraft(game, open = true) {
  return { open, step: 0, tool: { seat: 0, kind: "inuit" }, tally: boardOf(game), past: [], board: game.finished ? null : boardOf(game) };
}

function boardOf({ state: { stage, ice, tribes } }) {
  return { ice: stage === "start" ? [] : ice, tribes };
}

export function amend({ local, set }, changes) {
  set({ draft: changes && { ...local.draft, ...changes } });
}

/** `change` alters a copy of the tally. Without `undoable`, it joins the change before it. */
export function edit(context, change, undoable = true) {
  const { tally, past } = context.local.draft;
  const next = structuredClone(tally);
  const more = change(next);
  amend(context, { tally: next, past: undoable ? [...past.slice(-UNDOS), { tally, tool: context.local.draft.tool }] : past, ...more });
}

/** The game as the draft would leave it, from the server, which alone knows the rules. It lags by one answer. */
export function previewOf({ game, local, set, fetchAbout }) {
  const { tally } = local.draft;
  const asked = JSON.stringify([game.revision, tally]);
  if (local.asked !== asked && !local.asking) {
    Object.assign(local, { asked, asking: true });
    fetchAbout("POST", "preview", { type: "tally", ...tally }).then((previewed) => set({ previewed, asking: false }));
  }
  return local.previewed;
}
