// What the history's pages need a script for: local dates, importing, deleting and renaming.

import { h, render } from "../dom.js";
import { icon } from "../pieces.js";
import { send } from "../server.js";
import { language, t } from "../words.js";

const OUTCOMES = "imported records";

// A Pi is often left on UTC, whereas the phone knows the time zone.
const dates = new Intl.DateTimeFormat(navigator.language.startsWith(language) ? navigator.language : language, { dateStyle: "medium" });
for (const time of document.querySelectorAll("time")) time.textContent = dates.format(new Date(time.dateTime));

// Each request does some of the counting.
if (document.getElementById("counting")) setTimeout(() => location.reload(), 1000);

async function importRecord(file, limit) {
  let says = t("The file is larger than {limit} MB.", { limit });
  const answer = file.size <= limit * 1e6 && (await send("PUT", "/_history/records", file, (why) => (says = why)));
  if (answer) says = answer.added ? t("Added to the history.") : t("This game is in the history already.");
  return { name: file.name, says, ...answer };
}

function tell(outcomes) {
  const list = document.getElementById("imported");
  render(list, h("ul", {}, outcomes.map(({ name, says, page }) =>
    h("li", {}, h("a.rung", { href: page }, icon(page ? "right" : "wrong"), h("span.grow", {}, h("b.line", {}, name), says))))));
  list.scrollIntoView({ block: "nearest" });
}

document.getElementById("import")?.addEventListener("change", async ({ target }) => {
  const outcomes = [];
  for (const file of [...target.files]) {
    outcomes.push(await importRecord(file, Number(target.dataset.megabytes)));
    tell(outcomes);
  }
  target.value = "";
  if (!outcomes.some(({ added }) => added)) return;
  sessionStorage.setItem(OUTCOMES, JSON.stringify(outcomes));
  history.replaceState(null, "", location.pathname);
  history.scrollRestoration = "manual";
  location.reload();
});

if (document.getElementById("imported") && sessionStorage.getItem(OUTCOMES)) {
  tell(JSON.parse(sessionStorage.getItem(OUTCOMES)));
  sessionStorage.removeItem(OUTCOMES);
}

document.getElementById("delete")?.addEventListener("click", async ({ target }) => {
  if (!confirm(t("Delete this game for good? Wins, records and ratings will be counted without it."))) return;
  if (await send("DELETE", target.value)) location.replace("/history");
});

document.getElementById("rename")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const rename = (merge) => send("PUT", event.target.action, { name: document.getElementById("name").value, merge });
  let answer = await rename(false);
  if (answer?.ask && confirm(answer.ask)) answer = await rename(true);
  if (answer?.page) location.replace(answer.page);
});
