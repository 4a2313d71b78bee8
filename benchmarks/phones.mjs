// Phones that follow a game, all in this process. It reads a plan as JSON, and prints each event's delay in ms.
// Both servers are read in the same way: a bare TCP socket for each phone, whose messages are cut out, parsed and
// applied to that phone's state. Only the framing differs, so no client library is timed.

const { Buffer, process } = /** @type {any} */ (globalThis); // Node's own types are not installed
const { fork } = process.getBuiltinModule("child_process");
const { once } = process.getBuiltinModule("events");
const { connect } = process.getBuiltinModule("net");
const { json } = process.getBuiltinModule("stream/consumers");
const { setTimeout: sleep } = process.getBuiltinModule("timers/promises");

/** @typedef {string | number} State */
/** @typedef {(bytes: any) => [number, number, number] | null} Framing Where a message's text begins and ends, and where the next message begins. */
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

/** Opens a connection, and passes each whole message to `take`. @param {number} port @param {Framing} framing @param {(text: string) => void} take @param {string} [opening] A request, of whose answer the headers are skipped. */
function open(port, framing, take, opening) {
  const socket = connect({ host: HOST, port, noDelay: true });
  let [unread, skipsHeaders] = [Buffer.alloc(0), Boolean(opening)];
  if (opening) socket.write(opening);
  return socket.on("data", (/** @type {unknown} */ bytes) => {
    unread = unread.length ? Buffer.concat([unread, bytes]) : bytes;
    if (skipsHeaders && unread.includes("\r\n\r\n")) [unread, skipsHeaders] = [unread.subarray(unread.indexOf("\r\n\r\n") + 4), false];
    while (!skipsHeaders && unread.length) {
      const found = framing(unread);
      if (!found || found[2] > unread.length) return;
      take(unread.toString("utf8", found[0], found[1]));
      unread = unread.subarray(found[2]);
    }
  });
}

/** @type {Framing} */
function httpChunk(bytes) {
  const start = bytes.indexOf(10) + 1;
  const end = start + Number.parseInt(bytes.toString("latin1", 0, start), 16);
  return start ? [start, end, end + 2] : null;
}

/** @type {Framing} */
function httpAnswer(bytes) {
  const head = /^.*?Content-Length: (\d+).*?\r\n\r\n/s.exec(bytes.toString("latin1"));
  return head && [head[0].length, head[0].length + Number(head[1]), head[0].length + Number(head[1])];
}

/** For messages of under 64 kB. @type {Framing} */
function webSocketFrame(bytes) {
  const start = bytes[1] < 126 ? 2 : 4;
  if (bytes.length < start) return null;
  const end = start + (start === 2 ? bytes[1] : bytes.readUInt16BE(2));
  return [start, end, end];
}

/** @param {string} method @param {string} path @param {object} headers */
function requestHead(method, path, headers) {
  const lines = Object.entries({ Host: HOST, ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  return `${method} ${path} HTTP/1.1\r\n${lines.join("")}\r\n`;
}

/** @type {any} */
let requests; // Our requests go one after another on this connection.

/** @param {string} method @param {string} path @param {object} headers @param {unknown} body */
async function ask(method, path, headers, body) {
  requests ??= open(plan.port, httpAnswer, (text) => requests.emit("answer", JSON.parse(text)));
  const text = JSON.stringify(body);
  const sent = { ...headers, "Content-Type": "application/json", "Content-Length": Buffer.byteLength(text) };
  requests.write(requestHead(method, path, sent) + text);
  const [answer] = await once(requests, "answer");
  if (answer.error) throw new Error(answer.error);
  return answer;
}

/** Follows a table's stream as `changes.js` does. Each chunk is one event. @param {string} cookie @param {(state: State) => void} show */
function follow(cookie, show) {
  /** @type {any} */
  const latest = {};
  /** @param {string} text */
  function take(text) {
    if (!/^(data|event: changes)/.test(text)) return;
    const data = JSON.parse(text.slice(text.indexOf("data: ") + 6));
    for (const [path, value] of text.startsWith("data") ? [[[], data]] : data) {
      let [holder, step] = [latest, "view"];
      for (const deeper of path) [holder, step] = [holder[step], deeper];
      holder[step] = value;
    }
    show(`${latest.view.game?.id} ${latest.view.game?.revision}`);
  }
  open(plan.port, httpChunk, take, requestHead("GET", plan.stream, { cookie }));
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

/** Starts the server of `bench.js`, and speaks its Socket.IO protocol. */
async function theirs() {
  const PLAYERS = 4;
  const [{ port }] = await once(fork(plan.peer, ["--serve"], { silent: true }), "message");
  const audience = new Audience(plan.phones);
  const upgrade = { Connection: "Upgrade", Upgrade: "websocket", "Sec-WebSocket-Version": 13, "Sec-WebSocket-Key": `${"A".repeat(22)}==` };
  /** Sends a text frame of under 126 bytes, with a mask of zeros. @param {any} socket @param {string} text */
  const send = (socket, text) => socket.write(Buffer.from([0x81, 0x80 | text.length, 0, 0, 0, 0, ...Buffer.from(text)]));
  /** @param {unknown} socket @param {unknown[]} message */
  const emit = (socket, ...message) => send(socket, `42/score,${JSON.stringify(message)}`);
  const sockets = [...audience.shown.keys()].map((phone) => {
    /** @param {string} text */
    function take(text) {
      if (text.startsWith("0")) send(socket, "40/score,");
      else if (text.startsWith("40")) emit(socket, "sync", "bench", phone < PLAYERS ? `${phone}` : null, null, PLAYERS);
      else if (text === "2") send(socket, "3");
      else {
        const [kind, , data] = JSON.parse(text.slice(text.indexOf(",") + 1));
        if (kind !== "matchData") audience.show(phone, (kind === "sync" ? data.state : data).G.seq);
      }
    }
    const socket = open(port, webSocketFrame, take, requestHead("GET", "/socket.io/?EIO=4&transport=websocket", upgrade));
    return socket;
  });
  await audience.allShow(0);
  const moves = [...plan.gaps.keys()].map((before) => {
    const playerID = `${before % PLAYERS}`;
    const move = { type: "MAKE_MOVE", payload: { type: "add", args: [1], playerID } };
    return { state: before + 1, send: () => emit(sockets[before % PLAYERS], "update", move, before, "bench", playerID) };
  });
  return time(moves, audience);
}

process.stdout.write(JSON.stringify(await (plan.peer ? theirs() : ours())), () => process.exit());
