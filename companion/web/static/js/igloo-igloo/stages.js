// What can be tapped at each stage of a refereed turn. The legal moves come from the server.
// A stage gives `{hint, targets, selected, tools, next}`, all optional. `pick` is what has been half chosen.

import { h } from "../dom.js";
import { t, tn } from "../words.js";
import { KEPT, animalName, art, piece, token, tool } from "./art.js";

export const STAGES = { place, melt, drift, step, defend, flee, act };

/** A button for each value that the supply still has, once those already `drawn` are out of it. */
export function values(species, supply, drawn, choose) {
  const copies = (all, value) => all.filter((each) => each === value).length;
  return [1, 2, 3].map((value) => h("button.value", {
    "aria-label": animalName({ species, value }),
    disabled: copies(supply, value) <= copies(drawn, value),
    onclick: () => choose([...drawn, value]),
  }, token(art(species), value)));
}

function place({ all, playOn }) {
  return { hint: t("Tap a tile of the outer ring."), targets: playOn(all("place"), "square", t("place an Inuk here")) };
}

function melt(turn) {
  const { state, all, pick, choose, pickOn, send, sends } = turn;
  const selected = pick.square;
  if (!selected) {
    const targets = pickOn(all("melt"), "square", t("melt this tile"));
    return keptTile(turn) ?? { hint: t("Tap the tile that you take."), targets, tools: keptTools(turn) };
  }

  const melted = (tile, animals = []) => ({ type: "melt", player: state.actor, square: selected, tile, animals });
  if (pick.tile) {
    const { tile, count, drawn } = pick;
    const species = tile === "fish" ? "fish" : "fox";
    return {
      hint: tile === "fish" ? t("What is fish {number} of {count} worth?", { number: drawn.length + 1, count }) : t("What is the fox worth?"),
      selected,
      animals: drawn.map((value) => ({ square: selected, species, value })),
      tools: values(species, state.supply[tile], drawn, (more) =>
        more.length < count ? choose({ ...pick, drawn: more }) : send(melted(tile, more))),
    };
  }
  const tiles = [
    ["fish", token(art("fish"), "×2"), tn("{n} fish", "{n} fish", 2), state.draws.fish[0]],
    ["fish", token(art("fish"), "×3"), tn("{n} fish", "{n} fish", 3), state.draws.fish.at(-1)],
    ["bear", art("bear"), t("Bear")],
    ["pack", art("pack"), t("Pack ice"), state.draws.pack[0]],
    ["drift", art("drift"), t("Drift")],
    ["kept", art("kept"), t("Red frame: keep it")],
  ];
  return {
    hint: t("What is under it?"),
    targets: pickOn(all("melt"), "square"),
    selected,
    tools: tiles.map(([tile, picture, label, count]) =>
      tool(picture, label, count ? { onclick: () => choose({ ...pick, tile, count, drawn: [] }) } : sends(melted(tile)))),
  };
}

function drift({ all, pick, choose, pickOn, playOn }) {
  const { square, to } = pick;
  if (!square) return { hint: t("Tap the tile that you push."), targets: pickOn(all("drift"), "square", t("push this tile")) };
  if (to) {
    const targets = playOn(all("drift", { square, to }), "aside", t("swim here"));
    return { hint: t("Animals are in the way. Where do they swim?"), selected: square, targets };
  }
  const pushes = all("drift", { square });
  const targets = playOn(pushes, "to", t("push this way"), arrow);
  for (const push of pushes.filter(({ aside }) => aside)) targets[push.to].tap = () => choose({ square, to: push.to });
  return { hint: t("Which way?"), selected: square, targets };
}

function step({ state, all, pick, choose, pickOn, playOn }) {
  const { square } = pick;
  if (!square) return { hint: t("Tap an animal."), targets: pickOn(all("step"), "square", t("move an animal from here")) };
  const there = [...new Set(all("step", { square }).map(({ value }) => value))];
  const { value = there[0] } = pick;
  const { species } = state.animals.find((animal) => animal.square === square);
  return {
    hint: there.length > 1 ? t("Which one, and which way?") : t("Which way?"),
    selected: square,
    targets: playOn(all("step", { square, value }), "to", t("go here"), arrow),
    tools: there.length > 1 && there.map((each) => h("button.value", {
      "aria-label": animalName({ species, value: each }),
      "aria-pressed": each === value,
      onclick: () => choose({ square, value: each }),
    }, token(art(species), each))),
  };
}

function defend({ all, sends }) {
  return {
    hint: t("Everyone there who has a kept tile is asked."),
    tools: all("defend").map((answer) =>
      tool(art(answer.harpoon ? "harpoon" : "bear"), answer.harpoon ? t("Throw a harpoon") : t("No harpoon"), sends(answer))),
  };
}

function flee({ players, all, pick, choose, playOn }) {
  const tribes = [...new Set(all("flee").map(({ tribe }) => tribe))];
  const { tribe = tribes[0] } = pick;
  return {
    hint: t("Tap a corner for {name}'s Inuk.", players[tribe]),
    targets: playOn(all("flee", { tribe }), "to", t("flee here")),
    tools: tribes.length > 1 && tribes.map((seat) =>
      tool(piece("inuit", players[seat].colour), players[seat].name, { "aria-pressed": seat === tribe, onclick: () => choose({ tribe: seat }) })),
  };
}

function act(turn) {
  const { state, players, all, pick, choose, pickOn, playOn, send, sends } = turn;
  const next = [t("End the turn"), () => send(all("end-turn")[0])];
  const { square, way = "walk" } = pick;
  const inuit = [...all("walk"), ...all("kayak"), ...all("build")];
  const prey = pickOn(all("hunt"), "square", (!square || state.ice.includes(square)) && t("hunt here"));
  if (!square) {
    const starts = { ...prey, ...pickOn(inuit, "square", t("choose this Inuk")) };
    const hint = Object.keys(starts).length ? t("Tap one of your Inuit, or a fish.") : t("Nothing more for your Inuit to do.");
    return { next, ...(keptTile(turn) ?? { hint, targets: starts, tools: keptTools(turn) }) };
  }
  const priced = (label, cost) => [label, h("small", {}, tn("{n} action point", "{n} action points", cost))];
  const trips = all(way, { square });
  const onward = playOn(trips, "to", way === "walk" ? t("walk here") : t("paddle here"), (trip) =>
    trip.harpoon ? art("harpoon") : way === "walk" && arrow(trip));
  for (const trip of trips.filter(({ harpoon }) => harpoon)) onward[trip.to].hint = t("go here and harpoon the bear");
  return {
    next,
    hint: way === "kayak" ? t("Tap where you land.") : trips.length ? t("Tap where you walk to.") : t("What will you do?"),
    selected: square,
    // The other Inuit can be switched to, but do not glow.
    targets: { ...pickOn(inuit, "square"), ...prey, ...onward },
    tools: [
      all("kayak", { square }).length > 0 && tool(art("kayak"), priced(t("Kayak"), state.costs.kayak), {
        "aria-pressed": way === "kayak",
        onclick: () => choose({ square, way: way === "kayak" ? "walk" : "kayak" }),
      }),
      all("build", { square }).map((build) =>
        tool(piece("igloos", players[state.actor].colour), priced(t("Build an igloo"), state.costs.build), sends(build))),
      all("hunt", { square }).map((hunt) => {
        const animal = state.animals.find((each) => each.square === square && each.value === hunt.value);
        const picture = h("span.row", {}, hunt.harpoon && art("harpoon"), token(art(animal.species), animal.value));
        const label = hunt.harpoon ? [animalName(animal), h("small", {}, t("with a harpoon"))] : priced(animalName(animal), hunt.value);
        return tool(picture, label, sends(hunt));
      }),
    ],
  };
}

/** A harpoon is offered with the hunt or the bear that it serves. */
function keptTools({ all, choose, sends }) {
  return ["thaw", "endurance", "animal-move"].filter((kind) => all(kind).length).map((kind) =>
    tool(art(kind), KEPT[kind], { class: "kept", ...(kind === "animal-move" ? sends(all(kind)[0]) : { onclick: () => choose({ kept: kind }) }) }));
}

function keptTile({ all, pick, playOn, sends }) {
  if (pick.kept === "thaw") return { hint: t("Tap the tile that thaws."), targets: playOn(all("thaw"), "square", t("thaw this tile")) };
  if (pick.kept !== "endurance") return null;
  return {
    hint: t("How many action points does it show?"),
    tools: all("endurance").map((event) => h("button.extra", sends(event), `+${event.points}`)),
  };
}

function arrow({ square, to }) {
  return to[1] > square[1] ? "↑" : to[1] < square[1] ? "↓" : to[0] > square[0] ? "→" : "←";
}
