// A round: the catchers with the IDs that they hold, and each runner's two things to tap.

import { h } from "../dom.js";
import { thaler } from "../pieces.js";
import { t, tn, together } from "../words.js";
import { fishes, idCard, penguin, times } from "./art.js";
import { enters, fishButtons } from "./fish-buttons.js";

export function round(context) {
  const { game } = context;
  const { round: number, rounds, roles } = game.state;
  const title = t("Round {number} of {rounds}", { number, rounds });
  return h("section.panel.rink", { "data-key": "round", "aria-label": title },
    h("h2", {}, h("span.grow", {}, title), times(rounds, (index) => h("span.pip", { class: index < number && "done" }))),
    h("div.catchers", {}, roles.catchers.map((catcher) => catcherBadge(game, catcher))),
    h("ul", {}, roles.runners.map((runner) => runnerRow(context, runner))),
    h("div.hint", {}, drawnForIds(game), h("p.small", {}, hint(game))));
}

/** Tells the table how many cards to take from the pile. */
export function drawnForIds({ players, state }) {
  const isUnderWay = state.roles?.runners.some(({ fish, caught }) => fish || caught);
  return state.drawn_for_ids && h("p.draws", {}, isUnderWay ? t("Drawn for the last round's IDs:") : t("Draw for your IDs:"),
    state.drawn_for_ids.map((cards, seat) => cards > 0 &&
      h("span.chip", {}, thaler(players[seat].colour), h("span.name", {}, players[seat].name), h("b", {}, ` +${cards}`))));
}

function hint({ players, state: { roles } }) {
  if (roles.may_end) return t("Anything else on that flick? Enter it, then end the round.");
  const [first] = roles.runners;
  if (roles.runners.every(({ fish, caught }) => !fish && !caught)) {
    return t("{name} flicks first, then go clockwise.", { name: players[first.player].name });
  }
  if (first.caught && first.can_be_caught) return t("Caught once: {name} starts over and flicks at once.", players[first.player]);
  return roles.catches_needed > 1
    ? t("The round ends at 3 fish, or at the second catch.")
    : t("The round ends at 3 fish, or when all are caught.");
}

function catcherBadge({ players }, { player, ids }) {
  const { name, colour } = players[player];
  const label = t("IDs held: {names}", { names: together(ids.map((seat) => players[seat].name)) });
  return h("div.catcher", { "data-key": player }, penguin(colour, true),
    h("div.grow", {}, h("div.role", {}, t("Catcher")), h("div.name", {}, name)),
    h("div.ids", { role: "img", "aria-label": label }, ids.map((seat) => idCard(players[seat].colour))));
}

function runnerRow(context, runner) {
  const { game, playing } = context;
  const { player, fish, fish_left, caught, caught_by, can_be_caught } = runner;
  const { name, colour } = game.players[player];
  const { catchers, catches_needed } = game.state.roles;
  const taken = tn("{n} fish taken", "{n} fish taken", fish);

  function catchButton({ player: by }, nth) {
    const catcher = game.players[by];
    const isNext = nth === caught + 1;
    return h("button.catch", {
      class: nth <= caught && "taken",
      "aria-label": isNext ? t("Caught! {catcher} catches {name}", { catcher: catcher.name, name }) : t("Catch {nth}", { nth }),
      disabled: !isNext,
      ...enters(context, { type: "catch", player, by, nth }),
    }, catchers.length > 1 ? thaler(catcher.colour) : idCard(colour), nth > 1 ? t("Again!") : t("Caught!"));
  }
  const fate = caught
    ? [thaler(game.players[caught_by].colour), h("span.name", {}, game.players[caught_by].name)]
    : idCard(colour);

  return h("li.runner", { "data-key": player, "data-colour": colour, class: caught > 0 && "caught" },
    h("div.who", { "data-key": `${fish} ${caught}`, class: fish + caught > 0 && "stirred" }, penguin(colour), h("span.name", {}, name)),
    playing
      ? fishButtons(context, runner, name)
      : h("div.take", { role: "img", "aria-label": taken }, fishes(fish, fish_left)),
    h("div.catches", {}, playing && can_be_caught
      ? times(catches_needed, (index) => catchers.map((catcher) => catchButton(catcher, index + 1)))
      : h("div.fate", {}, h("span", {}, caught ? t("Caught by") : t("Still free")), h("span.row", {}, fate))));
}
