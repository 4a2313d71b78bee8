// The owner's page of backups: uploading one in pieces, restoring and deleting.

import { page } from "../dom.js";
import { send } from "../server.js";
import { language, t } from "../words.js";
import { zipOf } from "./zip.js";

const ROUTES = "/_owner/backups";
const TRIES = 5;
const RETRY_MS = 1000;

const status = document.getElementById("status");

function say(text) {
  status.hidden = false;
  status.textContent = text;
}

/** Unlike `send`, it waits for as long as a slow card takes. Throws a sentence for the screen. */
async function ask(path, request, tries) {
  let response, answer;
  try {
    response = await fetch(`${ROUTES}/${path}`, request);
    answer = await response.json();
  } catch {
    if (tries <= 1) throw new Error(t("The link was lost. Reload this page to see whether the backup was restored."));
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
    return ask(path, request, tries - 1);
  }
  if (!response.ok) throw new Error(answer.error);
}

async function upload(files) {
  if (files.reduce((sum, { size }) => sum + size, 0) > page.limit) throw new Error(t("That file is too large."));
  say(t("Sending the file: {percent}%", { percent: 0 }));
  const file = files[0].webkitRelativePath ? await zipOf(files) : files[0];
  for (let offset = 0; offset === 0 || offset < file.size; offset += page.piece) {
    // In tens, so that a screen reader is not talking all the time.
    say(t("Sending the file: {percent}%", { percent: offset && Math.floor((10 * offset) / file.size) * 10 }));
    await ask(`upload?size=${file.size}&offset=${offset}`, { method: "PUT", body: file.slice(offset, offset + page.piece) }, TRIES);
  }
}

async function restore(number, files) {
  if (!confirm(t("Replace everything with this backup? Games in progress will go back to how they were in it."))) return;
  const controls = document.querySelectorAll("main button, main input");
  for (const control of controls) control.disabled = true;
  say("");
  status.focus();
  try {
    if (files) await upload(files);
    say(t("Checking and restoring the backup…"));
    const body = JSON.stringify({ number });
    await ask("restore", { method: "POST", headers: { "Content-Type": "application/json" }, body }, 1);
    history.scrollRestoration = "manual"; // the news is at the top
    location.reload();
  } catch (failure) {
    say(failure.message);
  }
  for (const control of controls) control.disabled = false;
}

async function remove(path) {
  if (await send("DELETE", `${ROUTES}/${path}`)) location.reload();
}

for (const chooser of document.querySelectorAll("input[type=file]")) {
  chooser.onchange = async () => {
    if (chooser.files[0]) await restore(null, [...chooser.files]);
    chooser.value = ""; // or the same file could not be chosen again
  };
}
document.getElementById("dismiss")?.addEventListener("click", () => remove("news"));
for (const button of document.querySelectorAll("[data-restore]")) {
  button.onclick = () => restore(Number(button.dataset.restore));
}
for (const button of document.querySelectorAll("[data-delete]")) {
  button.onclick = () => confirm(t("Delete this backup for good?")) && remove(button.dataset.delete);
}
for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dataset.seconds * 1000).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
}
