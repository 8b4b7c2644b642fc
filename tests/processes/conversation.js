// Plays a conversation with a node that is written down as data, so that it can be stored.
//
// A step is one of:
//   { ask: "METHOD /path", body, as }   an HTTP request; `as` has its token's claims, or is null
//   { socket: NAME, send, msgpack }     a message, answered by its reply; `as` fills a hello's token
//   { socket: NAME }                    the next push that fits `expect`
//   { allocator: true }                 the allocator's latest call
//
// Its answer must fit `expect`; with `patient`, the request is repeated until it does. `keep` names
// values of the answer by their paths, and "{name}" stands for them in later steps.

import assert from "node:assert/strict";
import { once } from "node:events";

import { decode, encode } from "@msgpack/msgpack";
import { WebSocket } from "ws";

import { mintToken } from "./cluster.js";
import { eventually } from "./programs.js";

const headersOfNote = ["content-type", "retry-after", "www-authenticate", "allow"];

/** Whether `value` has all that `pattern` has. */
function fits(value, pattern) {
  if (pattern === null || typeof pattern !== "object") return value === pattern;
  return Object.entries(pattern).every(([key, part]) => fits(value?.[key], part));
}

/** A copy with `change` applied to every string. */
export function mapStrings(value, change) {
  return JSON.parse(JSON.stringify(value), (_, part) =>
    typeof part === "string" ? change(part) : part,
  );
}

export class Conversation {
  #sockets = new Map();
  #allocator;

  constructor(url, allocator, kept = {}) {
    this.url = url;
    this.kept = { allocator: allocator?.url, ...kept };
    this.#allocator = allocator;
  }

  fill(value) {
    return mapStrings(
      value,
      (text) =>
        this.kept[/^\{(\w+)\}$/.exec(text)?.[1]] ??
        text.replace(/\{(\w+)\}/g, (whole, name) => this.kept[name] ?? whole),
    );
  }

  async play(written) {
    const step = this.fill(written);
    let answer;
    const attempt = async () => fits((answer = await this.#take(step)), step.expect);
    const fitted = await (step.patient
      ? eventually("it fits", attempt).catch(() => {})
      : attempt());
    assert.ok(fitted, `${JSON.stringify(step)} got ${JSON.stringify(answer)}`);
    for (const [name, path] of Object.entries(step.keep ?? {})) {
      this.kept[name] = path.split(".").reduce((value, key) => value[key], answer.body);
    }
    return answer;
  }

  close() {
    for (const { socket } of this.#sockets.values()) socket.terminate();
  }

  #take(step) {
    if (step.ask) return this.#ask(step);
    if (step.socket) return this.#converse(step);
    const { headers, body } = this.#allocator.calls.at(-1);
    const own = Object.entries(headers).filter(([name]) => /^(greenroom|idempotency)-/.test(name));
    return { headers: Object.fromEntries(own), body: JSON.parse(body) };
  }

  async #ask({ ask, body, as = { role: "backend" } }) {
    const [method, path] = ask.split(" ");
    const authorization = as ? { Authorization: `Bearer ${mintToken(as)}` } : {};
    const request = { method, headers: authorization, body: JSON.stringify(body) };
    const reply = await fetch(this.url + path, request);
    const headers = Object.fromEntries(
      [...reply.headers].filter(([name]) => headersOfNote.includes(name)),
    );
    const isJson = headers["content-type"] === "application/json";
    return { status: reply.status, headers, body: await (isJson ? reply.json() : reply.text()) };
  }

  async #converse({ socket: name, send, msgpack, as, expect }) {
    if (!this.#sockets.has(name)) this.#sockets.set(name, await this.#connect());
    const { socket, heard } = this.#sockets.get(name);
    if (send) {
      const message = as ? { ...send, body: { ...send.body, token: mintToken(as) } } : send;
      socket.send(msgpack ? encode(message) : JSON.stringify(message));
    }
    const last = [send].flat().at(-1);
    const awaited = send ? { id: last?.id ?? null } : expect;
    const found = await eventually(`${name} hears ${JSON.stringify(awaited)}`, () =>
      heard.find(({ message }) => fits(message, awaited)),
    );
    heard.splice(heard.indexOf(found), 1);
    if (send) assert.equal(found.isBinary, Boolean(msgpack), "A reply has its request's encoding");
    return found.message;
  }

  async #connect() {
    const socket = new WebSocket(`${this.url.replace("http", "ws")}/v1/ws`);
    const heard = [];
    socket.on("message", (frame, isBinary) => {
      const messages = [isBinary ? decode(frame) : JSON.parse(frame)].flat();
      heard.push(...messages.map((message) => ({ message, isBinary })));
    });
    await once(socket, "open");
    return { socket, heard };
  }
}

/** The step for a request that must get `status`, and a body that fits `more.reply`. */
export function ask(status, request, body, { reply, ...more } = {}) {
  return { ask: request, body, expect: { status, body: reply }, ...more };
}

/** The step that reads `path` until its body fits `reply`. */
export function until(path, reply, more) {
  return ask(200, `GET ${path}`, undefined, { reply, patient: true, ...more });
}
