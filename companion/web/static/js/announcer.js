// What the table is told: results, and the count before a shake. All of it is text; speech is extra.

import { language, t } from "./words.js";

const BEAT_MS = 700;
const SHOWN_MS = 4000;

const caption = document.getElementById("caption");
const countdown = document.getElementById("countdown");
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

/** The first view after loading is old news. */
export function announce(view, before) {
  const headline = view.game?.headline ?? "";
  if (before.game && headline !== before.game.headline) {
    caption.textContent = headline;
    clearTimeout(caption.timer);
    caption.timer = setTimeout(() => (caption.textContent = ""), SHOWN_MS);
    speak(headline);
  }
  if (before.table && view.countdown && view.countdown !== before.countdown) countDown();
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
