// The last round's result, for whoever missed it or wants another look while the next round goes on.

import { h } from "../dom.js";
import { t } from "../words.js";
import { moves } from "./moves.js";

/** @param {import("../context.js").Context} context */
export function lastResult(context) {
  const { game, local, set } = context;
  const { resolution } = game.state;
  if (!resolution?.cards.length) return null;
  function toggle() {
    set({ recalling: !local.recalling });
    scrollTo(0, 0);
  }
  const label = local.recalling ? t("That was round {round}. Close it", resolution) : t("Round {round}: who took what?", resolution);
  return h("div.stack", { "data-key": `last result ${Boolean(local.recalling)}` },
    local.recalling && moves(context),
    h(local.recalling ? "button" : "button.quiet", { onclick: toggle }, label));
}
