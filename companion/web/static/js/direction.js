// Keeps a line in order beside a right-to-left name. `companion/words/direction.py` does the same for templates.

const LETTER = String.raw`[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]`;
const END_OF_NAME = new RegExp(String.raw`${LETTER}(?![ '"’\u200c\u200d-]*${LETTER}|\u200e)`, "gu");
// A name that was pasted may bring one of these, which would turn the rest of its line round.
const CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

/**
 * Ends each run of right-to-left words with an invisible left-to-right mark, or "+3" after it would read "3+".
 * It is only for showing: never store or send the result.
 * @param {unknown} text
 */
export function inReadingOrder(text) {
  return String(text).replace(CONTROLS, "").replace(END_OF_NAME, "$&\u200e");
}
