// What the log can correct in an entry. The server says whether the game still adds up.

import { t } from "../words.js";
import { BALLOONS } from "./balloons.js";

export default function fields(event, game) {
  if (event.type === "pop") return [];
  const field = (label, name, choices) => ({ label, value: event[name], choices, change: (value) => ({ ...event, [name]: value }) });
  const { columns } = game.state.seats[event.player];
  const card = field(t("Card"), "card", game.state.cards.map(({ number }) => [number, number]));
  if (event.type === "bid") return [card];
  const letters = [...event.balloons];
  return [
    ...letters.map((letter, place) => ({
      label: t("Balloon {number}", { number: place + 1 }),
      value: letter,
      choices: Object.entries(BALLOONS),
      change: (value) => ({ ...event, balloons: letters.map((old, at) => (at === place ? value : old)).join("") }),
    })),
    field(t("Direction"), "direction", [["vertical", t("Upright")], ["horizontal", t("Sideways")]]),
    field(t("Column"), "column", columns.map((_, column) => [column, column + 1])),
    card,
  ];
}
