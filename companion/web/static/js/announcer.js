// What the table is told: results, and the count before a shake. All of it is text; speech is extra.

import { language, t } from "./words.js";

const BEAT_MS = 700;
const SHOWN_MS = 4000;

const caption = document.getElementById("caption");
const countdown = document.getElementById("countdown");
let headline, counted; // the latest that were told
let tapped = false;
for (const name of ["pointerup", "keydown"]) addEventListener(name, () => (tapped = true), { once: true, capture: true });

/** Off until it is asked for, or every phone at the table would talk at once. */
export function isSpeaking() {
  return localStorage.getItem("speak") === "on";
}

export function toggleSpeech() {
  localStorage.setItem("speak", isSpeaking() ? "off" : "on");
  window.speechSynthesis?.cancel();
  speak(t("I will call out the results."));
}

/** Whether the game's page is keeping a result back for now, as during a count-up. */
export function isInSuspense() {
  return Boolean(document.querySelector("[data-suspense]"));
}

/** Call it after every drawing. The first view after loading is old news. */
export function announce({ game, table, countdown: asked }) {
  if (game && !(game.finished && isInSuspense())) {
    if (game.headline !== (headline ?? game.headline)) tell(game.headline);
    headline = game.headline;
  }
  if (asked && counted !== undefined && asked !== counted) countDown();
  if (table) counted = asked;
}

function tell(text) {
  caption.textContent = text;
  clearTimeout(caption.timer);
  caption.timer = setTimeout(() => (caption.textContent = ""), SHOWN_MS);
  speak(text);
}

async function countDown() {
  countdown.hidden = false;
  for (const word of [t("One"), t("Two"), t("Three"), t("Shake!")]) {
    countdown.textContent = word;
    speak(word);
    await new Promise((resume) => setTimeout(resume, BEAT_MS));
  }
  countdown.hidden = true;
}

function speak(text) {
  if (!text || !tapped || !isSpeaking() || !window.speechSynthesis) return;
  const utterance = Object.assign(new SpeechSynthesisUtterance(text), { lang: language });
  // Some voices need the internet.
  utterance.voice = speechSynthesis.getVoices().find((voice) => voice.localService && voice.lang.startsWith(language)) ?? null;
  speechSynthesis.cancel();
  speechSynthesis.speak(utterance);
}
