// The Giant's levels and the hearing aid's hints, by name, and the line that tells everyone which are in play.

import { h } from "../dom.js";
import { t } from "../words.js";

export const LEVELS = { 1: t("Earmuffs"), 2: t("Woolly hat"), 3: t("Big ears") };
export const HINTS = { picture: t("Picture only"), range: t("Picture and a range"), chances: t("Picture and the chances") };

export function agreed({ players, options: { giant, aids = [] } }) {
  const lines = [
    giant && t("The Giant's level: {level}, {name}", { level: giant.level, name: LEVELS[giant.level] }),
    ...aids.map(({ seat, hint }) => t("{name}'s hearing aid: {hint}", { name: players[seat].name, hint: HINTS[hint] })),
  ].filter(Boolean);
  return lines.length > 0 && h("p.small.centre", {}, lines.join(" · "));
}
