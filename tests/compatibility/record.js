// Writes the fixtures of the program under test. scripts/record-fixtures runs it.

import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { config, tour } from "../openapi/tour.js";
import { startAllocator } from "../processes/allocator.js";
import { Cluster, testSecret } from "../processes/cluster.js";
import { Conversation, mapStrings } from "../processes/conversation.js";
import { eventually, program, run, sourceFolder, temporaryFolder } from "../processes/programs.js";
import { publicNames } from "./names.js";
import { making, makingLast, reading, using } from "./stored_things.js";

const version = /^greenroom (\S+)/.exec(await run(program, ["--version"]))[1];
const target = process.argv[2] ?? join(sourceFolder, "tests/compatibility/releases", version);
if (existsSync(target)) {
  console.error(`${target} exists. A release's fixtures are never rewritten.`);
  process.exit(2);
}

const folder = temporaryFolder();
const allocator = await startAllocator();
const rules = config.replace("{allocator}", allocator.url);
const rarely = ["--snapshot-every", "1000000000"];

/** Plays the steps, and returns them with their answers, in which kept values have their names. */
async function record(talk, steps) {
  const known = { ...talk.kept };
  const answers = [];
  for (const step of steps) answers.push(await talk.play(step));
  const isId = ([name, value]) => !(name in known) && /[a-z]/i.test(value);
  const names = new Map(
    Object.entries(talk.kept)
      .filter(isId)
      .map(([name, id]) => [id, `{${name}}`]),
  );
  const named = (text) => names.get(text) ?? text.replaceAll(allocator.url, "{allocator}");
  return steps.map((step, index) => {
    const answer = mapStrings(answers[index], named);
    return { ...step, answer: step.unpromised ? { ...answer, body: undefined } : answer };
  });
}

function writeLines(name, values) {
  writeFileSync(join(folder, name), values.map((value) => `${JSON.stringify(value)}\n`).join(""));
}

async function recordConversation() {
  const cluster = new Cluster(rules, testSecret);
  const talk = new Conversation(await cluster.start("node-1"), allocator);
  writeLines("conversation.jsonl", [{ config }, ...(await record(talk, tour))]);
  talk.close();
  await cluster.stop();
}

async function recordJournal() {
  const cluster = new Cluster(rules, testSecret);
  const url = await cluster.start("node-1", "--snapshot-every", "1", "--log-level", "debug");
  const talk = new Conversation(url, allocator);
  await record(talk, making("early"));
  const { position } = await cluster.call("GET", "/v1/cluster");
  const { log } = cluster.nodes.get("node-1");
  await eventually("a snapshot has all that", () =>
    log.some((line) => Number(/Saved snapshot (\d+)/.exec(line)?.[1]) >= position),
  );
  await cluster.kill("node-1", "SIGTERM");

  await cluster.start("node-1", ...rarely);
  await record(talk, [...making("late"), ...makingLast]);
  const kept = { ...talk.kept };
  const stored = await record(talk, reading);
  // A node that was asked to stop would put the late things in a snapshot too.
  await cluster.kill("node-1");
  const files = ["greenroom.db", "greenroom.db-wal", "greenroom.toml"];
  for (const file of files) cpSync(join(cluster.folder, file), join(folder, file));

  await cluster.start("node-1", ...rarely);
  writeLines("journal.jsonl", [{ kept }, ...stored]);
  writeLines("afterwards.jsonl", await record(talk, using));
  await cluster.stop();
}

await recordConversation();
await recordJournal();
writeFileSync(join(folder, "names.txt"), `${(await publicNames()).join("\n")}\n`);
mkdirSync(join(folder, "configs"));
for (const file of readdirSync(join(sourceFolder, "configs"))) {
  if (file.endsWith(".toml"))
    cpSync(join(sourceFolder, "configs", file), join(folder, "configs", file));
}
cpSync(folder, target, { recursive: true });
console.log(`Recorded ${target}`);
