// The page at the table: follows a table or one game, and hands it to that game's own page.

import { announce } from "./announcer.js";
import { followGame, gamePage, local, view } from "./current-game.js";
import { h, page, render } from "./dom.js";
import { guardDoubleTap } from "./double-tap.js";
import { wear } from "./games.js";
import { drawMenu } from "./menu.js";
import { giant, notices } from "./pieces.js";
import { newId, send } from "./server.js";
import { newSetup, rematch, setup } from "./setup.js";
import { t } from "./words.js";

const DOUBLE_TAP_MS = 400;

const main = document.getElementById("main");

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
  return guardDoubleTap({ local, set }, { key: JSON.stringify(events), milliseconds: DOUBLE_TAP_MS, act: () => play(...events) });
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

followGame(draw, () => scrollTo(0, 0));

main.classList.toggle("watching", !page.playing);
