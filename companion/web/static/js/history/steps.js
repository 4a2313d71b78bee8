// Stepping through a game, on that game's own page.

import { page, render } from "../dom.js";
import { load, wear } from "../games.js";
import { send } from "../server.js";
import { t } from "../words.js";

const [back, slider, on, count, says, picture] =
  ["back", "slider", "on", "count", "says", "picture"].map((part) => document.getElementById(`step-${part}`));
const gamePage = await load(page.game, "page");
for (const button of [back, on]) button.dataset.repeats = "";
let shown = null;
let local = {};
let wanted = 0;
let fetching = false;

function draw() {
  const { step, steps, round, game } = shown;
  const { scrollY: top } = window;
  render(picture, gamePage({ game, local, set, playing: false }));
  scrollTo(0, top); // a game's page jumps to the top for a new round, and whoever steps is looking elsewhere
  slider.setAttribute("aria-valuetext", t("Step {step} of {steps}", { step, steps }));
  count.textContent = t("Round {round} · step {step} of {steps}", { round, step, steps });
  render(says, shown.says ?? t("The game begins."));
}

function set(changes) {
  Object.assign(local, changes);
  draw();
}

/** One request at a time, for the latest wish, so that a dragged slider neither floods the server nor lags. */
async function go(step) {
  aim(step);
  if (fetching) return;
  fetching = true;
  while (wanted !== shown?.step) {
    const answer = await send("GET", `/_history/games/${page.id}/steps/${wanted}`);
    if (!answer) break;
    [shown, local] = [answer, {}];
    draw();
  }
  fetching = false;
  aim(shown?.step ?? 0);
  history.replaceState(null, "", `#${wanted}`);
}

function aim(step) {
  slider.value = wanted = Math.max(0, Math.min(page.steps, step));
  // Not `disabled`, which would take the keyboard's focus away at either end.
  back.setAttribute("aria-disabled", wanted === 0);
  on.setAttribute("aria-disabled", wanted === page.steps);
}

function followAddress() {
  go(parseInt(location.hash.slice(1)) || 0);
}

back.onclick = () => go(wanted - 1);
on.onclick = () => go(wanted + 1);
slider.oninput = () => go(slider.valueAsNumber);
addEventListener("hashchange", followAddress);
addEventListener("keydown", (event) => {
  const step = { ArrowLeft: wanted - 1, ArrowRight: wanted + 1, Home: 0, End: page.steps }[event.key];
  if (step === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(step);
});

wear(page.game);
followAddress();
