// The owner's Wi-Fi page: asks the box to join a network, and says how that went once the box is in reach again.

import { pause } from "../link.js";
import { request, send } from "../server.js";

const ROUTE = "/_owner/wifi";
const ASK_EVERY_MS = 1500;

const form = /** @type {HTMLFormElement} */ (document.getElementById("join"));
const news = /** @type {HTMLElement} */ (document.getElementById("news"));
const [name, password] = form.querySelectorAll("input");

/** @param {{state: string, says: string}} latest */
function show({ state, says }) {
  if (news.textContent !== says) news.textContent = says;
  news.hidden = !says;
  form.hidden = state === "joining";
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const answer = await send("POST", ROUTE, { name: name.value, password: password.value });
  if (answer) show(answer);
});

// The link from the page's other address ends in the owner's key.
if (location.hash) history.replaceState(null, "", location.pathname);

for (;;) {
  if (!document.hidden) {
    const sent = await request("GET", ROUTE);
    if (sent?.ok) show(sent.answer);
  }
  await pause(ASK_EVERY_MS);
}
