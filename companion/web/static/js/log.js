// All that was entered, and by whom. Any entry can be changed or removed, after a look at what that would do.

import { isInSuspense } from "./announcer.js";
import { h } from "./dom.js";
import { thaler } from "./pieces.js";
import { send } from "./server.js";
import { t, tn, together } from "./words.js";

/** Returns the function that draws the sheet. `fields` is the game's own, and `draw` asks to be drawn again. */
export function logSheet(fields, draw) {
  let entries = [];
  let fetched; // the game and revision that `entries` were asked for
  let edit = null; // {entry, event, amendment, after, refusal}

  async function fetchEntries(game, before) {
    const asked = (fetched = `${game.id} ${game.revision}`);
    const answer = await send("GET", `/_table/games/${game.id}/log${before ? `?before=${before}` : ""}`);
    if (answer && asked === fetched) entries = [...(before ? entries : []), ...answer.entries];
    draw();
  }

  /** An `event` of null removes the entry. */
  async function propose({ preview }, event) {
    const target = edit.entry.revision;
    const amendment = event ? { type: "correct", target, event } : { type: "undo", target };
    const mine = (edit = { entry: edit.entry, event: event ?? edit.event, amendment });
    mine.after = await preview(amendment, (refusal) => (mine.refusal = refusal));
    draw();
    document.querySelector(".editor")?.lastElementChild.scrollIntoView({ block: "nearest" });
  }

  async function apply(context) {
    const { amendment, after } = edit;
    edit = null;
    draw();
    // What was shown holds only for the game as it was then.
    await context.play({ ...amendment, if_revision: after.revision });
  }

  /** The way out when later entries stand on this one. */
  async function rewind({ game, play }, later) {
    if (!confirm(tn("{n} later entry will be taken back.", "{n} later entries will be taken back.", later.length))) return;
    edit = { entry: edit.entry, event: edit.entry.event };
    await play(...later.map((target, done) => ({ type: "undo", target, if_revision: game.revision + done })));
  }

  function editor(context) {
    const { game } = context;
    const removing = edit.amendment?.type === "undo";
    const later = [...new Set(entries.map(({ move }) => move))].filter((move) => move > edit.entry.move).sort((a, b) => b - a);
    return h("div.stack.editor", {},
      !removing && fields(edit.event, game).map(({ label, value, choices, change }) =>
        h("label.row", { "data-key": label }, h("span.grow", {}, label),
          h("select", { onchange: ({ target }) => propose(context, change(choices[target.selectedIndex][0])) },
            choices.map(([offered, name]) => h("option", { selected: JSON.stringify(offered) === JSON.stringify(value) }, name))))),
      h("div", { role: "status" },
        edit.refusal && h("p.notice", {}, edit.refusal),
        edit.after && !isInSuspense() && effects(game, edit.after)),
      edit.refusal && later.length > 0 && h("button", { onclick: () => rewind(context, later) }, t("Take back everything after it")),
      edit.after && h("button.go", { onclick: () => apply(context) }, removing ? t("Yes, remove it") : t("Apply the change")),
      !removing && h("button.quiet", { onclick: () => propose(context, null) }, t("Remove this entry")));
  }

  function row(entry, context) {
    const open = edit?.entry.revision === entry.revision;
    const text = h("span.grow", {}, h(entry.undone ? "s" : "div", {}, entry.says), h("div.small", {}, entry.by));
    function toggle() {
      edit = open ? null : { entry, event: entry.event };
      draw();
    }
    return h("li", { "data-key": entry.revision },
      context.playing && entry.event
        ? [h("button.entry", { "aria-expanded": open, onclick: toggle }, text, h("span", { "aria-hidden": true }, "✎")), open && editor(context)]
        : h("div.row.entry", {}, text));
  }

  return (context) => {
    const { game } = context;
    if (fetched !== `${game.id} ${game.revision}`) {
      fetchEntries(game);
      if (edit?.amendment) propose(context, edit.amendment.event ?? null);
    }
    const oldest = entries.at(-1)?.revision;
    return [
      h("h1", {}, t("Log")),
      game.revision ? h("ul", {}, entries.map((entry) => row(entry, context))) : h("p.centre", {}, t("Nothing has been entered yet.")),
      oldest > 1 && h("button", { onclick: () => fetchEntries(game, oldest) }, t("Earlier entries")),
    ];
  };
}

function effects(now, after) {
  // Everybody looks at a shared phone.
  const [from, to] = [now, after].map((game) => (now.mine.length > 1 ? game.open_scores : game.scores));
  const changed = [...now.players.keys()].filter((seat) => from[seat] !== to[seat]);
  const outcome = !after.finished ? t("The game would go on.")
    : t("The win would go to {names}.", { names: together(after.winners.map((seat) => now.players[seat].name)) });
  return h("ul.effects", {},
    changed.map((seat) => h("li.row", {}, thaler(now.players[seat].colour),
      h("span.grow.name", {}, now.players[seat].name), h("b", {}, `${from[seat]} → ${to[seat]}`))),
    !changed.length && h("li", {}, t("No score would change yet.")),
    String(now.winners) !== String(after.winners) && h("li", {}, h("b", {}, outcome)));
}
