// A player's sky, with the balloons floating to where they now are.

import { h } from "../dom.js";
import { thaler } from "../pieces.js";
import { t, tn } from "../words.js";
import { balloon, listed } from "./balloons.js";

const SHREDS = 6;

/** `over` is laid on top of the grid. */
export function board({ game, local }, seat, over) {
  const { columns, change, series, balloons } = game.state.seats[seat];
  const { name, colour } = game.players[seat];
  const moving = local.changes[seat].until > Date.now() && local.changes[seat].revision === change?.revision;
  const ripe = new Set(series.flatMap(({ cells }) => cells.map(String)));
  return h("section.board", { "data-key": `board ${seat}`, "data-colour": colour, "aria-label": t("{name}'s board", { name }) },
    h("h2", {}, thaler(colour), h("span.grow.name", {}, name)),
    h("div.air", {},
      h("div.flock", { "data-key": change?.revision, role: "img", "aria-label": inWords(columns) },
        columns.map((letters, column) => [...letters].map((letter, row) => {
          const from = moving ? formerRow(change, letters.length, column, row) : row;
          return h("span.cell", {
            class: from !== row && (change.popped.length ? "follows" : "floats"),
            style: `--column: ${column}; --row: ${row}; --from: ${from}`,
          }, balloon(letter, { class: ripe.has(`${column},${row}`) && "ripe" }));
        })),
        moving && change.popped.length > 0 && burst(change)),
      over),
    h("div.grass", { "aria-hidden": true }, columns.map((_, column) => h("span", {}, column + 1))),
    game.finished && h("p.small.centre", {}, tn("{n} balloon", "{n} balloons", balloons)));
}

export function boards(context, seats) {
  return h("div.boards", { "data-key": "boards" }, seats.map((seat) => board(context, seat)));
}

/** A board in little, with those cells picked out. */
export function map(columns, cells) {
  const picked = new Set(cells.map(String));
  const rows = Math.max(4, ...columns.map((letters) => letters.length));
  return h("svg.map", { viewBox: `-.7 -.7 6.4 ${rows + 0.4}`, "aria-hidden": true },
    columns.map((letters, cx) => [...letters].map((letter, cy) =>
      h("circle", picked.has(`${cx},${cy}`) ? { cx, cy, r: 0.48, "data-balloon": letter.toLowerCase() } : { cx, cy, r: 0.16 }))));
}

/** New balloons start from the bottom row. */
function formerRow({ before, popped }, height, column, row) {
  const kept = [...Array(before[column].length).keys()].filter((old) => !popped.some(([x, y]) => x === column && y === old));
  return kept[row] ?? 8 - height + row;
}

function burst({ before, popped, points }) {
  const middle = (axis) => popped.reduce((sum, cell) => sum + cell[axis], 0) / popped.length;
  return [
    popped.map(([column, row]) =>
      h("span.cell.bursts", { "data-balloon": before[column][row].toLowerCase(), style: `--column: ${column}; --row: ${row}` },
        balloon(before[column][row]),
        Array.from({ length: SHREDS }, (_, shred) => h("i", { style: `--turn: ${shred / SHREDS + row / 9}turn` })))),
    h("b.cell.gain", { style: `--column: ${middle(0)}; --row: ${middle(1) + 1}` }, `+${points}`),
  ];
}

function inWords(columns) {
  return columns.map((letters, column) => letters &&
    t("Column {number}, from the top: {balloons}.", { number: column + 1, balloons: listed(letters) }))
    .filter(Boolean).join(" ") || t("No balloons");
}
