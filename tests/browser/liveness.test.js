// What the dashboard says when its figures are not the present ones.

import assert from "node:assert/strict";

import {
  editOverviews,
  isInView,
  nodeRow,
  play,
  plotsHave,
  press,
  region,
  search,
  sees,
  status,
  story,
  total,
  warnings,
} from "./stories.js";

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
    await sees(warnings(page), "node-2 left without draining");
    await sees(warnings(page), /since \d\d:\d\d:\d\d/);
    assert.equal(await warnings(page).getByRole("listitem").count(), 1);

    await cluster.kill("node-1");
    await sees(page.getByRole("alert"), "serves this page, node-1, does not answer");
    await sees(nodeRow(page, "node-1"), "no answer");
    await cluster.start("node-1");
    await sees(page.getByRole("status"), "Live, from node-1");
  },
);

const assertNothingSaysNow = async (page) =>
  assert.doesNotMatch(await page.locator("body").innerText(), /\bnow\b|\bLive\b/);

/** Holds the page's requests for the overview. The result lets them go. */
async function holdOverviews(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/v1/overview?*", (route) => released.then(() => route.continue()));
  return release;
}

const short = { viewport: { width: 1440, height: 400 } };

story("a dead node's sign stays in view", { screen: short }, async ({ cluster, page }) => {
  await play(cluster, "duel", ["ana", "ben"]);
  await search(page, "ana");
  await sees(region(page, "Ticket t-ana"), "Matched");
  await sees(region(page, "duel"), /^now$/);

  await cluster.kill("node-1");
  await sees(status(page), "No figures from node-1");
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  assert.ok(!(await isInView(page.locator("#outage"))));
  assert.ok(await isInView(status(page)));
  await sees(status(page), /As of \d\d:\d\d:\d\d/);
  await assertNothingSaysNow(page);
  await sees(region(page, "Ticket t-ana"), "Matched");

  await press(page, "Pause");
  await press(page, "Resume");
  assert.match(await status(page).innerText(), /No figures/);
});

story(
  "a paused page is not live until an answer has come",
  { screen: short },
  async ({ cluster, page }) => {
    await play(cluster, "duel", ["ana", "ben"]);
    await sees(region(page, "Recent matches"), "ana");
    await press(page, "Pause");
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    await sees(status(page), "Page paused");
    assert.ok(await isInView(status(page)));
    await assertNothingSaysNow(page);

    const release = await holdOverviews(page);
    await Promise.all([page.waitForRequest("**/v1/overview?*"), press(page, "Resume")]);
    assert.match(await status(page).innerText(), /Waiting for node-1/);
    await assertNothingSaysNow(page);
    release();
    await sees(status(page), "Live, from node-1");
  },
);

story(
  "an outage shows as long as it was, with a gap in the plots",
  {},
  async ({ cluster, page }) => {
    await play(cluster, "duel", ["ana", "ben"]);
    await cluster.enqueue("duel", { id: "cal", rating: 1500 });
    await sees(total(page, "Tickets waiting"), "1");
    await plotsHave(page, 1);
    const before = Date.now();
    await cluster.freeze("node-1");
    const frozen = Date.now();
    // A hung node is missed before its request has timed out.
    await sees(status(page), "Waiting for node-1");
    await sees(status(page), /, ([89]|\d\d) s ago/);
    const least = (Date.now() - frozen) / 1000;
    cluster.nodes.get("node-1").signal("SIGCONT");
    await sees(warnings(page), "The cluster stood still");
    const most = (Date.now() - before) / 1000;

    // The node remembers, so whoever comes later is told too.
    await page.reload();
    const secondsIn = async (place, pattern) =>
      Number((await place.getByText(pattern).first().innerText()).match(pattern)[1]);
    const stoodStill = await secondsIn(warnings(page), /stood still for (\d+) s/);
    assert.ok(least - 2 <= stoodStill && stoodStill <= most + 1, `${stoodStill} s, not ${least} s`);
    assert.ok((await secondsIn(region(page, "Recent matches"), /(\d+) s ago/)) >= least - 1);

    const depth = page.getByRole("slider", { name: /^Depth/ });
    assert.equal((await depth.locator(".line").getAttribute("d")).match(/M/g).length, 2);
    await depth.locator(".gap").hover();
    assert.match(await depth.getAttribute("aria-valuetext"), /^no figures for \d+ s: tickets –$/);

    await search(page, "t-cal");
    const created = region(page, "Ticket t-cal")
      .getByRole("listitem")
      .filter({ hasText: "Created" });
    assert.ok((await secondsIn(created, /(\d+) s ago/)) >= least - 1);
  },
);

story("a calendar that is put back does not fold the plots", {}, async ({ page }) => {
  const depth = page.getByRole("slider", { name: /^Depth/ });
  await plotsHave(page, 1);
  const restore = await editOverviews(page, ({ present, history }) => {
    for (const moment of [present, ...history]) moment.date -= 3600;
  });
  await plotsHave(page, 2);
  const path = await depth.locator(".line").getAttribute("d");
  const across = path.match(/[\d.]+(?=,)/g).map(Number);
  assert.ok(across.length >= 3);
  assert.deepEqual(
    across,
    [...across].sort((a, b) => a - b),
  );
  assert.equal(across.at(-1), 1000);
  assert.equal(await depth.locator(".gap").count(), 0);
  await restore();
});

story("a list that is held under the pointer says so", {}, async ({ cluster, page }) => {
  const matches = region(page, "Recent matches");
  await play(cluster, "duel", ["ana", "ben"]);
  await matches.getByRole("button", { name: "ana" }).hover();
  await sees(matches, "Held while you point");

  await play(cluster, "duel", ["cal", "dee"]);
  await sees(region(page, "Its latest matches"), "cal");
  assert.equal(await matches.getByRole("listitem").count(), 1);
  await sees(matches, /\d s ago/);

  await page.mouse.move(0, 0);
  await sees(matches, "cal");
  assert.equal(await page.getByText("Held while you point").count(), 0);

  await cluster.enqueue("live", { id: "eve" });
  await region(page, "Halls filling").getByRole("button").hover();
  await sees(region(page, "Halls filling"), "Held while you point");
});
