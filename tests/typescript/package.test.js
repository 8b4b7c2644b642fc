// The client as a studio gets it: packed, and installed in a project of its own.

import assert from "node:assert/strict";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { mintToken } from "../processes/cluster.js";
import { run, sourceFolder, start, temporaryFolder } from "../processes/programs.js";
import { story } from "./stories.js";

const tools = join(sourceFolder, "node_modules");

/** Packs a copy that has not been built. Its one dependency is packed too, to need no registry. */
async function install() {
  const [workshop, project] = [temporaryFolder(), temporaryFolder()];
  const source = join(sourceFolder, "clients/typescript");
  const copy = join(workshop, "client");
  cpSync(source, copy, { recursive: true, filter: (path) => path !== join(source, "dist") });
  symlinkSync(tools, join(workshop, "node_modules"));
  const npm = (cwd, ...args) =>
    run("npm", [...args, "--silent", "--offline", "--cache", join(workshop, "cache")], { cwd });
  const pack = async (folder) =>
    `./${(await npm(folder, "pack", "--pack-destination", project)).trim()}`;

  const tarballs = [await pack(copy), await pack(join(tools, "ws"))];
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await npm(project, "install", "--no-audit", ...tarballs);
  return project;
}

story("the packed client installs, runs its example, and types the manual's", {}, async (given) => {
  const cwd = await install();
  cpSync(join(cwd, "node_modules/greenroom-client/example/find-match.js"), join(cwd, "play.js"));
  const args = (id) => ["play.js", given.urls[0], "duel", id];
  const options = { cwd, env: { GREENROOM_TOKEN: mintToken({ role: "backend" }) } };

  const impatient = start(process.execPath, args("eve"), options);
  await impatient.says(/eve is waiting/);
  assert.equal(await impatient.stop("SIGINT"), 1);

  const outputs = ["ana", "ben"].map((id) => run(process.execPath, args(id), options));
  for (const output of await Promise.all(outputs)) {
    assert.match(output, /plays in m\S+: (ana against ben|ben against ana)/);
  }

  const manual = readFileSync(join(sourceFolder, "docs/client-typescript.md"), "utf8");
  const samples = [...manual.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
  assert.ok(samples.length > 0);
  const theGame = "declare const game: any;\n";
  const wrongUse = "// @ts-expect-error\ngreenroom.findMatch({ mode: 1 });\n";
  writeFileSync(join(cwd, "game.ts"), theGame + samples.join("") + wrongUse);
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  await run(join(tools, ".bin/tsc"), [...flags, "game.ts"], { cwd });
});
