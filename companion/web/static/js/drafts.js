// Keeps what has been half entered on this phone through a reload.

const KEY = "drafts";
const GAMES_KEPT = 4;

/** @returns {[string, Record<string, unknown>][]} Each game's id and drafts, the latest last. */
function stored() {
  return JSON.parse(localStorage.getItem(KEY) ?? "[]");
}

/** @param {string} game */
export function recallDrafts(game) {
  return stored().find(([id]) => id === game)?.[1] ?? {};
}

/**
 * @param {string} game
 * @param {Record<string, unknown>} local
 * @param {string[]} names The first words of the keys to keep.
 */
export function keepDrafts(game, local, names) {
  const drafts = Object.fromEntries(Object.entries(local).filter(([key]) => names.includes(key.split(" ")[0])));
  const others = stored().filter(([id]) => id !== game);
  localStorage.setItem(KEY, JSON.stringify([...others, [game, drafts]].slice(-GAMES_KEPT)));
}
