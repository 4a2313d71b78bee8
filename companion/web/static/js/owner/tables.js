// The owner's list of tables and their station keys.

import { send } from "../server.js";

history.replaceState(null, "", location.pathname); // the owner's link has the key in it

for (const button of document.querySelectorAll("[data-new-key]")) {
  button.onclick = async () => {
    const made = await send("POST", button.dataset.newKey);
    if (made) button.nextElementSibling.value = `igloo station --server ${location.origin} --key ${made.key}`;
  };
}

for (const button of document.querySelectorAll("[data-send]")) {
  const { ask, body = "{}" } = button.dataset;
  button.onclick = async () => {
    if ((!ask || confirm(ask)) && (await send(...button.dataset.send.split(" "), JSON.parse(body)))) location.reload();
  };
}

document.getElementById("new-table").onsubmit = async (event) => {
  event.preventDefault();
  if (await send("POST", "/_owner/tables", { name: document.getElementById("name").value })) location.reload();
};
