// The manual against the tree and the program.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { publicNames } from "../compatibility/names.js";
import { sourceFolder } from "../processes/programs.js";

const docs = readdirSync(join(sourceFolder, "docs")).filter((name) => name.endsWith(".md"));
const pages = ["README.md", "CHANGELOG.md", ...docs.map((name) => `docs/${name}`)];
const textOf = (page) => readFileSync(join(sourceFolder, page), "utf8");

function anchorsOf(page) {
  const headings = [...textOf(page).matchAll(/^#+ (.*)$/gm)].map(([, words]) => words);
  return headings.map((words) =>
    words
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link leads to a file, and to a heading that is there", () => {
  const broken = [];
  for (const page of pages) {
    for (const [link, path, anchor] of textOf(page).matchAll(
      /\]\((?!http)([^)# ]*)#?([^) ]*)\)/g,
    )) {
      const target = path ? join(dirname(page), path) : page;
      const exists = existsSync(join(sourceFolder, target));
      if (!exists || (anchor && !anchorsOf(target).includes(anchor))) broken.push(page + link);
    }
  }
  assert.deepEqual(broken, []);
});

test("every source path that a page names exists", () => {
  const inTree =
    /`((?:actors|clients|cmake|configs|core|messages|node|scripts|tests)\/[\w./-]*)[` ]/g;
  const exists = (path) =>
    ["", ".cpp", ".hpp"].some((end) => existsSync(join(sourceFolder, path + end)));
  const named = pages.flatMap((page) => [...textOf(page).matchAll(inTree)].map(([, path]) => path));
  assert.ok(named.length > 0);
  assert.deepEqual(
    named.filter((path) => !exists(path)),
    [],
  );
});

test("the README lists every page", () => {
  assert.deepEqual(
    docs.filter((name) => !textOf("README.md").includes(`](docs/${name}) |`)),
    [],
  );
});

test("every flag is in the reference of commands", async () => {
  const flags = (await publicNames()).flatMap((name) => /--[\w-]+/.exec(name) ?? []);
  assert.ok(flags.includes("--listen"));
  assert.deepEqual(
    flags.filter((flag) => !textOf("docs/commands.md").includes(flag)),
    [],
  );
});
