// Ear training: who is playing on this phone, their go, and what they can do next.

import { canHear } from "../cradle.js";
import { h, page, render } from "../dom.js";
import { requestToAnswer } from "../loan.js";
import { follow, newId, send } from "../server.js";
import { GIANTS_NAMES } from "../setup.js";
import { t } from "../words.js";
import { fixing, going } from "./go.js";
import { matchBoard } from "./match.js";
import { recordPanels } from "./record.js";
import { lobby, whoIsPlaying } from "./start.js";

// A game's result links here with a player's name.
const invited = new URLSearchParams(location.search).get("name");
if (invited?.trim()) {
  sessionStorage.setItem("trainee", invited);
  sessionStorage.removeItem("go");
  history.replaceState(null, "", location.pathname);
}

const main = document.getElementById("main");
const audio = new Audio();
const state = {
  table: null,
  names: page.names.filter((name) => !GIANTS_NAMES.includes(name)),
  name: sessionStorage.getItem("trainee"),
  record: null,
  go: null,
  picture: null,
  picked: null,
  fix: null,
};
let scene;

const get = (path, complain) => send("GET", `${page.base}/${path}`, {}, complain);
const recordPath = () => `record?name=${encodeURIComponent(state.name)}`;
const quietly = () => {};

function set(changes) {
  Object.assign(state, changes);
  const { name, record, go, fix, table } = state;
  const context = { ...state, ...actions, hasCradle: canHear(table?.station) };
  if (!name) render(main, whoIsPlaying(context));
  else if (record && table) {
    render(main,
      h("h1.unseen", {}, t("Ear training")),
      requestToAnswer(table.loan, page.user),
      matchBoard(context),
      fix ? fixing(context) : go ? going(context) : lobby(context),
      (!go || go.stage === "done") && !fix && recordPanels(context));
  } else return;
  // The button that was pressed is gone, so a keyboard or a screen reader is taken to what replaced it.
  const before = scene;
  scene = [name, fix?.id, go?.id, go?.stage].join();
  if (before && scene !== before) {
    main.querySelector("[data-lead]").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

/** News of a go comes by answers and by the stream, in either order. */
async function takeIn(go) {
  const old = state.go;
  if (go.id !== old?.id || go.step <= old.step) return;
  const isNewlyScored = go.stage === "done" && go.truth !== old.truth;
  const record = isNewlyScored && (await get(recordPath()));
  if (go.id !== state.go?.id || go.step <= state.go.step) return;
  set({ go, ...(record && { record }) });
  if (go.shake !== old.shake) fetchPicture();
}

async function fetchPicture() {
  const seen = await get(`goes/${state.go.id}`, quietly);
  if (seen && seen.id === state.go?.id) set({ picture: seen.picture });
}

async function order(body) {
  const answer = await send("POST", page.base, body);
  if (answer) await takeIn(answer);
  // A restart or a restore forgets a go that was under way.
  else if (body.id === state.go?.id && !(await get(`goes/${body.id}`, quietly))) show(null);
  return answer;
}

function show(go) {
  sessionStorage.setItem("go", go?.id ?? "");
  set({ go, picture: go?.picture, picked: null, fix: null });
}

function giveCradleBack() {
  const go = state.table?.loan?.holder === page.user ? state.table.go : state.go;
  if (go?.source !== "cradle") return;
  const body = JSON.stringify({ type: "stop", id: go.id });
  fetch(page.base, { method: "POST", headers: { "Content-Type": "application/json" }, body, keepalive: true }).catch(quietly);
}

const actions = {
  async choosePlayer(name) {
    const record = await get(`record?name=${encodeURIComponent(name)}`);
    if (!record) return;
    sessionStorage.setItem("trainee", record.name);
    set({ name: record.name, record, names: [...new Set([record.name, ...state.names])] });
  },
  changePlayer() {
    actions.stop();
    sessionStorage.removeItem("trainee");
    set({ name: null, record: null });
  },
  async begin(type) {
    if (type === "play") {
      giveCradleBack();
      audio.removeAttribute("src");
      audio.load(); // Safari lets an element play later only if it was touched during the tap
    }
    const go = await order({ type, id: newId(), name: state.name });
    if (!go) return;
    show(go);
    if (type !== "play") return;
    actions.listen();
    fetchPicture();
  },
  listen() {
    audio.src = `${page.base}/goes/${state.go.id}/sound`;
    audio.play().catch(quietly); // the button to listen again is there
  },
  guess: (count) => order({ type: "guess", id: state.go.id, count }),
  pick: (picked) => set({ picked }),
  async tellTruth() {
    const { id } = state.fix ?? state.go;
    if (!(await order({ type: "truth", id, count: state.picked })) || !state.fix) return;
    set({ fix: null, picked: null, record: (await get(recordPath())) ?? state.record });
  },
  putRight: (fix) => set({ fix, picked: fix?.truth }),
  stop() {
    audio.pause();
    giveCradleBack();
    show(null);
  },
  async forget() {
    if (!confirm(t("Delete all of {name}'s ear training?", { name: state.name }))) return;
    if (!(await send("DELETE", `${page.base}/${recordPath()}`))) return;
    state.names = state.names.filter((name) => name !== state.name);
    actions.changePlayer();
  },
};

for (const name of ["playing", "pause", "emptied"]) {
  audio.addEventListener(name, () => main.classList.toggle("rattling", name === "playing"));
}
document.getElementById("leave").addEventListener("click", actions.stop);

if (state.name) {
  const resumed = sessionStorage.getItem("go");
  const [record, go] = await Promise.all([get(recordPath()), resumed ? get(`goes/${resumed}`, quietly) : null]);
  set({ name: record?.name, record, go: record && go, picture: go?.picture });
}
set({});
follow(`${page.base}/stream`, (table) => {
  set({ table });
  if (table.go) takeIn(table.go);
});
