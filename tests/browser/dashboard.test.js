// The dashboard in headless Chromium, served by real nodes.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { after, test } from "node:test";

import { launchChromium } from "../processes/chromium.js";
import { Cluster, mintToken, testSecret } from "../processes/cluster.js";
import { eventually, listen, patienceMs } from "../processes/programs.js";

const allocator = await listen(createServer((request, response) => response.writeHead(503).end()));

const config = `
[modes.duel]
strategy = "oldest_first"
ratings = "elo"

[modes.live]
kind = "hall"
size = 3

[modes.hosted]
strategy = "oldest_first"
allocator = { kind = "webhook", url = "${allocator}/allocate" }
`;

const browser = await launchChromium();
after(() => browser.close());

/** A test that also fails if the page throws, breaks its policy, or asks another origin. */
function story(name, { nodes = ["node-1"], rules = config, secret }, tell) {
  test(name, async () => {
    const cluster = new Cluster(rules, secret);
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    try {
      for (const node of nodes) await cluster.start(node);
      const home = `${cluster.urls.get(nodes[0])}/`;
      const faults = [];
      page.setDefaultTimeout(patienceMs);
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("request", (request) => request.url().startsWith(home) || faults.push(request.url()));
      page.on("console", (message) => {
        if (!message.text().startsWith("Failed to load resource")) faults.push(message.text());
      });
      await page.goto(home);
      await tell({ cluster, page, faults });
      assert.deepEqual(faults, []);
    } finally {
      await page.close();
      await cluster.stop();
    }
  });
}

const region = (page, name) => page.getByRole("region", { name });
const sees = (place, text) => place.getByText(text).first().waitFor();
const nodeRow = (page, name) =>
  region(page, "Nodes").getByRole("listitem").filter({ hasText: name });
const queueRows = (page) => region(page, "Queues").locator("tbody tr");

async function search(page, id) {
  await page.getByRole("searchbox", { name: "Ticket or player id" }).fill(id);
  await page.keyboard.press("Enter");
}

story("a ticket waits, is explained, and appears in a match", {}, async ({ cluster, page }) => {
  await sees(page, "No match has been made lately.");
  await cluster.enqueue("duel", { id: "ana", rating: 1500 });
  await cluster.enqueue("duel", { id: "far", rating: 2500 });
  await queueRows(page).filter({ hasText: "duel" }).getByText("2", { exact: true }).waitFor();
  await page.getByRole("img", { name: /^Ratings since .* from 1500 to 2500/ }).waitFor();

  await search(page, " t-ana ");
  const inquiry = region(page, "Ticket t-ana");
  await sees(inquiry, "1 turned away by window");
  await sees(inquiry, "Created");

  await cluster.enqueue("duel", { id: "ben", rating: 1510 });
  const teams = region(page, "Recent matches").getByRole("group");
  await teams.nth(1).waitFor();
  assert.deepEqual((await teams.allTextContents()).sort(), ["ana1500", "ben1510"]);
  await inquiry.getByRole("listitem").filter({ hasText: "Matched" }).waitFor();

  await search(page, "ben");
  await sees(region(page, "Ticket t-ben"), "Player ben");
  await search(page, "nobody");
  await sees(region(page, "Search for nobody"), "No ticket has this id");
});

story(
  "a killed node leaves, a drained one raises no alarm, and the page's own is missed",
  { nodes: ["node-1", "node-2", "node-3"] },
  async ({ cluster, page }) => {
    await sees(nodeRow(page, "node-3"), "1 queue");
    await cluster.kill("node-3", "SIGTERM");
    await sees(nodeRow(page, "node-3"), "drained");
    await cluster.kill("node-2");
    await sees(nodeRow(page, "node-2"), "lost");
    await sees(nodeRow(page, "node-1"), "3 queues");

    // The node remembers, so whoever comes later is told too.
    await page.reload();
    const warnings = page.getByRole("list", { name: "Warnings" });
    await sees(warnings, "node-2 left without draining");
    assert.equal(await warnings.getByRole("listitem").count(), 1);

    await cluster.kill("node-1");
    await sees(page.getByRole("alert"), "serves this page, node-1, does not answer");
    await sees(nodeRow(page, "node-1"), "no answer");
    await cluster.start("node-1");
    await sees(page.getByRole("status"), "Live, from node-1");
  },
);

story(
  "a party shows its members and its ticket, and not its code",
  {},
  async ({ cluster, page }) => {
    const { code } = await cluster.call("POST", "/v1/parties", {
      id: "p",
      player: { id: "<b>ana" },
    });
    await cluster.call("POST", "/v1/parties/join", { code, player: { id: "ben" } });
    await cluster.call("PATCH", "/v1/parties/p/members/ben", { ready: true });
    await cluster.call("POST", "/v1/tickets", { id: "t-p", mode: "live", party: "p" });

    const parties = region(page, "Parties");
    await sees(parties, "<b>ana’s party");
    await sees(parties, "✓ ben");
    await parties.getByRole("button", { name: "queued" }).click();
    await sees(region(page, "Ticket t-p"), "with 2 seated");
    assert.ok(!JSON.stringify(await cluster.call("GET", "/v1/overview")).includes(code));
  },
);

story("an operator's buttons ask, and then act", {}, async ({ cluster, page }) => {
  const dialog = page.getByRole("dialog");
  const press = (place, name) => place.getByRole("button", { name, exact: true }).click();
  const duelQueue = async () => (await cluster.call("GET", "/v1/queues")).queues[0];
  await press(region(page, "Queues"), "duel");
  await press(region(page, "duel"), "Pause queue");
  await press(dialog, "Cancel");
  assert.equal((await duelQueue()).state, "open");

  await press(region(page, "duel"), "Pause queue");
  await dialog.getByLabel("Message for players").fill("<b>Back soon");
  await press(dialog, "Pause queue");
  await sees(page.getByRole("list", { name: "Warnings" }), "<b>Back soon");
  assert.equal((await duelQueue()).state, "paused");

  for (const id of ["a/na", "ben"]) await cluster.enqueue("duel", { id, rating: 1500 });
  const act = async (name) => {
    await press(page.locator("#story"), name);
    await press(dialog, name);
    await dialog.waitFor({ state: "hidden" });
  };
  await search(page, "t-ben");
  await act("End ticket");
  await sees(region(page, "Ticket t-ben"), "by operator");

  await search(page, "a/na");
  const ana = () => cluster.call("GET", "/v1/players/a%2Fna");
  await act("Ban player");
  await sees(region(page, "Ticket t-a/na"), "banned from all modes for 60 min");
  await act("Set cooldown");
  assert.ok((await ana()).cooldown > 500);
  await act("Lift ban");
  await act("Lift cooldown");
  const { ban, cooldown, ticket } = await ana();
  assert.deepEqual([ban, cooldown, ticket], [null, null, null]);

  await press(region(page, "duel"), "Open queue");
  await press(dialog, "Open queue");
  await eventually("it is open", async () => (await duelQueue()).state === "open");
});

story("the search shows a player's past", {}, async ({ cluster, page }) => {
  await cluster.enqueue("duel", { id: "ana", rating: 1500 });
  await cluster.call("PUT", "/v1/players/ana/ban", { reason: "<b>aimbot</b>" });
  await search(page, "ana");
  const past = page.locator(".past");
  await sees(past, "duel: cancelled after");
  await sees(past, "player banned by operator: <b>aimbot</b>");
});

story("users' text stays text", {}, async ({ cluster, page, faults }) => {
  const [first, second, third] = [
    '<img src=x onerror="alert(1)">',
    '"><script>alert(2)</script>',
    "<b>../a?b#c%2F&amp;</b>",
  ];
  const idol = "<svg onload=alert(3)>";
  await cluster.enqueue("duel", { id: first, rating: 1500 });
  await cluster.enqueue("duel", { id: second, rating: 1500 });
  await cluster.enqueue("live", { id: third, idols: [idol] });

  const exactly = (name) => ({ name, exact: true });
  await page.getByRole("button", exactly(first)).waitFor();
  await page.getByRole("button", exactly(second)).click();
  await region(page, `Ticket t-${second}`).getByRole("button", exactly(first)).waitFor();
  await region(page, "Halls filling").getByRole("button", exactly(idol)).click();
  await sees(region(page, `Ticket t-${third}`), "with 1 seated");
  assert.equal(await page.locator("main :is(img, script, [onload], bdi *)").count(), 0);

  // Were the code to slip, the policy would still keep markup out.
  await assert.rejects(
    page.evaluate(() => document.write("<p>markup</p>")),
    /TrustedHTML/,
  );
  await eventually("the breach is reported", () => faults.length > 0);
  assert.match(faults.pop(), /TrustedHTML/);
});

story("a queue without servers and an uneven one are named", {}, async ({ cluster, page }) => {
  for (const id of ["ana", "ben"]) await cluster.enqueue("hosted", { id, rating: 1500 });
  const warnings = page.getByRole("list", { name: "Warnings" });
  await sees(warnings, "The last allocation for hosted failed");

  const games = Array.from({ length: 100 }, (_, game) => game);
  const players = games.flatMap((game) => [`a${game}`, `b${game}`]);
  await Promise.all(players.map((id) => cluster.enqueue("duel", { id, rating: 1500 })));
  await Promise.all(
    players.map(async (id) => {
      const { match } = await cluster.call("GET", `/v1/tickets/t-${id}?after_version=1`);
      await cluster.call("POST", `/v1/matches/${match.id}/result`, { ranks: [2, 1] });
    }),
  );
  await sees(warnings, "Side 2 wins too often in duel");
  await warnings.getByRole("button", { name: "duel" }).click();
  await sees(
    region(page, "duel").getByRole("listitem").filter({ hasText: "100 games" }),
    "side 2 100%",
  );
});

story("a secret calls for an operator's token", { secret: testSecret }, async ({ page }) => {
  const signIn = async (token) => {
    await page.getByLabel("Operator's token").fill(token);
    await page.keyboard.press("Enter");
  };
  await signIn(mintToken({ role: "backend" }));
  await sees(page.getByRole("alert"), "That token was refused");
  assert.equal(await queueRows(page).count(), 0);

  await signIn(` ${mintToken({ role: "operator" })} `);
  await nodeRow(page, "node-1").waitFor();
  await page.reload();
  await nodeRow(page, "node-1").waitFor();
});

const regions = JSON.stringify(Array.from({ length: 20 }, (_, index) => `region-${index}`));
const manyModes = Array.from(
  { length: 15 },
  (_, index) => `[modes.mode-${index}]\nregions = ${regions}\n`,
);

story(
  "hundreds of queues can be searched, and none is said so",
  { rules: manyModes.join("") },
  async ({ cluster, page }) => {
    await sees(page, "10 of 300 queues");
    await cluster.enqueue("mode-7", { id: "ana", rating: 1500 }, { region: "region-13" });
    await page.getByLabel("Order of the queues").selectOption("Most waiting");
    await sees(queueRows(page).first(), "mode-7 · region-13");

    await page.getByLabel("Filter the queues").fill("REGION-19 mode-9");
    const only = queueRows(page).getByRole("button");
    assert.deepEqual(await only.allTextContents(), ["mode-9 · region-19"]);
    await only.press("Enter");
    await region(page, "mode-9 · region-19").waitFor();

    // An update leaves the focus where it was.
    await cluster.enqueue("mode-9", { id: "ben", rating: 1500 }, { region: "region-19" });
    await queueRows(page).getByText("1", { exact: true }).waitFor();
    assert.equal(await page.locator(":focus").textContent(), "mode-9 · region-19");

    await page.route("**/v1/overview?*", async (route) => {
      const overview = await (await route.fetch()).json();
      overview.queues = overview.quality.queues = overview.present.queues = [];
      await route.fulfill({ json: overview });
    });
    await sees(page, "there is no queue");
    await page.unrouteAll({ behavior: "wait" });
  },
);
