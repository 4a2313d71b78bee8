// What can be corrected in an earlier entry. A final count is undone instead, and comes back as the draft.

import { t } from "../words.js";
import { CORNERS, SQUARES } from "./board.js";

export default function fields(event) {
  const field = (label, value, choices, change) => ({ label, value, choices: choices.map((each) => [each, each]), change });
  const plain = (label, name, choices) => [field(label, event[name], choices, (value) => ({ ...event, [name]: value }))];
  const drawn = (name) => (event[name] ?? []).map((value, index, all) =>
    field(t("Value of animal {number}", { number: index + 1 }), value, [1, 2, 3], (other) =>
      ({ ...event, [name]: all.map((each, at) => (at === index ? other : each)) })));
  switch (event.type) {
    case "set-up": return drawn("fish");
    case "melt": return drawn("animals");
    case "place": return plain(t("Square"), "square", SQUARES.filter((name) => /[ah18]/.test(name) && !CORNERS.includes(name)).sort());
    case "flee": return plain(t("Square"), "to", CORNERS);
    case "endurance": return plain(t("Endurance"), "points", [1, 2, 3, 4, 5]);
    default: return [];
  }
}
