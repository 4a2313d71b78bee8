// What the history's pages need a script for: local dates, and deleting.

import { send } from "../server.js";
import { language, t } from "../words.js";

// A Pi is often left on UTC, whereas the phone knows the time zone.
const dates = new Intl.DateTimeFormat(navigator.language.startsWith(language) ? navigator.language : language, { dateStyle: "medium" });
for (const time of document.querySelectorAll("time")) time.textContent = dates.format(new Date(time.dateTime));

// Each request does some of the counting.
if (document.getElementById("counting")) setTimeout(() => location.reload(), 1000);

document.getElementById("delete")?.addEventListener("click", async ({ target }) => {
  if (!confirm(t("Delete this game for good? Wins, records and ratings will be counted without it."))) return;
  if (await send("DELETE", target.value)) location.replace("/history");
});
