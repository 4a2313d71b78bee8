// Edits a game a round at a time. Its changes are tried and applied as one event, which one Undo takes back.

import { h } from "./dom.js";
import { keyed, verdict } from "./edit-verdict.js";
import { needsLink } from "./link.js";
import { newId } from "./server.js";
import { t, tn } from "./words.js";

/**
 * @typedef {import("./context.js").Context} Context
 * @typedef {import("./context.js").GameEvent} GameEvent
 * @typedef {import("./context.js").Move} Move
 * @typedef {import("./context.js").Change & {key: string | number, round: number, label?: string}} Drafted
 * @typedef {{label: string, value: unknown, choices: [unknown, string][], change: (value: unknown) => GameEvent}} Field
 * @typedef {{round: number, rounds: number, moves: Move[], end: number | null}} Round
 */

/**
 * Returns the function that draws the sheet. The changes are kept in `local.edit` until they are applied.
 * @param {import("./context.js").Edits & {fields: (event: GameEvent, game: object) => Field[]}} edits The game's own.
 * @param {import("./context.js").EditStart} start
 * @param {() => void} draw
 * @param {() => void} close
 */
export function roundEditor(edits, { round: wanted, move: firstOpen, late, onAdded }, draw, close) {
  /** @type {Round | null} */
  let shown = null;
  /** @type {string | number | undefined} */
  let open = firstOpen;
  /** @type {import("./edit-verdict.js").Trial | null} */
  let trial = null;
  let [roundAsked, trialAsked] = ["", ""];
  /** @type {Context} */
  let context;

  const changes = () => /** @type {Drafted[]} */ (context.local.edit ?? []);

  /** A later change of a move replaces the earlier. @param {Drafted[]} more */
  function draft(...more) {
    const all = new Map([...changes(), ...more].map((change) => [change.key, change]));
    const isAsItWas = (/** @type {Drafted} */ { target, event }) =>
      event && shown?.moves.some((move) => move.move === target && isSame(move.event, event));
    context.set({ edit: [...all.values()].filter((change) => !isAsItWas(change)) });
  }

  /** @param {string | number} key */
  function forget(key) {
    context.set({ edit: changes().filter((change) => change.key !== key) });
  }

  /** @param {Round} round @param {GameEvent} event @param {string} label */
  function add({ round, moves, end }, event, label) {
    const before = moves.find((move) => move.event && move.event.type === edits.closer)?.move ?? end;
    open = newId();
    draft({ key: open, round, before, label, event: { ...event, round } });
    requestAnimationFrame(() => document.querySelector(".editor")?.parentElement?.scrollIntoView({ block: "start" }));
  }

  /** An entry that is being added breaks the round until it is filled in, which is no fault to mend. */
  function isHalfAdded() {
    const event = changes().find(({ key, target }) => key === open && !target)?.event;
    return trial?.broken && event && edits.fields(event, context.game).some(({ value }) => value === null);
  }

  async function fetchRound() {
    const asked = `${context.game.revision} ${wanted}`;
    if (asked === roundAsked) return;
    roundAsked = asked;
    /** @type {Round | null} */
    const answer = await context.fetchAbout("GET", `round?number=${wanted ?? ""}`);
    if (!answer || asked !== roundAsked) return;
    [shown, wanted] = [answer, answer.round];
    if (late) {
      add(answer, late, t("A late entry"));
      onAdded?.();
    }
    late = undefined;
    draw();
    if (firstOpen) document.querySelector(".editor")?.parentElement?.scrollIntoView({ block: "center" });
    firstOpen = undefined;
  }

  async function tryOut() {
    const asked = JSON.stringify([context.game.revision, asEdit(changes())]);
    if (asked === trialAsked) return;
    [trialAsked, trial] = [asked, null];
    if (!changes().length) return;
    let refusal;
    const answer = await context.fetchAbout("POST", "trial", asEdit(changes()), (why) => {
      refusal = why;
    });
    if (asked !== trialAsked) return;
    trial = answer ?? { refusal };
    draw();
  }

  /** What was shown holds only for the game as it was then. A refused edit keeps its draft. */
  async function apply() {
    const { play, set, local } = context;
    const [edit, revision] = [changes(), trial?.revision];
    close();
    set({ edit: null });
    const isTaken = await play({ ...asEdit(edit), if_revision: revision }, { says: t("A correction") });
    if (!isTaken) set({ edit: local.edit ?? edit });
  }

  /** @param {number} round @param {number} [move] */
  function goTo(round, move) {
    [wanted, open, firstOpen] = [round, move, move];
    roundAsked = "";
    draw();
  }

  /** @param {Round} round @param {Drafted} stored As it stands in the game, or as it was added. @param {string} says */
  function row({ moves }, stored, says) {
    const { key, target } = stored;
    const change = changes().find((each) => each.key === key);
    const { event } = change ?? stored;
    const isRemoved = change && !event;
    const [was, now] = [target ? stored.event : null, event].map((each) => (each ? edits.fields(each, context.game).map(inWords) : []));
    const mark = !change ? "" : isRemoved ? t("removed") : `→ ${now.filter((field) => !was.includes(field)).join(", ") || t("changed")}`;
    const label = h("span.grow", {}, h(isRemoved ? "s" : "div", {}, says), h("div.small", {}, mark));
    if (!stored.event && !change) return h("li", { "data-key": key }, h("div.row.entry", {}, label));
    function toggle() {
      open = open === key ? undefined : key;
      draw();
    }
    /** @param {GameEvent} changed */
    function alter(changed) {
      const others = moves.map((move) => ({ ...move, event: (changes().find((each) => each.key === move.move) ?? move).event }));
      const following = edits.follow?.(changed, others) ?? [];
      draft(...following.map((each) => keyed(each, stored.round)), { ...stored, event: changed });
    }
    return h("li", { "data-key": key },
      h("button.entry", { class: change && "drafted", "aria-expanded": open === key, onclick: toggle }, label, h("span", { "aria-hidden": true }, "✎")),
      open === key && h("div.stack.editor", {},
        event && edits.fields(event, context.game).map((field) => select(field, alter)),
        h("div.row", {},
          change && h("button.grow", { onclick: () => forget(key) }, target ? t("Leave it as it was") : t("Do not add it")),
          target && !isRemoved && h("button.grow", { onclick: () => draft({ ...stored, event: null }) }, t("Remove this entry")))));
  }

  /** @param {Round} round */
  function rows(round) {
    const added = changes().filter((change) => !change.target && change.round === round.round);
    const addedRow = (/** @type {Drafted} */ change) => row(round, change, change.label ?? "");
    return [
      round.moves.map(({ move, event, says }) => [
        added.filter(({ before }) => before === move).map(addedRow),
        row(round, { key: move, target: move, round: round.round, event }, says),
      ]),
      added.filter(({ before }) => round.moves.every(({ move }) => move !== before)).map(addedRow),
    ];
  }

  return (/** @type {Context} */ latest) => {
    context = latest;
    wanted ??= changes().at(-1)?.round;
    fetchRound();
    tryOut();
    const round = shown;
    const outage = h("div.in-outage", {}, needsLink());
    if (!round) return [outage, h("h1", {}, t("Correct a round"))];
    const step = (/** @type {number} */ to, /** @type {string} */ sign, /** @type {string} */ label) =>
      h("button", { disabled: to < 1 || to > round.rounds, "aria-label": label, onclick: () => goTo(to) }, sign);
    return [
      outage,
      h("div.row", { "data-repeats": true },
        step(round.round - 1, "‹", t("The round before")),
        h("h1.grow", {}, t("Round {round}", round)),
        step(round.round + 1, "›", t("The round after"))),
      h("p.small.centre", {}, round.moves.length ? t("Tap each entry that was wrong.") : t("Nothing has been entered yet.")),
      h("ul", {}, rows(round)),
      edits.additions?.(context.game, round.moves).map(({ label, event }) => h("button", { onclick: () => add(round, event, label) }, `+ ${label}`)),
      changes().length > 0 && h("section.verdict", { "data-key": "verdict", "aria-label": t("What would change") },
        isHalfAdded() ? h("p.small.centre", { role: "status" }, t("Fill in the new entry."))
        : trial ? verdict(trial, { game: context.game, edits, changes: changes(), open, draft, goTo, apply }) : h("p.small", {}, t("Checking…")),
        h("button.quiet", { onclick: () => context.set({ edit: null }) }, tn("Drop this change", "Drop these {n} changes", changes().length))),
    ];
  };
}

/** @param {Drafted[]} changes */
function asEdit(changes) {
  return { type: "edit", changes: changes.map(({ target, before, event }) => ({ target, before, event })) };
}

/** @param {Field} field @param {(event: GameEvent) => void} alter */
function select({ label, value, choices, change }, alter) {
  const onchange = (/** @type {{target: HTMLSelectElement}} */ { target }) => alter(change(choices[target.selectedIndex][0]));
  return h("label.row", { "data-key": label }, h("span.grow", {}, label),
    h("select", { onchange }, choices.map(([offered, name]) => h("option", { selected: JSON.stringify(offered) === JSON.stringify(value) }, name))));
}

/** @param {Field} field */
function inWords({ label, value, choices }) {
  return `${label} ${choices.find(([offered]) => JSON.stringify(offered) === JSON.stringify(value))?.[1]}`;
}

/** A flag that is off is the same as none. @param {GameEvent | null} one @param {GameEvent} other */
function isSame(one, other) {
  const text = (/** @type {object} */ event) => JSON.stringify(Object.entries(event).filter(([, value]) => value !== false).sort());
  return Boolean(one) && text(one ?? {}) === text(other);
}
