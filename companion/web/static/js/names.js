// Players' names: taking them in a form, and showing them where room is short.

import { h } from "./dom.js";

const TELLING_LETTERS = 3;

/** One key for the spellings that the history takes for one player. @param {string} name */
export function fold(name) {
  const plain = name.replace(/[\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]/gu, "")
    .replace(/[`´ʻʼ‘’‛′]/g, "'").replace(/[“”„]/g, '"').replace(/[\u2010-\u2014\u2212]/g, "-");
  return plain.normalize("NFKC").toLowerCase().replace(/[i\u0131]\u0307+|\u0131/g, "i").trim().replace(/\s+/g, " ");
}

/** The first name that is there twice. @param {string[]} names */
export function namesake(names) {
  return names.find((name, seat) => names.findIndex((other) => fold(other) === fold(name)) < seat);
}

/** Enter goes on to the form's next field, and from the last puts the keyboard away. @param {KeyboardEvent} event */
export function enterMovesOn(event) {
  const field = /** @type {HTMLInputElement} */ (event.target);
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  const fields = [...(field.closest("ul")?.querySelectorAll("input") ?? [])];
  const next = fields[fields.indexOf(field) + 1];
  if (next) next.focus();
  else field.blur();
}

/**
 * Of names that begin alike, has each `.name` keep the letters that tell it apart when it is cut: "Max…ien", "Max…nne".
 * @param {Element} drawn Before it is rendered.
 * @param {{name: string}[]} players
 */
export function tellApart(drawn, players) {
  const names = players.map(({ name }) => name);
  for (const element of drawn.querySelectorAll(".name")) {
    const name = element.textContent ?? "";
    if (!names.includes(name)) continue;
    const letters = [...name];
    const shared = Math.max(...names.map((other) => (other === name ? 0 : sharedLength(letters, [...other]))));
    if (shared < TELLING_LETTERS) continue;
    const from = Math.min(shared, letters.length - TELLING_LETTERS);
    const parts = [letters.slice(0, from), letters.slice(from, from + TELLING_LETTERS), letters.slice(from + TELLING_LETTERS)];
    // The style sheet writes the parts, so that the name is still read out and found as one word.
    element.replaceChildren(h("span.unseen", {}, name),
      h("span.parts", { "aria-hidden": true }, parts.map((part) => h("span", { "data-letters": part.join("") }))));
  }
}

/** @param {string[]} one @param {string[]} other */
function sharedLength(one, other) {
  const differs = one.findIndex((letter, index) => fold(letter) !== fold(other[index] ?? "\0"));
  return differs < 0 ? one.length : differs;
}
