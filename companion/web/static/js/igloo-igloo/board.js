// The 8 x 8 sea: drawing it, and working it by tap, drag and arrow key.

import { h } from "../dom.js";
import { t } from "../words.js";
import { animalName, art, piece, piecesName, token } from "./art.js";

const FILES = [..."abcdefgh"];
const RANKS = [..."87654321"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const SQUARES = RANKS.flatMap((rank) => FILES.map((file) => file + rank));
export const CORNERS = ["a8", "h8", "a1", "h1"];
export const CENTRE = ["d5", "e5", "d4", "e4"];

let stroke = null; // the latest drag: where the finger is until it lifts, and the squares that it has crossed

/** Steps of the golden section keep any number of islands apart. Yellow is left for the legal squares. */
export function tint(index) {
  return `--tint: hsl(${90 + ((100 + index * 111) % 290)} 85% 85%)`;
}

/**
 * `scene` has `ice` and `tribes`, and may have `pack`, `animals`, `islands` and `danger`.
 * `targets` has `{tap, hint, badge}` by square; those with a hint glow. `paint` gets the squares of a drag so far.
 */
export function board({ game, local, set }, scene, { targets, selected, paint, means } = {}) {
  const tabStop = local.focus ?? Object.keys(targets ?? {})[0] ?? SQUARES[0];

  function onkeydown(event) {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    const from = SQUARES.indexOf(event.target.dataset.square);
    const [right, down] = ARROWS[event.key];
    const focus = squareAt((from % 8) + right, (from >> 3) + down);
    event.currentTarget.children[SQUARES.indexOf(focus)].focus();
    set({ focus });
  }

  function square(name) {
    const target = targets?.[name];
    const { ground, island, tokens, words } = look(name, scene, game.players);
    return h(targets ? "button.square" : "div.square", {
      "data-square": name,
      "data-means": `${name} ${means} ${target?.hint}`,
      "data-ground": ground,
      class: name === selected ? "selected" : target?.hint ? "legal" : name === scene.danger && "danger",
      style: island && scene.islands.length > 1 && tint(scene.islands.indexOf(island)),
      "aria-label": [name, ...words, target?.hint].filter(Boolean).join(", "),
      ...(targets ? {
        tabindex: name === tabStop ? 0 : -1,
        "aria-disabled": !target?.tap || null,
        "aria-current": name === selected || null,
        onclick(event) {
          // A drag can end in a click. One that comes from a key has no `detail`.
          const dragged = paint && event.detail && stroke?.squares.length > 1;
          stroke = null;
          if (!dragged && target?.tap) target.tap();
        },
      } : { role: "img" }),
    },
      h("span.tokens", { "data-crowd": Math.ceil(Math.sqrt(tokens.length)) }, tokens),
      island?.squares[0] === name && h("b.letter", {}, island.letter),
      target?.badge && h("b.badge", {}, target.badge));
  }

  return h("section.sea", { "data-key": "board", "aria-label": t("Board") },
    h("div.ranks", { "aria-hidden": true }, RANKS.map((rank) => h("span", {}, rank))),
    h("div.squares", { class: paint && "painting", onkeydown, ...(paint && dragging(paint)) }, SQUARES.map(square)),
    h("div.files", { "aria-hidden": true }, FILES.map((file) => h("span", {}, file))));
}

function look(name, { ice, tribes, pack = [], animals = [], islands = [] }, players) {
  const ground = CORNERS.includes(name) ? "land" : pack.includes(name) ? "pack" : ice.includes(name) ? "ice" : "water";
  const island = islands.find(({ squares }) => ice.includes(name) && squares.includes(name));
  const tokens = [];
  const words = [
    { land: t("land"), pack: t("pack ice"), ice: t("ice"), water: t("water") }[ground],
    island && t("Island {letter}", island),
  ];
  tribes.forEach((tribe, seat) => {
    for (const kind of ["igloos", "inuit"]) {
      const n = tribe[kind].filter((at) => at === name).length;
      if (!n) continue;
      tokens.push(token(piece(kind, players[seat].colour), n > 1 && `×${n}`));
      words.push(t("{name}: {pieces}", { name: players[seat].name, pieces: piecesName(kind, n) }));
    }
  });
  for (const animal of animals.filter(({ square }) => square === name)) {
    tokens.push(token(art(animal.species), animal.species !== "bear" && animal.value));
    words.push(animalName(animal));
  }
  return { ground, island, tokens, words };
}

function squareAt(column, row) {
  const within = (line) => Math.min(7, Math.max(0, Math.floor(line)));
  return SQUARES[within(row) * 8 + within(column)];
}

/** A finger that stays on one square is left to that square's click, which keys and screen readers also send. */
function dragging(paint) {
  function place({ currentTarget, clientX, clientY }) {
    const box = currentTarget.getBoundingClientRect();
    return [(8 * (clientX - box.left)) / box.width, (8 * (clientY - box.top)) / box.height];
  }
  function lift() {
    if (stroke) stroke.at = null;
  }
  return {
    onpointerdown(event) {
      if (event.isPrimary) stroke = { at: place(event), squares: [squareAt(...place(event))] };
    },
    onpointermove(event) {
      if (!event.buttons) lift();
      if (!stroke?.at || !event.isPrimary) return;
      const [from, to, known] = [stroke.at, place(event), stroke.squares.length];
      // A quick finger crosses several squares between two events.
      const steps = Math.ceil(2 * Math.hypot(to[0] - from[0], to[1] - from[1]));
      for (let step = 1; step <= steps; step++) {
        const name = squareAt(...from.map((start, axis) => start + ((to[axis] - start) * step) / steps));
        if (!stroke.squares.includes(name)) stroke.squares.push(name);
      }
      stroke.at = to;
      if (stroke.squares.length > known) paint(stroke.squares, known === 1);
    },
    onpointerup: lift,
    onpointercancel: lift,
  };
}
