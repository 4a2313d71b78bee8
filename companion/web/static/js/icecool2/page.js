// ICECOOL2's page: a round, the count that follows the last one, or a race.

import { h } from "../dom.js";
import { bar, scores, seatPicker } from "../table.js";
import { t, tn } from "../words.js";
import { count } from "./count.js";
import { myCards, points } from "./hand.js";
import { race } from "./race.js";
import { reveal } from "./reveal.js";
import { round } from "./round.js";
import { foreseen, showsWaiting } from "./waiting.js";

page.showsWaiting = showsWaiting;

export default function page(shown) {
  const context = foreseen(shown);
  const { game, local } = context;
  if (game.state.mode === "race") return race(context);
  if (game.finished) return reveal(context);
  // A page that was open before the end counts up; one opened later shows the result at once.
  local.turned = game.state.mode === "cards" ? 0 : undefined;
  return game.state.roles ? chase(context) : count(context);
}

function chase(context) {
  const { game, playing, play, set, sit } = context;
  const { mode, roles, hands } = game.state;
  const active = (seat) => roles.catchers.some(({ player }) => player === seat);
  function end() {
    set({ uncovered: null, counting: null });
    return play({ type: "end-round", round: game.state.round }, { closes: true });
  }
  const next = bar(context, t("End the round"), (roles.may_end || context.noRoundEnd) && end, { closes: true });
  if (mode === "tournament") return [scores(context, { active }), round(context), next];

  function known(seat) {
    const { cards, face_up, face_down } = hands[seat];
    // Everybody looks at a shared phone's strip, even while one hand is uncovered.
    const shown = [...face_up, ...(String(game.mine) === String(seat) ? face_down.map(({ value }) => value) : [])];
    return points(shown, cards);
  }
  // A stray tap must not give up a seat: that would uncover the last hand on a shared phone.
  function choose(seat) {
    if (!game.taken.includes(seat)) sit([seat]);
    else if (game.mine.includes(seat)) document.querySelector(".hands").scrollIntoView({ block: "center" });
  }
  const detail = (seat) => tn("{n} card", "{n} cards", hands[seat].cards);
  return [
    scores(context, { active, value: known, detail, choose: playing ? choose : null }),
    h("p.small.centre.legend", {}, t("? = face-down cards, not counted yet")),
    round(context),
    seatPicker(context),
    myCards(context),
    next,
  ];
}
