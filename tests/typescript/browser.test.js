// The client in headless Chromium, on a page of another origin than the nodes'.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

import { launchChromium } from "../processes/chromium.js";
import { mintToken } from "../processes/cluster.js";
import { listen, sourceFolder } from "../processes/programs.js";
import { story } from "./stories.js";

const built = join(sourceFolder, "clients/typescript/dist");

const site = createServer((request, response) => {
  const name = readdirSync(built).find((file) => request.url === `/${file}`);
  response.setHeader("Content-Type", name ? "text/javascript" : "text/html");
  response.end(name ? readFileSync(join(built, name)) : "<!doctype html><title>A game</title>");
});

story("a page outlasts its node, accepts, and verifies its token", { nodes: 2 }, async (given) => {
  const browser = await launchChromium();
  given.context.after(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(await listen(site));

  let theirs;
  await page.exposeFunction("waitsAt", async (url) => {
    await given.cluster.kill(given.cluster.nameAt(url));
    theirs = given.client().findMatch({ mode: "checked", players: [{ id: "ben" }, { id: "cal" }] });
  });
  const play = async ({ nodes, token }) => {
    const { Greenroom, Verifier } = await import("/index.js");
    const greenroom = new Greenroom({ nodes, token });
    const checks = [];
    const match = await greenroom.findMatch(
      { mode: "checked" },
      {
        onTicket: ({ version }) => version === 1 && window.waitsAt(greenroom.node),
        onReadyCheck: ({ ticket }) => checks.push(ticket.ready.needed) > 0,
      },
    );
    greenroom.close();
    const claims = await new Verifier({ nodes }).joinToken(match.you.join_token, match.id);
    return { checks, player: claims.sub, match: claims.match };
  };
  const token = mintToken({ role: "player", sub: "ana" });
  const played = await page.evaluate(play, { nodes: given.urls, token });

  assert.deepEqual(played, { checks: [3], player: "ana", match: (await theirs).id });
  assert.deepEqual(faults, []);
});
