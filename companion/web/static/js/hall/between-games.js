// The hall of fame on a TV, where it takes the place of a finished game's picture.

import { page } from "../dom.js";
import { nameEvening } from "./evening.js";

const RESULT_MS = 15_000; // for the table to read how the game ended
const REFRESH_MS = 60_000;
const RETRY_MS = 3000;

/** @type {string | null} The result that the hall is for. Empty during a game, and null at first. */
let result = null;
/** @type {Element | null} */
let hall = null;
let timer = 0;

/**
 * The hall, once it is due. Only a TV that has been given the table's code gets one.
 * @param {{game?: import("../context.js").Game | null, hall?: boolean}} view
 * @param {() => void} draw Called when the hall has arrived.
 */
export function hallBetweenGames({ game, hall: isOpen }, draw) {
  const latest = page.playing && isOpen && game?.finished ? `${game.id} ${game.revision}` : "";
  if (latest !== result) {
    const isNews = result !== null && !game?.scores_only;
    [result, hall] = [latest, null];
    clearTimeout(timer);
    if (latest) timer = setTimeout(() => refresh(latest, draw), isNews ? RESULT_MS : 0);
  }
  return hall?.cloneNode(true);
}

/** @param {string} wanted @param {() => void} draw */
async function refresh(wanted, draw) {
  const text = await fetch(`/tables/${page.table}/hall`).then((answer) => answer.text()).catch(() => "");
  if (wanted !== result) return;
  const fresh = new DOMParser().parseFromString(text, "text/html").querySelector(".hall");
  clearTimeout(timer);
  timer = setTimeout(() => refresh(wanted, draw), fresh ? REFRESH_MS : RETRY_MS);
  if (!fresh) return;
  nameEvening(fresh);
  hall = fresh;
  draw();
}
