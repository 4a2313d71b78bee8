// What can be corrected in an entry of ICECOOL2.

import { t } from "../words.js";
import { VALUES } from "./hand.js";

export default function fields(event, { players, mine, state }) {
  const field = (label, name, choices) => ({ label, value: event[name], choices, change: (value) => ({ ...event, [name]: value }) });
  const seats = players.map(({ name }, seat) => [seat, name]);
  switch (event.type) {
    case "end-round":
      return [];
    case "card":
      // The log has no cover, so on a shared phone a card is changed in its owner's hand instead.
      return state.roles && mine.length > 1 ? [] : [field(t("Card's value"), "value", VALUES.map((value) => [value, value]))];
    case "catch":
      return [field(t("Runner"), "player", seats), field(t("Catcher"), "by", seats)];
    default:
      return [field(t("Who?"), "player", seats)];
  }
}
