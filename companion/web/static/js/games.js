// Fetching a game's own files.

import { h } from "./dom.js";
import { loadAgain } from "./gone.js";
import { loadWords } from "./words.js";

const prepared = new Map();

/** The default export of one of a game's modules, once its words and its styles are there. */
export async function load(game, module) {
  try {
    if (!prepared.has(game)) prepared.set(game, Promise.all([loadWords(game), addStyles(`/static/css/${game}.css`)]));
    await prepared.get(game);
    return (await import(`./${game}/${module}.js`)).default;
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof Event)) throw error;
    // A browser remembers a failed import until the page is loaded again.
    console.error(error);
    await loadAgain();
    return new Promise(() => {});
  }
}

/** Only one game's styles apply at a time, so that games need not mind each other's class names. */
export function wear(game) {
  for (const link of document.querySelectorAll("link[data-game]")) link.media = link.href.endsWith(`/${game}.css`) ? "all" : "not all";
}

function addStyles(href) {
  return new Promise((onload, onerror) =>
    document.head.append(Object.assign(h("link", { rel: "stylesheet", href, media: "not all", "data-game": true }), { onload, onerror })));
}
