// How a game's page enters something: it goes into the outbox, in words that the person will know it by.

import { entries, post } from "./outbox.js";
import { newId } from "./server.js";
import { lastTap } from "./taps.js";

/** @typedef {{says?: string, closes?: boolean, quiet?: boolean}} How By default it `says` what the tapped control did. */

/** @param {string} game @param {Record<string, any>} event @param {How} [how] */
export function enterEvent(game, event, how) {
  return enter(game, `/api/games/${game}/events`, { source: "phone", ...event }, how);
}

/**
 * Someone who sees nothing happen taps again, so a repeat of the entry that is still on its way adds nothing,
 * and a repeat of one that was refused tries that again.
 * @param {string} game @param {string} path @param {Record<string, any>} body @param {How} [how]
 */
export async function enter(game, path, body, how) {
  const { says, repeats } = lastTap();
  const newest = entries().at(-1);
  const entry = { game, path, body: { id: newId(), ...body }, says, ...how };
  const isRepeat = newest?.path === path && JSON.stringify({ ...newest.body, id: entry.body.id }) === JSON.stringify(entry.body);
  if (isRepeat && newest.refusal) return post({ ...entry, body: newest.body });
  return isRepeat && !repeats ? null : post(entry);
}

/** That game's events which have had to wait, less any that a later one takes back, and that one. @param {string} game */
export function waitingEvents(game) {
  const waiting = entries().filter((entry) => entry.game === game && entry.waited && !entry.refusal && entry.body.type);
  const undos = waiting.filter(({ body }) => body.type === "undo" && waiting.some((other) => other.body.id === body.target));
  const moot = undos.flatMap(({ body }) => [body.id, body.target]);
  return waiting.filter(({ body }) => !moot.includes(body.id)).map(({ body, says }) => ({ event: body, says }));
}
