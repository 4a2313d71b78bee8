// What the station and the cradle have to say, on the game's page and the owner's alike.

import { h } from "./dom.js";
import { COUNTS, igloo } from "./pieces.js";

export const PARTS = {
  accelerometer: "Motion sensor",
  microphone: "Microphone",
  pad: "NFC pad",
  panel: "Buttons",
  camera: "Camera",
  power: "Power",
  disk: "Disk",
};
const ADVICE = {
  faster: "Shake faster.",
  slower: "Shake more slowly.",
  gentler: "Shake more gently.",
  harder: "Shake harder.",
  longer: "Shake for longer.",
  "too-loud": "It is too loud in here.",
  "microphone-changed": "The microphone sounds different from when the cradle was calibrated.",
  "microphone-missing": "The microphone is missing, so the cradle can only feel.",
  "accelerometer-missing": "The motion sensor is missing, so the cradle can only listen.",
};

export function works(station, device) {
  return Boolean(station?.online) && ["working", "warning"].includes(station.devices[device]?.state);
}

export function canHear(station) {
  return works(station, "microphone") || works(station, "accelerometer");
}

export function troubles(station) {
  if (!station) return [];
  if (!station.online) return ["The station is not answering. You can still score by hand."];
  return Object.entries(station.devices)
    .filter(([, device]) => device.says)
    .map(([name, { state, says }]) => `${PARTS[name] ?? name}: ${says}.${state === "failed" ? " You can still score by hand." : ""}`);
}

export function coaching(estimate) {
  return [...(estimate?.warnings ?? []), ...(estimate?.advice ?? [])].map((code) => ADVICE[code]).join(" ");
}

/** An igloo that swings at the pace to shake at. It is silent, since the microphone would hear a click. */
export function beat(hertz, label = "?") {
  return h("span.beat", { style: `--beat: ${hertz ?? 4}`, "aria-hidden": true }, igloo(label));
}

/** The twelve igloos to choose from, each under a bar of its chance if there is an estimate. */
export function countPicker({ estimate, choose, taken = [], disabled = false }) {
  return h("div.igloos", { class: estimate && "weighed" }, COUNTS.map((count) => {
    const chance = estimate?.probabilities[count];
    return h(choose ? "button.piece" : "span.button.piece", {
      class: count === estimate?.count && "likeliest",
      role: !choose && "img",
      "aria-label": `${count} beads`,
      title: estimate && `${Math.round(chance * 100)}% likely`,
      disabled: disabled || taken.includes(count),
      onclick: choose && (() => choose(count)),
    }, estimate && h("span.chance", { style: `--chance: ${chance}` }), igloo(count));
  }));
}
