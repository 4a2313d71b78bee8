// Who plays on this phone, and mending a name or a colour.

import { h, page, toast } from "./dom.js";
import { enterMovesOn, namesake } from "./names.js";
import { COLOUR_NAMES, thaler } from "./pieces.js";
import { seats } from "./table.js";
import { t } from "./words.js";

/** @param {import("./context.js").Context} context */
export function seatsSheet(context) {
  const { game, play } = context;

  /** @param {number} player @param {HTMLInputElement} field */
  function rename(player, field) {
    const name = field.value.trim();
    const others = game.players.filter((_, seat) => seat !== player);
    const isTaken = others.some((other) => namesake([other.name, name]));
    if (isTaken) toast(t("Two players are called {name}. Give one another name.", { name }));
    if (isTaken || !name) field.value = game.players[player].name;
    else play({ type: "rename", player, name }, { says: name });
  }

  return [
    seats(context),
    h("h2", {}, t("Mend a name or a colour")),
    h("ul", {}, game.players.map(({ name, colour }, seat) =>
      h("li.row", {}, thaler(colour), h("input", {
        "data-key": name,
        "aria-label": t("Name of player {number}", { number: seat + 1 }),
        value: name,
        maxlength: page.max_name,
        autocomplete: "off",
        onkeydown: enterMovesOn,
        onchange: (/** @type {{target: HTMLInputElement}} */ { target }) => rename(seat, target),
      }), h("select", {
        style: "flex: none; width: auto",
        "data-key": colour,
        "aria-label": t("Colour of player {number}", { number: seat + 1 }),
        onchange: (/** @type {{target: HTMLSelectElement}} */ { target }) => play({ type: "rename", player: seat, name, colour: target.value }, { says: name }),
      }, Object.entries(COLOUR_NAMES).map(([value, label]) => h("option", { value, selected: value === colour }, label)))))),
  ];
}
