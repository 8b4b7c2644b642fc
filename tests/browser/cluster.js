// Real nodes on loopback that share a SQLite journal.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";

export const patienceMs = 60_000;

const program =
  process.env.GREENROOM_TEST_BINARY ?? new URL("../../build/greenroom", import.meta.url).pathname;

/** Asks until the answer is truthy, and returns it. */
export async function eventually(what, ask) {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const answer = await ask();
    if (answer) return answer;
    if (Date.now() > deadline) throw new Error(`Waited in vain until ${what}`);
    await pause(25);
  }
}

export class Cluster {
  #folder = mkdtempSync(join(tmpdir(), "greenroom-browser-"));
  #processes = new Map();
  #environment;
  #headers = {};
  urls = new Map();

  constructor(config, secret) {
    writeFileSync(join(this.#folder, "greenroom.toml"), config);
    this.#environment = secret ? { GREENROOM_SECRET: secret } : {};
    if (secret) this.#headers.Authorization = `Bearer ${this.token("operator")}`;
  }

  token(role) {
    const options = { env: this.#environment, encoding: "utf8" };
    return execFileSync(program, ["token", "--role", role], options).trim();
  }

  /** Returns once the node is ready. One that has run before gets its old port. */
  async start(name) {
    const listen = this.urls.has(name) ? new URL(this.urls.get(name)).host : "127.0.0.1:0";
    const flags = ["--config", "greenroom.toml", "--name", name, "--listen", listen];
    const node = spawn(program, ["serve", ...flags], {
      cwd: this.#folder,
      env: this.#environment,
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#processes.set(name, node);
    const log = [];
    createInterface(node.stderr).on("line", (line) => log.push(line));
    await eventually(`${name} is ready`, async () => {
      if (node.exitCode !== null) throw new Error(`${name} ended:\n${log.join("\n")}`);
      const address = /Listening for clients on (\S+)/.exec(log.join("\n"))?.[1];
      if (address) this.urls.set(name, `http://${address}`);
      return address && (await fetch(`http://${address}/readyz`)).ok;
    });
  }

  async kill(name, signal = "SIGKILL") {
    const node = this.#processes.get(name);
    this.#processes.delete(name);
    if (node.kill(signal)) await once(node, "exit");
  }

  /** Calls a living node, again after a 503, and returns the body of its success. */
  call(method, path, body) {
    const [name] = this.#processes.keys();
    return eventually(`${method} ${path} is answered`, async () => {
      const request = { method, headers: this.#headers, body: JSON.stringify(body) };
      const response = await fetch(this.urls.get(name) + path, request);
      const answer = await response.json();
      if (!response.ok && response.status !== 503) throw new Error(JSON.stringify(answer));
      return response.ok && answer;
    });
  }

  /** A solo ticket whose id is "t-" and the player's. */
  enqueue(mode, player, more = {}) {
    const ticket = { id: `t-${player.id}`, mode, players: [player], ...more };
    return this.call("POST", "/v1/tickets", ticket);
  }

  async stop() {
    await Promise.all([...this.#processes.keys()].map((name) => this.kill(name)));
    rmSync(this.#folder, { recursive: true });
  }
}
