// `greenroom serve` with no configuration.

import assert from "node:assert/strict";
import { copyFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { testSecret } from "../processes/cluster.js";
import {
  eventually,
  freePorts,
  program,
  run,
  start,
  temporaryFolder,
} from "../processes/programs.js";

const onFreePort = { GREENROOM_LISTEN: "127.0.0.1:0" };

/** Returns once the node has said what to try. */
async function serveBare(context, cwd, { command = program, flags = [] } = {}) {
  const node = start(command, ["serve", ...flags], { cwd, env: onFreePort });
  context.after(() => node.stop());
  const [said] = await node.says(/^Greenroom is running.*^Ctrl-C/ms);
  const commands = said.match(/(?<=^ {2})\S.*/gm);
  const paste = (line) => run("bash", ["-c", line], { cwd });
  return { node, said, commands, paste, dashboard: /dashboard is at (\S+)/.exec(said)[1] };
}

async function modesAt(url) {
  const { queues } = await (await fetch(`${url}v1/queues`)).json();
  return queues.map(({ mode }) => mode).sort();
}

test("it has example modes, and every command that it prints works", async (context) => {
  const folder = temporaryFolder();
  copyFileSync(program, join(folder, "ana's greenroom"));
  const flags = ["--admin-listen", "127.0.0.1:0"];
  const given = await serveBare(context, folder, { command: "./ana's greenroom", flags });
  assert.match(await (await fetch(given.dashboard)).text(), /<html/);
  assert.deepEqual(await modesAt(given.dashboard), ["duel", "live", "teams"]);

  const printed = [];
  for (const line of given.commands) printed.push(await given.paste(line));
  const [, , match, teams, halls, status, , applied] = printed;
  assert.equal(JSON.parse(match).state, "matched");
  for (const report of [teams, halls])
    assert.match(report, /^sent +refused +matched.*\n *300 +0 +[1-9]/);
  assert.match(status, /teams/);
  assert.match(applied, /in force/);
  assert.equal(await given.node.stop("SIGINT"), 0);
});

test("a configuration replaces the examples, and they never replace it", async (context) => {
  const cwd = temporaryFolder();
  await (await serveBare(context, cwd)).node.stop("SIGINT");
  writeFileSync(join(cwd, "own.toml"), "[modes.own]");
  const configured = start(program, ["serve", "--config=own.toml"], { cwd, env: onFreePort });
  const [, address] = await configured.says(/Listening for clients on (\S+)/);
  await eventually(
    "its rules are in force",
    async () => (await fetch(`http://${address}/readyz`)).ok,
  );
  await configured.stop("SIGINT");
  assert.doesNotMatch(configured.log.join("\n"), /Greenroom is running/);

  await run(program, ["backup", "--journal=sqlite:greenroom.db", "--out=saved"], { cwd });
  const restored = "--journal=sqlite:restored.db";
  await run(program, ["restore", restored, "--rules-and-ratings", "saved"], { cwd });
  for (const flags of [[], [restored]]) {
    const { node, said, commands, paste, dashboard } = await serveBare(context, cwd, { flags });
    assert.doesNotMatch(node.log.join("\n"), /configuration differs/);
    assert.match(said, /modes that its journal had: own\./);
    assert.deepEqual(await modesAt(dashboard), ["own"]);
    for (const line of commands) await paste(line);
  }
});

test("a node that is set up for real use needs --config, and touches no journal", async () => {
  const cwd = temporaryFolder();
  const nobody = `127.0.0.1:${(await freePorts(1))[0]}`;
  const secret = { GREENROOM_SECRET: testSecret };
  for (const [flags, env] of [
    [[`--journal=postgres://greenroom@${nobody}/greenroom`]],
    [[`--journal=etcd://${nobody}/greenroom`]],
    [["--tls-cert=site.pem", "--tls-key=site.pem"]],
    [[], secret],
    [["--listen=192.0.2.7:0", "--journal=sqlite:greenroom.db"], secret],
  ]) {
    const serving = run(program, ["serve", ...flags], { cwd, env: { ...onFreePort, ...env } });
    await assert.rejects(serving, { code: 2, message: /--config is needed/ });
  }
  assert.deepEqual(readdirSync(cwd), []);
});
