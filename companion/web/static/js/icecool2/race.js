// The race: each team's fish, its goal, and the last turns.

import { h } from "../dom.js";
import { thaler } from "../pieces.js";
import { bar, scores, winner } from "../table.js";
import { t, tn, together } from "../words.js";
import { fishes, flag, penguin } from "./art.js";
import { fishButtons } from "./fish-buttons.js";

export function race(context) {
  const { game } = context;
  const { teams, order } = game.state;
  return [
    scores(context, { active: (seat) => teams.some((team) => team.last_turn && team.players.includes(seat)) }),
    game.finished && winner(context),
    teams.map((team) => teamPanel(context, team)),
    !game.finished && h("section.panel.hint", { "aria-label": t("Order of play:") },
      h("p.draws", {}, t("Order of play:"), order.map((seat, place) =>
        h("span.chip", {}, `${place + 1}.`, thaler(game.players[seat].colour), h("span.name", {}, game.players[seat].name)))),
      h("p.small", {}, t("All your fish first, then both penguins into the goal box."))),
    bar(context),
  ];
}

function teamPanel(context, { players, fish, fish_left, arrived, last_turn, may_arrive }) {
  const { game, playing, sends } = context;
  const [player] = players;
  const name = together(players.map((seat) => game.players[seat].name));
  const taken = tn("{n} fish taken", "{n} fish taken", fish);
  const entering = playing && !game.finished;
  return h("section.panel.rink.team", { "aria-label": name, "data-colour": game.players[player].colour, class: last_turn && "last" },
    h("h2", {},
      h("span.pair", { "data-key": fish, class: fish > 0 && "stirred" }, [player, players.at(-1)].map((seat) => penguin(game.players[seat].colour))),
      h("span.grow", {}, name),
      (arrived || last_turn) && h("span.chip", {}, arrived && flag(), arrived ? t("Made it!") : t("Last turn!"))),
    h("div.row", {},
      entering
        ? fishButtons(context, { player, fish, fish_left }, name)
        : h("div.take", { role: "img", "aria-label": taken }, fishes(fish, fish_left)),
      entering && h("button.goal", { disabled: !may_arrive, class: may_arrive && "ready", ...sends({ type: "arrive", player }) }, flag(), t("Both in the goal!"))),
    entering && last_turn && h("button", sends({ type: "miss", player }), t("Did not make it")));
}
