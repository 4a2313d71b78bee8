// What this phone has entered and the server has not taken yet. It goes out in order, and outlives a reload.

import { toast } from "./dom.js";
import { RETRY_MS, SLOW_MS, linkIsUp, pause } from "./link.js";
import { request } from "./server.js";

const KEY = "outbox";
// After an outage, whatever ends a round lets the other phones' entries arrive first.
const GIVE_WAY_MS = 2500;
const OVERTAKEN = ["other-round", "game-over"];

/**
 * @typedef {object} Entry
 * @property {string} game The game's id.
 * @property {string} path
 * @property {{id: string} & Record<string, any>} body The server stores an id once, so it can be sent again.
 * @property {string} says
 * @property {boolean} [closes] Whether it ends a round.
 * @property {boolean} [quiet] Nobody tapped for it, so nobody is told if it is refused.
 * @property {boolean} [waited]
 * @property {{error: string, code: string}} [refusal] It stays until someone decides.
 */

/** @type {Map<string, (answer: object | null) => void>} */
const callers = new Map();
let isSending = false;
let isDown = false;
let backAt = Date.now();
let onChange = () => {};

/** @param {() => void} draw Called whenever there is something else to show. */
export function startOutbox(draw) {
  onChange = draw;
  addEventListener("storage", ({ key }) => {
    if (key !== KEY) return;
    draw();
    sendAll();
  });
  write(entries().map((entry) => ({ ...entry, waited: true })));
  sendAll();
}

/** @returns {Entry[]} Oldest first. */
export function entries() {
  return JSON.parse(localStorage.getItem(KEY) ?? "[]");
}

/** @param {Entry} entry @returns {Promise<object | null>} The server's answer, or null if it refused. */
export function post(entry) {
  const { id } = entry.body;
  const waited = isDown || entries().some((other) => other.waited && !other.refusal);
  write([...entries().filter((other) => other.body.id !== id), { ...entry, waited }]);
  if (waited) onChange();
  else setTimeout(() => amend(id, { waited: true }), SLOW_MS);
  return new Promise((resolve) => {
    callers.set(id, resolve);
    sendAll();
  });
}

/** Changes an entry or, given null, drops it. @param {string} id @param {Partial<Entry> | null} changes */
export function amend(id, changes) {
  const all = entries();
  const old = all.find((entry) => entry.body.id === id);
  if (!old) return;
  write(all.flatMap((entry) => (entry !== old ? [entry] : changes ? [{ ...old, ...changes }] : [])));
  if (changes || old.waited) onChange();
  sendAll();
}

/** Whether another phone ended the round before this entry arrived. @param {Entry} entry */
export function isOvertaken({ refusal }) {
  return OVERTAKEN.includes(refusal?.code ?? "");
}

/** @param {Entry[]} all */
function write(all) {
  localStorage.setItem(KEY, JSON.stringify(all));
}

/**
 * The rules judge each event by itself, so it may pass one that was refused. Only a round's end keeps its place,
 * and a step of a check at the station, which is no event.
 */
function nextToSend() {
  const all = entries();
  const at = all.findIndex((entry) => !entry.refusal);
  const isHeldUp = at > 0 && all.slice(0, at + 1).some(({ closes, body }) => closes || !body.type);
  return isHeldUp ? undefined : all[at];
}

async function sendAll() {
  if (isSending) return;
  isSending = true;
  for (let next = nextToSend(); next; next = nextToSend()) await deliver(next);
  isSending = false;
  for (const resolve of callers.values()) resolve(null);
  callers.clear();
}

/** @param {Entry} entry */
async function deliver(entry) {
  const { id } = entry.body;
  if (entry.closes && entry.waited && Date.now() < backAt + GIVE_WAY_MS) return pause(RETRY_MS / 2);
  let outcome = await request("POST", entry.path, entry.body);
  if (outcome?.answer.code === "ask-first") {
    localStorage.setItem("request", id);
    outcome = await request("POST", `/_table/games/${entry.game}/request`, { id, event: entry.body });
  }
  if (!outcome) return waitForLink();
  const refusal = outcome.ok ? undefined : outcome.answer;
  const unsent = entries().filter((other) => !other.refusal);
  const undo = refusal && unsent.find(({ body }) => body.type === "undo" && body.target === id);
  if (undo) amend(undo.body.id, null);
  const isLate = refusal && isOvertaken({ ...entry, refusal });
  const isMoot = entry.quiet || undo || (entry.closes && isLate);
  // Someone who has only just tapped needs no more than the reason, unless there is something to do about it.
  const stays = refusal && !isMoot && (unsent[0]?.waited || unsent.length > 1 || isLate || refusal.code === "breaks-later");
  if (refusal && !stays && !entry.quiet && !undo) toast(refusal.error);
  amend(id, stays ? { refusal, waited: true } : null);
  callers.get(id)?.(outcome.ok ? outcome.answer : null);
  callers.delete(id);
}

async function waitForLink() {
  isDown = true;
  write(entries().map((entry) => ({ ...entry, waited: true })));
  onChange();
  await pause(RETRY_MS);
  await linkIsUp();
  [isDown, backAt] = [false, Date.now()];
}
