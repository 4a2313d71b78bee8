// The match under way: the player's stars over the Giant's, go by go.

import { h, page } from "../dom.js";
import { giant, icon } from "../pieces.js";
import { t, tn } from "../words.js";

export function matchBoard({ record, go }) {
  const isOver = record.match.length === page.match_length;
  const goes = isOver && go?.stage !== "done" ? [] : record.match;
  const slots = Array.from({ length: page.match_length }, (_, index) => goes[index]);
  function row(name, key) {
    const scores = goes.map((each) => each[key]).filter((stars) => stars !== null);
    const total = scores.reduce((sum, stars) => sum + stars, 0);
    return h("tr", {},
      h("th", { scope: "row" }, h("div.name", {}, name)),
      slots.map((slot, index) => h("td", {},
        h("span.slot", { "data-stars": slot?.[key], class: index === goes.length && "next" }, slot && (slot[key] ?? "–")))),
      h("td.total", {}, h("span", { role: "img", "aria-label": starsInWords(total) }, total, icon("star"))));
  }
  return h("section.panel", {}, h("table.match", { "aria-label": t("Stars in this match") },
    h("tbody", {}, row(record.name, "stars"), row(t("Giant"), "giant_stars"))));
}

export function matchResult({ results, best, goes }) {
  const { stars, giant: giants } = results.at(-1);
  const topped = goes > page.match_length ? t("That is your best match!") : t("Can you top that?");
  return h("div.outcome", {},
    giants !== null && giants > stars ? giant() : icon("crown", "crown"),
    h("div", {},
      h("b", {}, verdict(stars, giants)),
      h("p", {}, stars === best ? topped : t("Your best match: {stars}", { stars: starsInWords(best) }))));
}

export function starsInWords(stars) {
  return tn("{n} star", "{n} stars", stars);
}

function verdict(stars, giants) {
  if (giants === null) return t("Match over: {stars}!", { stars: starsInWords(stars) });
  if (stars > giants) return t("You beat the Giant, {stars} to {giants}!", { stars, giants });
  if (stars < giants) return t("The Giant wins, {giants} to {stars}. Get him next time!", { stars, giants });
  return t("A draw with the Giant, {stars} each!", { stars });
}
