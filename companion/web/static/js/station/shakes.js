// Notices when a shake starts and ends, and cuts it out of the sound, as firmware/shake_detector.py does.
// Both must pass the cases in tests/station/shake_cases.json.

import { newId } from "../server.js";

const FRAME_MS = 50;
// These are all in frames.
const LONGEST = 180;
const MARGIN = 7; // of rest, kept on either side
const QUIET = 12; // longer than the pause between two strokes of the slowest hand
const SHORTEST = 12;
const LEAST_BUSY = 4;
const FIRST_REPORT = 40;
const REPORT = 20;
const ROOM = 600;

const LOUDER = 4; // times the room's own level
const AUDIBLE = 3e-4;

/**
 * @typedef {{id: string, final: boolean, began: number, frames: Float32Array[]}} Shake `began` is on `Date.now`.
 * @typedef {{id: string, began: number, lastBusy: number, busy: number, nextReport: number}} Activity
 */

export class ShakeDetector {
  /** @type {Float32Array[]} */ #frames = [];
  /** @type {number[]} */ #room = [];
  /** @type {Activity | null} */ #activity = null;
  #now = 0;
  #ignoredUntil = 0;

  get hearsShake() {
    return this.#activity !== null && isShake(this.#activity);
  }

  /**
   * @param {Float32Array} frame
   * @returns {Shake | null} A shake so far, or all of it.
   */
  add(frame) {
    this.#frames.push(frame);
    if (this.#frames.length > LONGEST + 2 * MARGIN) this.#frames.shift();
    const now = ++this.#now;
    const busy = this.#isLoud(frame) && now > this.#ignoredUntil;
    if (busy) {
      this.#activity ??= { id: newId(), began: now - 1, lastBusy: now, busy: 0, nextReport: FIRST_REPORT };
      this.#activity.lastBusy = now;
      this.#activity.busy++;
    }
    const activity = this.#activity;
    if (!activity) return null;
    if (now - activity.lastBusy >= QUIET || now - activity.began >= LONGEST) {
      this.#activity = null;
      return isShake(activity) ? this.#cut(activity, true) : null;
    }
    if (!busy || now - activity.began < activity.nextReport) return null;
    activity.nextReport += REPORT;
    return this.#cut(activity, false);
  }

  /**
   * The phone is beeping: unless a shake is well under way, keep the noise out of it.
   * @param {number} milliseconds
   */
  ignoreFor(milliseconds) {
    if (this.hearsShake) return;
    this.#activity = null;
    this.#ignoredUntil = this.#now + Math.ceil(milliseconds / FRAME_MS);
  }

  /** @param {Float32Array} frame */
  #isLoud(frame) {
    // Differences favour clicks over voices.
    const level = Math.sqrt(frame.reduce((sum, sample, at) => sum + (sample - (frame[at - 1] ?? sample)) ** 2, 0) / frame.length);
    this.#room = [...this.#room.slice(1 - ROOM), level];
    const room = Float64Array.from(this.#room).sort()[Math.floor(this.#room.length / 10)];
    return level > Math.max(AUDIBLE, LOUDER * room);
  }

  /**
   * @param {Activity} activity
   * @param {boolean} final
   */
  #cut({ id, began, lastBusy }, final) {
    const first = this.#now - this.#frames.length;
    const frames = this.#frames.slice(Math.max(began - MARGIN, this.#ignoredUntil, first) - first, lastBusy + MARGIN - first);
    return { id, final, began: Date.now() - (this.#now - began) * FRAME_MS, frames };
  }
}

/** @param {Activity} activity */
function isShake({ began, lastBusy, busy }) {
  return lastBusy - began >= SHORTEST && busy >= LEAST_BUSY;
}

/**
 * @param {Float32Array[]} frames
 * @param {number} rate
 */
export function wav(frames, rate) {
  const samples = frames.map((frame) => Int16Array.from(frame, (sample) => Math.round(Math.max(-1, Math.min(1, sample)) * 32767)));
  const bytes = samples.reduce((sum, each) => sum + each.byteLength, 0);
  const format = [new Uint32Array([16]), new Uint16Array([1, 1]), new Uint32Array([rate, 2 * rate]), new Uint16Array([2, 16])];
  return new Blob(["RIFF", new Uint32Array([36 + bytes]), "WAVEfmt ", ...format, "data", new Uint32Array([bytes]), ...samples]);
}
