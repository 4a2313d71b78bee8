// The owner's page for one table's box.

import { troubles, works } from "../cradle.js";
import { h, page, render } from "../dom.js";
import { isTaken, requestToAnswer, whoHasIt } from "../loan.js";
import { notices } from "../pieces.js";
import { follow, send } from "../server.js";
import { t } from "../words.js";
import { accuracy } from "./accuracy.js";
import { calibration } from "./calibration.js";
import { deck } from "./deck.js";
import { rings } from "./rings.js";
import { selfTest } from "./self-test.js";
import { tags } from "./tags.js";

const TABS = {
  board: { label: t("Springboard"), draw: rings },
  cradle: { label: t("Cradle"), draw: calibration },
  accuracy: { label: t("Accuracy"), draw: accuracy },
  tags: { label: t("Tags"), draw: tags },
  deck: { label: t("Deck"), draw: deck },
  test: { label: t("Test"), draw: selfTest },
};
const local = { tab: "cradle", numbers: [] };
let view;

const base = `/_owner/tables/${page.table}`;
const request = (method, path, body) => send(method, base + path, body);
const order = (body) => request("POST", "/chore", body);

function set(changes) {
  Object.assign(local, changes);
  render(document.getElementById("main"),
    h("nav.row.tabs", {}, Object.entries(TABS).map(([tab, { label }]) =>
      h("button", { "aria-pressed": tab === local.tab, onclick: () => turnTo(tab) }, label))),
    requestToAnswer(view.loan, "owner"),
    whoHasIt(view.loan, "owner", h("p.small", {}, t("Whatever you start here asks for the station first."))),
    page.simulated && h("p.notice", {}, t("This is the demo: its devices, shakes and rings are simulated. The accuracy shown here says nothing about real igloos.")),
    h("div", { "data-key": local.tab, style: "display: contents" },
      TABS[local.tab].draw({ ...view, local, set, base, request, order })),
    local.tab !== "test" && notices(troubles(view.station)));
}

function turnTo(tab) {
  if (tab === "test" && !isTaken(view.loan, "owner")) order({ type: "self-test" });
  else if (view.loan && tab !== local.tab) order({ type: "stop" });
  if (tab === "accuracy") request("POST", "/scores");
  set({ tab });
}

follow(`${base}/stream`, (message) => {
  const first = !view;
  view = message;
  const tabs = { tags: "tags", "self-test": "test", wizard: "cradle", trial: "cradle", rings: "board", "ring-trial": "board" };
  set(first ? { tab: tabs[view.chore?.kind] ?? (works(view.station, "springboard") ? "board" : "cradle") } : {});
});

// Leaving gives the station back to the game. The wizard goes on, as a phone may sleep between shakes.
addEventListener("pagehide", () => {
  if (!["tags", "self-test"].includes(view?.chore?.kind)) return;
  const headers = { "Content-Type": "application/json" };
  fetch(`${base}/chore`, { method: "POST", headers, body: JSON.stringify({ type: "stop" }), keepalive: true });
});
