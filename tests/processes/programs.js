// The program under test, and what every test that starts processes needs.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const patienceMs = 60_000;
export const sourceFolder = fileURLToPath(new URL("../..", import.meta.url));
export const program = resolve(
  process.env.GREENROOM_TEST_BINARY ?? join(sourceFolder, "build/greenroom"),
);

/** Without the settings of whoever runs the tests, or of the npm that they run them with. */
export const plainEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(GREENROOM_|npm_|NODE_TEST)/.test(name)),
);

const leftovers = [];
process.on("exit", () => leftovers.reverse().forEach((remove) => remove()));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

export function atExit(remove) {
  leftovers.push(remove);
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "greenroom-test-"));
  atExit(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Asks until the answer is truthy, and returns it. */
export async function eventually(what, ask) {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const answer = await ask();
    if (answer) return answer;
    assert.ok(Date.now() < deadline, `Waited in vain until ${what}`);
    await pause(25);
  }
}

/** Makes a server listen on loopback, by default on a free port, and returns its URL. */
export async function listen(server, { hostname = "127.0.0.1", port = 0 } = {}) {
  await once(server.listen(Number(port), hostname).unref(), "listening");
  return `http://${hostname}:${server.address().port}`;
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer());
  await Promise.all(servers.map((server) => listen(server)));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Runs a command to its end, and returns its output. It throws unless the command succeeds. */
export async function run(command, args, { cwd, env } = {}) {
  const options = { cwd, env: { ...plainEnvironment, ...env }, timeout: 5 * patienceMs };
  try {
    return (await promisify(execFile)(command, args, options)).stdout;
  } catch (error) {
    error.message += error.stdout;
    throw error;
  }
}

/** Starts a command, whose lines gather in `log`. */
export function start(command, args, { cwd, env } = {}) {
  const options = { cwd, env: { ...plainEnvironment, ...env }, stdio: ["ignore", "pipe", "pipe"] };
  const child = spawn(command, args, options);
  atExit(() => child.kill("SIGKILL"));
  const log = [];
  for (const stream of [child.stdout, child.stderr]) {
    createInterface(stream).on("line", (line) => log.push(line));
  }
  let hasEnded = false;
  const ended = once(child, "close").finally(() => (hasEnded = true));
  return {
    log,
    pid: child.pid,
    signal: (name) => child.kill(name),
    /** Waits for a line, and returns its match. */
    says: (pattern) =>
      eventually(`${command} says ${pattern}`, () => {
        const found = pattern.exec(log.join("\n"));
        assert.ok(found || !hasEnded, `${command} ended:\n${log.join("\n")}`);
        return found;
      }),
    /** Returns the exit status. */
    async stop(signal = "SIGKILL") {
      child.kill(signal);
      return (await ended)[0];
    },
  };
}
