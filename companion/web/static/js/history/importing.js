// Importing files of records, some games at a time, so that a history of any length shows its progress.

import { h, render } from "../dom.js";
import { icon } from "../pieces.js";
import { request } from "../server.js";
import { t, tn } from "../words.js";

/**
 * @typedef {"added" | "updated" | "known" | "differs"} Outcome
 * @typedef {{line: number, record: Blob}} Part
 * @typedef {{name: string, says: string, page?: string, outcome?: Outcome, isLinkDown?: boolean}} Imported
 */

const KEPT = "imported records";
const MOST_FILE_MB = 500;
const MOST_LISTED = 20;
const GROUP_BYTES = 200_000;
const NEWLINE = 10;
// Within a name or a note, the quotes would be escaped.
const HEADER = /"format"\s*:\s*"igloo-record"/;

const input = /** @type {HTMLInputElement | null} */ (document.getElementById("import"));
const list = document.getElementById("imported");
/** @type {Map<string, boolean>} */
const renames = new Map();

/**
 * A FileReader reads UTF-16 too. What it cannot decode stays as it is, so that the server names the bad line.
 * @param {File} file
 */
async function inUtf8(file) {
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsText(file);
  });
  const text = reader.result;
  return typeof text === "string" && !text.includes("\ufffd") ? new Blob([text]) : file;
}

/** Each record's bytes, and the number of its first line. @param {Blob} file */
async function recordsIn(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const decoder = new TextDecoder();
  const starts = [];
  for (let from = 0, line = 1; from < bytes.length; line++) {
    const to = bytes.indexOf(NEWLINE, from) + 1 || bytes.length;
    if (HEADER.test(decoder.decode(bytes.subarray(from, to)))) starts.push({ from, line });
    from = to;
  }
  const all = [{ from: 0, line: 1 }, ...starts.slice(1)];
  return all.map(({ from, line }, place) => ({ line, record: file.slice(from, all[place + 1]?.from) }));
}

/** Asks once for each pair of names in an import. @param {[string, string][]} pairs */
function mayRename(pairs) {
  return pairs.every(([here, there]) => {
    const pair = `${here}\n${there}`;
    if (!renames.has(pair)) renames.set(pair, confirm(t("Games that count for {here} here count for {there} in the file. Follow the file?", { here, there })));
    return renames.get(pair);
  });
}

/** Groups the records, so that a request carries many small ones. @param {Part[]} parts */
function inGroups(parts) {
  /** @type {Part[][]} */
  const groups = [];
  let size = Infinity;
  for (const part of parts) {
    size += part.record.size;
    if (size > GROUP_BYTES) {
      groups.push([]);
      size = part.record.size;
    }
    groups[groups.length - 1].push(part);
  }
  return groups;
}

/**
 * @param {string} name @param {Part} part
 * @param {any} [answer] The server's answer for this record, if its group was accepted.
 * @returns {Promise<Imported>}
 */
async function importRecord(name, { line, record }, answer) {
  const limit = Number(input?.dataset.megabytes);
  if (record.size > limit * 1e6) return { name, says: t("A game may take at most {limit} MB.", { limit }) };
  const path = `/_history/records?line=${line}`;
  let sent = answer ? { ok: !answer.error, answer } : await request("PUT", path, record);
  const replace = () => confirm(t("The history has this game with other entries: {game}. Replace them with the file's?", sent?.answer));
  if (sent?.answer.outcome === "differs" && replace()) sent = await request("PUT", `${path}&replace`, record);
  if (sent?.answer.other_names?.length && mayRename(sent.answer.other_names)) sent = await request("PUT", `${path}&rename`, record);
  if (!sent) return { name, says: t("That did not reach the table. Please try again."), isLinkDown: true };
  if (!sent.ok) return { name, says: sent.answer.error };
  /** @type {{outcome: Outcome, page: string}} */
  const { outcome, page } = sent.answer;
  const says = {
    added: t("Added to the history."),
    updated: t("Brought up to date."),
    known: t("This game is in the history already."),
    differs: t("The history has this game with other entries, and keeps them."),
  }[outcome];
  return { name, says, page, outcome };
}

/** @param {File} file @param {(soFar: Imported[]) => void} show */
async function importFile(file, show) {
  const { name } = file;
  if (file.size > MOST_FILE_MB * 1e6) return [{ name, says: t("The file is larger than {limit} MB.", { limit: MOST_FILE_MB }) }];
  const parts = await recordsIn(await inUtf8(file));
  if (parts.length === 1) return [await importRecord(name, parts[0])];
  const counts = { added: 0, updated: 0, known: 0, differs: 0 };
  /** @type {Imported[]} */
  const problems = [];
  /** @returns {Imported[]} */
  const summary = () => [{
    name,
    page: "/history#games",
    outcome: counts.added + counts.updated ? "added" : "known",
    says: tn("Of {n} game: {added} added, {updated} brought up to date, {known} here already.",
      "Of {n} games: {added} added, {updated} brought up to date, {known} here already.", parts.length, counts),
  }, ...problems.slice(0, MOST_LISTED)];
  for (const group of inGroups(parts)) {
    // One bad record makes the server refuse its whole group, whose records are then sent one by one.
    const sent = group.length > 1 ? await request("PUT", "/_history/records", new Blob(group.map(({ record }) => record))) : null;
    const answers = sent?.answer.games?.length === group.length ? sent?.answer.games : [];
    for (const [place, part] of group.entries()) {
      const imported = await importRecord(name, part, answers[place]);
      if (imported.outcome) counts[imported.outcome]++;
      if (!imported.outcome || imported.outcome === "differs") problems.push(imported);
      if (imported.isLinkDown) return summary();
    }
    show(summary());
  }
  return summary();
}

/** @param {Imported[]} imports */
function tell(imports) {
  render(list, h("ul", {}, imports.map(({ name, says, page, outcome }) =>
    h("li", {}, h("a.rung", { href: page },
      icon(outcome && outcome !== "differs" ? "right" : "wrong"), h("span.grow", {}, h("b.line", {}, name), says))))));
  list?.scrollIntoView({ block: "nearest" });
}

input?.addEventListener("change", async () => {
  /** @type {Imported[]} */
  const imports = [];
  const files = [...(input.files ?? [])];
  input.disabled = true;
  renames.clear();
  for (const file of files) {
    imports.push(...(await importFile(file, (soFar) => tell([...imports, ...soFar]))));
    tell(imports);
  }
  [input.value, input.disabled] = ["", false];
  const hasChanged = imports.some(({ outcome }) => outcome === "added" || outcome === "updated");
  if (!hasChanged || imports.some(({ isLinkDown }) => isLinkDown)) return;
  sessionStorage.setItem(KEPT, JSON.stringify(imports));
  history.replaceState(null, "", location.pathname);
  history.scrollRestoration = "manual";
  location.reload();
});

const kept = list && sessionStorage.getItem(KEPT);
if (kept) {
  tell(JSON.parse(kept));
  sessionStorage.removeItem(KEPT);
}
