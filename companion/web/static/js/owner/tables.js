// The owner's list of tables and their station keys.

import { newId, send } from "../server.js";

const OPEN = "open table";

history.replaceState(null, "", location.pathname); // the owner's link has the key in it
document.querySelector(`[data-table="${Number(sessionStorage.getItem(OPEN))}"]`)?.setAttribute("open", "");
sessionStorage.removeItem(OPEN);

let isSending = false;

/** Nothing else is sent until this has failed or the page has loaded again. */
async function act(control, body) {
  const { ask, send: request = "" } = control.dataset;
  if (isSending || (ask && !confirm(ask))) return;
  isSending = true;
  const [method, path] = request.split(" ");
  const answer = await send(method, path, body);
  isSending = Boolean(answer);
  if (!answer) return;
  sessionStorage.setItem(OPEN, answer.id ?? control.closest("[data-table]")?.getAttribute("data-table"));
  location.reload();
}

for (const button of document.querySelectorAll("button")) {
  const { send: request, body = "{}", newKey } = button.dataset;
  if (request) button.onclick = () => act(button, JSON.parse(body));
  if (!newKey) continue;
  const id = newId(); // so that a second tap gets the same key
  button.onclick = async () => {
    const made = await send("POST", newKey, { id });
    if (made) button.nextElementSibling?.replaceChildren(`igloo station --server ${location.origin} --key ${made.key}`);
  };
}

for (const form of document.forms) {
  form.onsubmit = (event) => {
    event.preventDefault();
    act(form, Object.fromEntries(new FormData(form)));
  };
}
