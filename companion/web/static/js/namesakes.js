// Telling two players with one name apart, as a name is typed in the set-up form.

import { h, page } from "./dom.js";
import { fold } from "./names.js";
import { request } from "./server.js";
import { t } from "./words.js";

/** @typedef {{name: string, namesakes?: {of: string, names: string[]}}} Player */

/** Asks whom the history knows by this player's name. @param {Player} player @param {() => void} draw */
export async function lookUp(player, draw) {
  const { name } = player;
  if (!fold(name)) return;
  const sent = await request("GET", `/_table/${page.table}/players?called=${encodeURIComponent(name)}`);
  if (!sent?.ok || player.name !== name) return;
  player.namesakes = { of: name, names: sent.answer.names };
  draw();
}

/**
 * Nothing for a new name, or for one that means a single player who comes to this table.
 * @param {Player} player @param {string[]} recent @param {(name: string) => void} choose
 */
export function whichOne({ name, namesakes }, recent, choose) {
  const names = namesakes?.of === name ? namesakes.names : [];
  const [first] = names;
  if (!first || (names.length === 1 && recent.includes(first))) return false;
  const others = names.filter((each) => fold(each) !== fold(name));
  return h("div.row.wrap", { role: "status", style: "margin-top: 8px" },
    others.length < names.length && h("span.small", {}, t("{name} has played here before. Not you? Add an initial.", { name })),
    others.map((other) => h("button", { type: "button", onclick: () => choose(other) }, t("I am {name}", { name: other }))));
}
