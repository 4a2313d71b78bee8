// The page at the table: follows a table or one game, and hands it to that game's own page.

import { announce } from "./announcer.js";
import { h, page, render } from "./dom.js";
import { load, wear } from "./games.js";
import { drawMenu } from "./menu.js";
import { giant, notices } from "./pieces.js";
import { follow, newId, send } from "./server.js";
import { newSetup, rematch, setup } from "./setup.js";
import { t } from "./words.js";

const DOUBLE_TAP_MS = 400;

const main = document.getElementById("main");
const resting = new Set(); // what a button has just sent
let view = {}; // the server's latest word
let local = {}; // what this phone has half chosen; it starts afresh with each game
let gamePage = null;

function draw() {
  const context = { ...view, ...actions, local, playing: page.playing };
  if (local.setup || !view.game) {
    if (page.playing) local.setup ??= newSetup(null, draw);
    wear(local.setup?.game);
    render(main, page.playing ? setup(local.setup, view, set) : waiting(), notices([view.notice]));
  } else if (gamePage) {
    wear(view.game.game);
    render(main, gamePage(context));
  }
  render(document.getElementById("warnings"), notices(view.warnings ?? []));
  drawMenu(context);
  announce(view);
}

function waiting() {
  return [giant(), h("section.panel.centre", {}, h("h1", {}, t("No game yet")), t("It will show up here as soon as it starts."))];
}

function set(changes) {
  Object.assign(local, changes);
  draw();
}

async function play(...events) {
  const path = `/api/games/${view.game.id}/events`;
  let answer = null;
  for (const event of events) {
    if (!(answer = await send("POST", path, { id: newId(), source: "phone", ...event }))) break;
  }
  return answer;
}

function sends(...events) {
  const key = JSON.stringify(events);
  async function onclick() {
    if (resting.has(key)) return;
    resting.add(key);
    draw();
    await Promise.all([play(...events), new Promise((resume) => setTimeout(resume, DOUBLE_TAP_MS))]);
    resting.delete(key);
    draw();
  }
  return { onclick, "aria-disabled": resting.has(key) || null };
}

const actions = {
  set,
  play,
  sends,
  preview: (event, complain = () => {}) => send("POST", `/_table/games/${view.game.id}/preview`, event, complain),
  sit: (...seats) => send("PUT", `/_table/games/${view.game.id}/seats`, { seats }),
  leave: (...seats) => send("DELETE", `/_table/games/${view.game.id}/seats`, { seats }),
  // Gives the station a fact that it lacks.
  supply: (observation) => send("POST", `/_table/${page.table}/check`, { id: newId(), round: view.round, observation }),
  countDown: page.table && (() => send("POST", `/_table/${page.table}/countdown`)),
  newGame: page.table && (() => set({ setup: newSetup(view.game, draw) })),
  rematch: page.table && (() => rematch(view.game)),
};

async function open(game) {
  const mine = (local = {});
  gamePage = null;
  const loaded = await load(game.game, "page");
  if (mine !== local) return;
  gamePage = loaded;
  draw();
  scrollTo(0, 0);
}

follow(page.stream, (message) => {
  const before = view;
  view = page.table ? message : { game: message };
  // With a new join code, this phone may no longer be a player.
  if (page.table && view.table.renewals !== page.renewals) return location.reload();
  if (view.game && view.game.id !== before.game?.id) open(view.game);
  draw();
});

main.classList.toggle("watching", !page.playing);
