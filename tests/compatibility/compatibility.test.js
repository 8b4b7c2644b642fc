// This build against the fixtures of every release.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startAllocator } from "../processes/allocator.js";
import { Cluster, testSecret } from "../processes/cluster.js";
import { Conversation } from "../processes/conversation.js";
import { program, run, sourceFolder, temporaryFolder } from "../processes/programs.js";
import { differences, replay } from "./differences.js";
import { publicNames } from "./names.js";

const here = join(sourceFolder, "tests/compatibility");
const allocator = await startAllocator();

async function checkRelease(context, folder) {
  const textOf = (name) => readFileSync(join(folder, name), "utf8");
  const linesOf = (name) => textOf(name).trimEnd().split("\n");
  const stepsOf = (name) => linesOf(name).map((line) => JSON.parse(line));

  await context.test("its conversation gets the same answers", async (subtest) => {
    const [{ config }, ...steps] = stepsOf("conversation.jsonl");
    const cluster = new Cluster(config.replace("{allocator}", allocator.url), testSecret);
    subtest.after(() => cluster.stop());
    await replay(new Conversation(await cluster.start("node-1"), allocator), steps);
  });

  // No step fills a new match, so nothing calls the allocator that the stored rules name.
  await context.test("its journal opens whole, and goes on", async (subtest) => {
    const [{ kept }, ...stored] = stepsOf("journal.jsonl");
    const cluster = new Cluster(textOf("greenroom.toml"), testSecret);
    subtest.after(() => cluster.stop());
    for (const file of readdirSync(folder).filter((name) => name.startsWith("greenroom.db"))) {
      cpSync(join(folder, file), join(cluster.folder, file));
    }
    const talk = new Conversation(await cluster.start("node-1"), undefined, kept);
    await cluster.nodes.get("node-1").says(/Loaded snapshot/);
    await replay(talk, stored, { isStored: true });
    await replay(talk, stepsOf("afterwards.jsonl"));
  });

  await context.test("its configurations are valid", async () => {
    const files = readdirSync(join(folder, "configs"));
    assert.ok(files.length > 0);
    for (const file of files) await run(program, ["check", join(folder, "configs", file)]);
  });

  await context.test("its commands, flags and client methods are all there", async () => {
    const [then, now] = [linesOf("names.txt"), await publicNames()];
    assert.ok(then.includes("greenroom serve --listen") && then.includes("Greenroom.findMatch"));
    assert.deepEqual(
      then.filter((name) => !now.includes(name)),
      [],
    );
  });
}

const releases = readdirSync(join(here, "releases"));
assert.ok(releases.length > 0);
for (const release of releases) {
  test(`release ${release}`, (context) => checkRelease(context, join(here, "releases", release)));
}

test("what this build records holds for itself, and is not overwritten", async (context) => {
  const folder = join(temporaryFolder(), "next");
  const env = { GREENROOM_TEST_BINARY: program };
  const record = () => run(process.execPath, [join(here, "record.js"), folder], { env });
  await record();
  await checkRelease(context, folder);
  await assert.rejects(record(), { code: 2, message: /never rewritten/ });
});

test("an answer may gain fields, and may lose or change none", () => {
  const then = { id: "t1", state: "waiting", version: 2, waited: 3, players: [{ rating: 1500 }] };
  const faults = (changes, options) => differences(then, { ...then, ...changes }, options).length;
  assert.equal(
    faults({ colour: "red", version: 5, waited: 0, players: [{ rating: 1500, age: 1 }] }),
    0,
  );
  assert.equal(faults({ id: undefined, state: "queued", version: "2", players: [] }), 4);
  assert.equal(faults({ players: [{ rating: 1501 }] }), 1);
  assert.equal(faults({ waited: 4 }, { isStored: true }), 0);
  assert.equal(faults({ version: 5, waited: 0 }, { isStored: true }), 2);
});

test("a new match may seat a team in any order, and a stored one may not", () => {
  const match = (...ids) => ({ teams: [{ players: ids.map((id) => ({ id })) }] });
  const then = match("ana", "ben");
  assert.equal(differences(then, match("ben", "ana")).length, 0);
  assert.equal(differences(then, match("cal", "ana")).length, 1);
  assert.equal(differences(then, match("ben", "ana"), { isStored: true }).length, 2);
});
