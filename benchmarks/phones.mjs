// Phones that follow a game, all in this process. It reads a plan as JSON, and prints each event's delay in ms.
// A phone of ours and a bare one of boardgame.io do the same: parse each message, and bring their state up to date.

const { process } = /** @type {any} */ (globalThis); // Node's own types are not installed
const { fork } = process.getBuiltinModule("child_process");
const { once } = process.getBuiltinModule("events");
const http = process.getBuiltinModule("http");
const { createRequire } = process.getBuiltinModule("module");
const { json } = process.getBuiltinModule("stream/consumers");
const { setTimeout: sleep } = process.getBuiltinModule("timers/promises");

/** @typedef {string | number} State */
/** @typedef {{state: State, send: () => unknown}} Timed An event: the state that it leads to, and how to send it. */

const HOST = "127.0.0.1";
const plan = await json(process.stdin);

/** Keeps track of which state each phone shows. */
class Audience {
  /** @type {State | null} */
  wanted = null;
  /** @type {Set<number>} */
  behind = new Set();
  /** @type {(moment: number) => void} */
  done = () => {};

  /** @param {number} size */
  constructor(size) {
    this.shown = Array(size).fill(null);
  }

  /** @param {number} phone @param {State} state */
  show(phone, state) {
    this.shown[phone] = state;
    if (state === this.wanted && this.behind.delete(phone) && !this.behind.size) this.done(performance.now());
  }

  /** Resolves to the moment at which the last phone shows that state. @param {State} wanted @returns {Promise<number>} */
  allShow(wanted) {
    this.wanted = wanted;
    this.behind = new Set([...this.shown.keys()].filter((phone) => this.shown[phone] !== wanted));
    return new Promise((done) => {
      this.done = done;
      if (!this.behind.size) done(performance.now());
    });
  }
}

/** @param {AsyncIterable<Timed> | Timed[]} events @param {Audience} audience */
async function time(events, audience) {
  /** @type {number[]} */
  const delays = [];
  for await (const { state, send } of events) {
    await sleep(plan.gaps[delays.length]);
    const [shown, sent] = [audience.allShow(state), performance.now()];
    const [shownAt] = await Promise.all([shown, send()]);
    if (delays.push(shownAt - sent) === plan.gaps.length) break;
  }
  return delays;
}

/** @param {string} method @param {string} path @param {object} headers @param {unknown} body */
async function ask(method, path, headers, body) {
  const sent = { ...headers, "Content-Type": "application/json" };
  const request = http.request({ host: HOST, port: plan.port, method, path, headers: sent });
  const [response] = await once(request.end(JSON.stringify(body)), "response");
  const answer = await json(response);
  if (response.statusCode >= 400) throw new Error(answer.error);
  return answer;
}

/** Follows a table's stream as `changes.js` does. @param {string} cookie @param {(state: State) => void} show */
function follow(cookie, show) {
  /** @type {any} */
  const latest = {};
  let unread = "";
  /** @param {string} text */
  function take(text) {
    const messages = (unread + text).split("\n\n");
    unread = messages.pop() ?? "";
    for (const message of messages.filter((each) => /^(data|event: changes)/.test(each))) {
      const data = JSON.parse(message.slice(message.indexOf("data: ") + 6));
      for (const [path, value] of message.startsWith("data") ? [[[], data]] : data) {
        const steps = ["view", ...path];
        const last = steps.pop();
        steps.reduce((holder, step) => holder[step], latest)[last] = value;
      }
      show(`${latest.view.game?.id} ${latest.view.game?.revision}`);
    }
  }
  const request = { host: HOST, port: plan.port, path: plan.stream, headers: { cookie }, agent: false };
  http.get(request, (/** @type {any} */ response) => response.setEncoding("utf8").on("data", take));
}

/** Plays one record after another, with a phone on each seat. @param {Audience} audience */
async function* ourEvents(audience) {
  for (let played = 0; ; played++) {
    const [header, ...events] = plan.records[played % plan.records.length];
    const { id } = await ask("POST", `/api/games?table=${plan.table}`, plan.owner, header);
    for (const seat of header.players.keys()) {
      const seats = { seats: [seat], from_another: true };
      await ask("PUT", `/_table/games/${id}/seats`, { cookie: plan.cookies[seat] }, seats);
    }
    await audience.allShow(`${id} 0`);
    for (const [before, event] of events.entries()) {
      const sendAs = (/** @type {object} */ who) => ask("POST", `/api/games/${id}/events`, who, event);
      // What another phone would have to agree to is sent again as the owner, and both tries are timed.
      const send = () => sendAs({ cookie: plan.cookies[event.player ?? 0] }).catch(() => sendAs(plan.owner));
      yield { state: `${id} ${before + 1}`, send };
    }
  }
}

function ours() {
  const audience = new Audience(plan.cookies.length);
  for (const [phone, cookie] of plan.cookies.entries()) follow(cookie, (state) => audience.show(phone, state));
  return time(ourEvents(audience), audience);
}

/** The server of `bench.js`, read through plain WebSockets in place of boardgame.io's client. */
async function theirs() {
  const PLAYERS = 4;
  const Socket = createRequire(plan.peer)("ws");
  const [{ port }] = await once(fork(plan.peer, ["--serve"], { silent: true }), "message");
  const audience = new Audience(plan.phones);
  /** @param {WebSocket} socket @param {unknown[]} message */
  const emit = (socket, ...message) => socket.send(`42/score,${JSON.stringify(message)}`);
  /** @type {WebSocket[]} */
  const sockets = [];
  for (const phone of audience.shown.keys()) {
    const socket = new Socket(`ws://${HOST}:${port}/socket.io/?EIO=4&transport=websocket`);
    socket.on("message", (/** @type {object} */ bytes) => {
      const text = bytes.toString();
      if (text.startsWith("0")) socket.send("40/score,");
      else if (text.startsWith("40")) emit(socket, "sync", "bench", phone < PLAYERS ? `${phone}` : null, null, PLAYERS);
      else if (text === "2") socket.send("3");
      else {
        const [kind, , data] = JSON.parse(text.slice(text.indexOf(",") + 1));
        if (kind !== "matchData") audience.show(phone, (kind === "sync" ? data.state : data).G.seq);
      }
    });
    sockets.push(socket);
  }
  await audience.allShow(0);
  const moves = [...plan.gaps.keys()].map((before) => {
    const playerID = `${before % PLAYERS}`;
    const move = { type: "MAKE_MOVE", payload: { type: "add", args: [1], playerID } };
    return { state: before + 1, send: () => emit(sockets[before % PLAYERS], "update", move, before, "bench", playerID) };
  });
  return time(moves, audience);
}

process.stdout.write(JSON.stringify(await (plan.peer ? theirs() : ours())), () => process.exit());
