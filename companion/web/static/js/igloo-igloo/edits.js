// Igloo Igloo in the round editor. Each move stands on the last, so none can be added on its own.

/** @type {import("../context.js").Edits} */
export default {};
