// The panels that calibrate this phone's microphone.

import { h, page } from "../dom.js";
import { isAsking, whoHasIt } from "../loan.js";
import { wizard } from "../owner/calibration.js";
import { notices } from "../pieces.js";
import { send } from "../server.js";
import { t } from "../words.js";
import { PAGE, reportNow } from "./reports.js";

const GOOD_TAKES = 8;
const WORDS = matchMedia("(pointer: fine)").matches ? {
  title: t("Teach this laptop your igloos"),
  where: t("Shake a hand's width above the keyboard. Always shake there, to the same beat."),
  asks: (/** @type {number} */ count) => t("Shake igloo {count} above the keyboard", { count }),
} : {
  title: t("Teach this phone your igloos"),
  where: t("Lay the phone on the table, and shake a hand's width from its bottom edge. Always shake there, to the same beat."),
  asks: (/** @type {number} */ count) => t("Shake igloo {count} beside the phone", { count }),
};

/** @param {object} order */
async function order(order) {
  const kind = navigator.userAgent.match(/iPhone|iPad|Android/)?.[0] ?? "Laptop";
  await send("POST", `/_table/${page.table}/station/calibration`, { ...order, page: PAGE, kind });
  reportNow();
}

/**
 * Returns the panel to show, or null once there is nothing to do.
 * @param {import("./reports.js").Answer} answer
 * @param {{adopt: (id: string) => void, skip: () => void}} choices
 */
export function calibrating(answer, { adopt, skip }) {
  const { chore, calibration: { takes, least, fitting, problem, report }, microphones, loan, user } = answer;
  if (chore?.igloo) return wizard({ ...answer, cradle: { beat_hz: answer.beat_hz }, order }, WORDS.asks(chore.igloo));
  if (isAsking(loan, user)) return whoHasIt(loan, user, null);
  if (report) return null;
  const counts = Object.values(takes);
  const [fewest, isNew] = [Math.min(...counts), Math.max(...counts) === 0];
  if (fitting && fewest >= least) return h("section.panel", {}, h("h1", { "aria-live": "polite" }, t("Learning…")));
  const known = isNew ? microphones.filter((other) => other.counts) : [];
  return h("section.panel", { "data-key": "teach" },
    h("h1", {}, WORDS.title),
    h("p", {}, WORDS.where),
    h("p.small", {}, t("Shake each igloo {least} times, which takes about five minutes. You can stop and go on later.", { least })),
    notices([fewest >= least && problem]),
    h("button.go", { onclick: () => order({ type: "wizard", goal: Math.min(Math.max(least, fewest + 1), GOOD_TAKES) }) },
      isNew ? t("Start calibrating") : t("Go on calibrating")),
    known.length > 0 && h("details", {}, h("summary", {}, t("I calibrated this very phone before")),
      known.map(({ id, name }) => h("button", { onclick: () => adopt(id) }, t("It is {name}", { name })))),
    h("button.quiet", { onclick: skip }, t("Not now")));
}

/** @param {import("./reports.js").Answer} answer */
export function accuracy({ calibration: { takes, report } }) {
  const canImprove = Math.min(...Object.values(takes)) < GOOD_TAKES;
  return report && [
    h("p.small", {}, t("Exactly right: {exact}%. Within one: {near}%.", { exact: Math.round(report.exact * 100), near: Math.round(report.within_one * 100) })),
    canImprove && h("button", { onclick: () => order({ type: "wizard", goal: GOOD_TAKES }) }, t("Improve it: {goal} shakes an igloo", { goal: GOOD_TAKES })),
  ];
}
