// The final count while it is being entered. It stays on this phone, and outlives a reload.

const KEY = "igloo-igloo draft";
const UNDOS = 100;

/** `{game, open, step, tool, tally, past}`, or null. */
export function draftOf({ game, local }) {
  if (local.draft === undefined) {
    try {
      const stored = JSON.parse(localStorage.getItem(KEY));
      local.draft = stored?.game === game.id ? stored : null;
    } catch {
      local.draft = null;
    }
  }
  return local.draft;
}

/** Does not draw again. */
export function keep({ local }, draft) {
  local.draft = draft;
  try {
    localStorage.setItem(KEY, JSON.stringify(draft));
  } catch {
    // A browser that stores nothing still has the draft until the page is left.
  }
}

/** A draft of the board as the game has it. Before any move that is open water, ready for painting. */
export function newDraft({ id, state: { stage, ice, tribes } }, open = true) {
  const tally = { ice: stage === "start" ? [] : ice, tribes };
  return { game: id, open, step: 0, tool: { seat: 0, kind: "inuit" }, tally, past: [] };
}

export function amend(context, changes) {
  keep(context, changes && { ...context.local.draft, ...changes });
  context.set({});
}

/** `change` alters a copy of the tally. Without `undoable`, it joins the change before it. */
export function edit(context, change, undoable = true) {
  const { tally, past } = context.local.draft;
  const next = structuredClone(tally);
  const more = change(next);
  amend(context, { tally: next, past: undoable ? [...past.slice(-UNDOS), { tally, tool: context.local.draft.tool }] : past, ...more });
}

/** The game as the draft would leave it, from the server, which alone knows the rules. It lags by one answer. */
export function previewOf({ game, local, set, preview }) {
  const { tally } = local.draft;
  const asked = JSON.stringify([game.revision, tally]);
  if (local.asked !== asked && !local.asking) {
    Object.assign(local, { asked, asking: true });
    preview({ type: "tally", ...tally }).then((previewed) => set({ previewed, asking: false }));
  }
  return local.previewed;
}
