// How a game's page enters something: it goes into the outbox, in words that the person will know it by.
// Only a round's end does not wait there, since phones would then disagree about which round it is.

import { toast } from "./dom.js";
import { amend, entries, hasLink, isLate, isUnsent, post, revisionOf, saySame, submit } from "./outbox.js";
import { newId } from "./server.js";
import { lastTap } from "./taps.js";
import { t } from "./words.js";

/**
 * @typedef {import("./context.js").Game} Game
 * @typedef {import("./context.js").Waiting} Waiting
 * @typedef {object} How
 * @property {string} [says] By default, what the tapped control did.
 * @property {boolean} [closes] It ends or reopens a round, so it is sent at once or not at all.
 * @property {boolean} [quiet]
 */

/**
 * `since` lets the server tell that another phone has just entered the same thing.
 * @param {Game} game @param {Record<string, any>} event @param {How} [how]
 */
export function enterEvent(game, event, how) {
  const body = { source: "phone", ...event };
  const told = entries().filter((entry) => entry.game === game.id && entry.answer && saySame(entry.body, body));
  const since = Math.max(game.revision, ...told.map(({ answer }) => revisionOf(answer?.same_as ?? answer?.revision)));
  return enter(game, `/api/games/${game.id}/events`, { ...body, since }, how);
}

/**
 * Someone who sees nothing happen taps again, so a repeat of the entry that is still on its way adds nothing,
 * and a repeat of one that was refused tries that again.
 * @param {Game} game @param {string} path @param {Record<string, any>} body @param {How} [how]
 */
export async function enter(game, path, body, { closes, ...how } = {}) {
  const { says, repeats } = lastTap();
  const entry = { game: game.id, path, body: { id: newId(), ...body }, says, ...how };
  if (closes) return closeRound({ ...entry, body: { ...entry.body, if_revision: game.revision } });
  const newest = entries().at(-1);
  const isRepeat = newest?.path === path && saySame(newest.body, body);
  if (isRepeat && newest.refusal) return post({ ...entry, body: { ...entry.body, id: newest.body.id } });
  return isRepeat && !repeats ? null : post(entry);
}

/** It counts only for the game as this screen shows it. @param {import("./outbox.js").Entry} entry */
async function closeRound(entry) {
  const outcome = await submit(entry);
  if (!outcome) toast(t("That needs the link to the table. Tap it again once the link is back."));
  else if (!outcome.ok && !isLate(outcome.answer)) toast(outcome.answer.error);
  return outcome?.ok ? outcome.answer : null;
}

/** Why this phone cannot end a round now: a few words, "" if it is only for a moment, or null if it can. @param {Game} game */
export function whyNoRoundEnd(game) {
  const held = entries().filter((entry) => entry.game === game.id);
  if (held.some((entry) => entry.refusal)) return t("Answer above first");
  if (!hasLink()) return t("Needs the link");
  return held.length ? "" : null;
}

/**
 * What this phone has entered and the game does not show yet, less any entry that a later one takes back, and that one.
 * @param {Game | null | undefined} game
 * @returns {Waiting[]}
 */
export function waitingEntries(game) {
  const waiting = entries().filter((entry) => entry.game === game?.id && !entry.refusal);
  const numberOf = (/** @type {import("./outbox.js").Entry} */ { body, answer }) => answer?.same_as ?? answer?.revision ?? body.id;
  const moot = waiting.flatMap((undo) => {
    const taken = undo.body.type === "undo" && waiting.find((other) => numberOf(other) === undo.body.target);
    return taken ? [undo, taken] : [];
  });
  return waiting.filter((entry) => !moot.includes(entry)).map((entry) => {
    const [event, target, isHeld] = [/** @type {any} */ (entry.body), numberOf(entry), Boolean(entry.waited) && isUnsent(entry)];
    const drop = entry.photo && !hasLink() ? () => amend(event.id, null) : undefined;
    return { event, target, says: entry.says, isHeld, changes: game ? changesBy(event, target, game) : [], drop };
  });
}

/** @param {import("./context.js").GameEvent} event @param {string | number} number @param {Game} game @returns {Waiting["changes"]} */
function changesBy(event, number, { latest, redo }) {
  switch (event.type) {
    case "undo": {
      const targets = [event.target].flat();
      const known = (targets.includes(latest?.revision) && latest?.changes) || [];
      return [...known, ...targets.filter((move) => move !== latest?.revision).map((move) => ({ move, event: null }))];
    }
    case "redo":
      return (event.target === redo?.revision && redo?.changes) || [];
    case "correct":
      return [{ move: event.target, event: event.event }];
    case "edit":
      return event.changes.map((/** @type {import("./context.js").Change} */ change) => ({ move: change.target ?? number, event: change.event }));
    default:
      return event.type ? [{ move: number, event }] : [];
  }
}
