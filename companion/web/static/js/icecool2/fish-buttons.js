// A button for each of a runner's fish, so that a tap says which one it means.
// Two phones that tap the same one count it once, however far apart the taps are.

import { h } from "../dom.js";
import { t } from "../words.js";
import { fish, times } from "./art.js";

/**
 * Only the next fish takes a tap.
 * @param {import("../context.js").Context} context
 * @param {{player: number, fish: number, fish_left: number}} taker
 * @param {string} name
 */
export function fishButtons(context, { player, fish: taken, fish_left: left }, name) {
  return h("div.tally", { role: "group", "aria-label": t("{name}'s fish", { name }) }, times(taken + left, (/** @type {number} */ index) => {
    const [nth, isNext] = [index + 1, index === taken];
    const label = isNext ? t("Fish for {name}", { name }) : index < taken ? t("Fish {nth} is taken", { nth }) : t("Fish {nth} comes later", { nth });
    return h("button.take", {
      class: isNext ? "next" : index < taken && "taken",
      "aria-label": label,
      disabled: !isNext,
      ...enters(context, { type: "fish", player, nth }, label),
    }, fish(index < taken), h("span", {}, isNext ? "+1" : index < taken ? "✓" : nth));
  }));
}

/**
 * Whoever taps the board has taken the phone back from whoever was looking at their cards.
 * @param {import("../context.js").Context} context @param {import("../context.js").GameEvent} event @param {string} [says]
 */
export function enters({ game, play, set }, event, says) {
  function onclick() {
    set({ uncovered: null });
    play({ ...event, round: game.state.round }, says ? { says } : {});
  }
  return { onclick };
}
