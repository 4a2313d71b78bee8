// The menu, and the sheets that it opens over the game.

import { isSpeaking, toggleSpeech } from "./announcer.js";
import { h, page, render } from "./dom.js";
import { load } from "./games.js";
import { seats } from "./table.js";
import { t } from "./words.js";

const menu = document.getElementById("menu");
const sheet = document.getElementById("sheet");
let context;
let showing = null; // draws the open sheet

// Until now a tap would have been lost.
Object.assign(document.getElementById("open-menu"), { disabled: false, onclick: () => menu.showModal() });

export function drawMenu(latest = context) {
  const { game, playing, newGame } = (context = latest);
  render(document.getElementById("menu-items"),
    game && h("button", { onclick: () => open(rules) }, t("How to play")),
    game && h("button", { onclick: () => open(log) }, playing ? t("Log and corrections") : t("Log")),
    game && playing && h("button", { onclick: () => open(() => seats) }, t("Seats")),
    h("button", { type: "button", "aria-pressed": isSpeaking(), onclick: speech }, t("Speak the results")),
    game && playing && newGame && h("button", { onclick: newGame }, t("Start a new game")),
    game && playing && page.table && h("a.button", { href: `/tables/${page.table}/previous` }, t("The game before")),
    playing && !page.table && h("a.button", { href: "/" }, t("Back to the table")),
    game && h("a.button", { href: `/api/games/${game.id}/record` }, t("Save this game's record")));
  if (sheet.open) {
    render(sheet, h("div.panel", {}, showing(context), h("button.go", { onclick: () => sheet.close() }, t("Back to the game"))));
  }
}

function speech() {
  toggleSpeech();
  drawMenu();
}

async function open(prepare) {
  showing = await prepare();
  sheet.replaceChildren();
  sheet.showModal();
  drawMenu();
  sheet.focus();
}

async function rules() {
  const paragraphs = await load(context.game.game, "rules");
  return () => [h("h1", {}, t("How to play")), paragraphs.map(([heading, text]) => [h("h2", {}, heading), h("p", {}, text)])];
}

async function log() {
  const [{ logSheet }, fields] = await Promise.all([import("./log.js"), load(context.game.game, "fields")]);
  return logSheet(fields, drawMenu);
}
