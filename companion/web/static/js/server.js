// Talking to the server: requests that say why they failed, and a stream that mends itself.

import { toast } from "./dom.js";
import { t } from "./words.js";

const SILENCE_MS = 4500; // the server pings every two seconds
const RETRY_MS = 700;
const RETRIES = 30;

/** `crypto.randomUUID` is missing on plain HTTP. */
export function newId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Resolves to the answer, or to null once the reason is on the screen. A body with an id is safe to retry. */
export async function send(method, path, body = {}, complain = toast) {
  for (let retries = body.id ? RETRIES : 0; retries >= 0; retries--) {
    try {
      const response = await fetch(path, body instanceof Blob ? { method, body } : {
        method,
        headers: { "Content-Type": "application/json" },
        body: method === "GET" ? undefined : JSON.stringify(body),
        signal: AbortSignal.timeout?.(8000),
      });
      const answer = await response.json();
      if (response.ok) return answer;
      complain(answer.error);
      return null;
    } catch {
      if (retries) await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
  complain(t("That did not reach the table. Please try again."));
  return null;
}

/** Calls `show` with each view. A hidden tab holds no stream: a browser allows only six. */
export function follow(path, show) {
  const banner = document.getElementById("link-down");
  let source, timer;
  const reconnectIn = (delay) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      banner.hidden = false;
      connect();
    }, delay);
  };
  const alive = () => {
    banner.hidden = true;
    reconnectIn(SILENCE_MS);
  };
  function connect() {
    source?.close();
    clearTimeout(timer);
    if (document.hidden) return;
    source = new EventSource(`${path}${path.includes("?") ? "&" : "?"}ping`);
    source.addEventListener("ping", alive);
    source.onmessage = (message) => {
      alive();
      show(JSON.parse(message.data));
    };
    source.onerror = () => reconnectIn(RETRY_MS);
    reconnectIn(SILENCE_MS);
  }
  document.addEventListener("visibilitychange", connect);
  connect();
}
