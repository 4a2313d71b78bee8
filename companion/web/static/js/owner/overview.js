// Keeps the owner's list of tables live: each one's game, round, leader and station.

import { h, render } from "../dom.js";
import { pause } from "../link.js";
import { notices } from "../pieces.js";
import { requests } from "../requests.js";
import { request } from "../server.js";
import { t, tn, together } from "../words.js";

/**
 * @typedef {{title: string, round: number, finished: boolean, leaders: string[]}} Game
 * @typedef {{online: boolean, devices: Record<string, {says: string}>}} Station
 * @typedef {{id: number, name: string, renewals: number, game: Game | null, station: Station | null, asked: import("../context.js").Game | null}} Table
 */

const ASK_EVERY_MS = 1500;

const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-table]")]);

/** @param {Game | null} game */
function play(game) {
  if (!game) return t("No game yet");
  const { title, round, finished, leaders } = game;
  const names = together(leaders);
  if (finished) return `${title} · ${tn("{names} won", "{names} have won", leaders.length, { names })}`;
  const lead = leaders.length ? tn("{names} leads", "{names} lead", leaders.length, { names }) : t("all level");
  return `${title} · ${t("round {round}", { round })} · ${lead}`;
}

/** @param {Station} station */
function health({ online, devices }) {
  const faults = online ? Object.values(devices).map(({ says }) => says).filter(Boolean) : [t("it has gone silent")];
  return h(faults.length ? "span.bad" : "span.good", {}, t("Station: {health}", { health: faults.join("; ") || t("working") }));
}

/** @param {{tables: Table[], warnings: string[], has_news: boolean}} overview */
function show({ tables, warnings, has_news }) {
  // On another phone a table was added, renamed or removed, or its code renewed.
  const shown = rows.map(({ dataset }) => [dataset.table, dataset.name, dataset.renewals]).join();
  if (tables.map(({ id, name, renewals }) => [id, name, renewals]).join() !== shown) return location.reload();
  tables.forEach(({ game, station }, place) => {
    render(rows[place].querySelector(".status"), h("span", {}, play(game)), station && health(station));
    rows[place].querySelector(".in-game")?.toggleAttribute("hidden", !game || game.finished);
  });
  render(document.getElementById("warnings"), warnings.length ? notices(warnings) : [],
    has_news && h("button", { onclick: () => request("DELETE", "/_owner/backups/news") }, t("OK")));
  render(document.getElementById("requests"), tables.flatMap(({ name, asked }) => (asked ? [h("h2", {}, name), requests(asked, true)] : [])));
}

for (;;) {
  if (!document.hidden) {
    const sent = await request("GET", "/_owner/tables");
    document.getElementById("link-down")?.toggleAttribute("hidden", Boolean(sent));
    if (sent?.ok) show(sent.answer);
    if (["unauthorized", "forbidden"].includes(sent?.answer.code)) location.reload(); // signed out in another tab
  }
  await pause(ASK_EVERY_MS);
}
