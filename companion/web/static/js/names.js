// Players' names, for the forms that take them.

/** One key for the spellings that the history takes for one player. @param {string} name */
export function fold(name) {
  return name.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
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
