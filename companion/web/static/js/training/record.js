// A player's record: their rank, their matches with the Giant, their mix-ups and what to practise.

import { h, page } from "../dom.js";
import { icon, igloo } from "../pieces.js";
import { t, tn } from "../words.js";
import { starsInWords } from "./match.js";

const RANKS = [
  [0, t("Snowflake ears")],
  [10, t("Penguin ears")],
  [30, t("Seal ears")],
  [60, t("Husky ears")],
  [120, t("Snow hare ears")],
  [250, t("Polar fox ears")],
  [500, t("Snowy owl ears")],
];

export function recordPanels(context) {
  const { record, forget } = context;
  return record.goes > 0 && [
    rank(record),
    !record.from_game.length && advice(record),
    record.results.length > 0 && matches(record),
    latest(context),
    page.owner && h("button.quiet", { onclick: forget }, t("Delete this record")),
  ];
}

function panel(title, ...children) {
  return h("section.panel", { "aria-label": title }, h("h2", {}, title), children);
}

function rank({ stars, goes, exact }) {
  const reached = RANKS.findLastIndex(([least]) => stars >= least);
  const [[least, title], next] = RANKS.slice(reached);
  return h("section.panel", { "aria-label": t("Your rank") },
    h("h2", {}, h("span.grow", {}, title), h("span.row", { role: "img", "aria-label": starsInWords(stars) }, stars, icon("star"))),
    next && h("div.meter", { style: `--share: ${(stars - least) / (next[0] - least)}` }),
    next && h("p", {}, tn("{n} more star to get {rank}!", "{n} more stars to get {rank}!", next[0] - stars, { rank: next[1] })),
    h("p.small", {}, t("Spot on: {exact} of {goes}", { exact, goes })));
}

function advice({ practise, mix_ups: mixUps }) {
  const shown = (count) => h("span", { role: "img", "aria-label": t("{count} beads", { count }) }, igloo(count));
  return [
    practise.length > 0 && panel(t("Practise with these"),
      h("div.row.centre", {}, practise.map(shown)),
      h("p.small", {}, t("Mix them up and shake them in turn. The phone plays them more often, too."))),
    mixUps.length > 0 && panel(t("You mix these up"),
      h("ul", {}, mixUps.map(({ counts: [fewer, more], times }) =>
        h("li.row.centre", {}, shown(fewer), h("span", { "aria-hidden": true }, "↔"), shown(more),
          h("span.times", {}, tn("{n} time", "{n} times", times)))))),
  ];
}

function matches({ results, won, drawn, lost }) {
  const most = page.match_length * page.most_stars;
  const bar = (who, stars) => h(`span.${who}`, { style: `--share: ${stars / most}` }, stars);
  const told = ({ stars, giant }) => (giant === null ? starsInWords(stars) : t("You {stars}, the Giant {giant}", { stars, giant }));
  return panel(t("You and the Giant"),
    won + drawn + lost > 0 && h("p", {}, t("Won: {won} · Drawn: {drawn} · Lost: {lost}", { won, drawn, lost })),
    h("div.chart", {}, results.map((result) =>
      h("div", { role: "img", "aria-label": told(result) }, bar("mine", result.stars), result.giant !== null && bar("giants", result.giant)))),
    h("p.small.key", {}, h("i.mine"), t("You"), h("i.giants"), t("Giant")),
    h("p.small", {}, t("Stars in each match, with the newest on the right.")));
}

function latest({ record, putRight }) {
  return h("details", {}, h("summary", {}, t("Your last goes")),
    h("ul.panel", {}, record.latest.map((go) => {
      const told = t("You said {guess}, and it was {truth}.", go);
      return h("li.row", {}, h("span.grow", {}, told),
        go.source === "cradle" && h("button", { "aria-label": `${t("Put right")}: ${told}`, onclick: () => putRight(go) }, t("Put right")));
    })));
}
