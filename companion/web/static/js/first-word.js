// iOS lets a page speak only once it has begun an utterance inside a tap. So a tap begins a silent one.

import { isSpeaking } from "./announcer.js";

let hasSpoken = false;

// A touch that scrolled does not count as a tap, so this goes on until the browser takes one.
function saySilence() {
  if (hasSpoken || !isSpeaking() || !window.speechSynthesis || speechSynthesis.speaking) return;
  const silence = new SpeechSynthesisUtterance(" ");
  silence.volume = 0;
  silence.onstart = silence.onend = () => {
    hasSpoken = true;
  };
  speechSynthesis.speak(silence);
}

for (const name of ["touchend", "click", "keydown"]) addEventListener(name, saySilence, { capture: true });
