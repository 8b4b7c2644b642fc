// The dashboard in headless Chromium, served by real nodes.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { after, test } from "node:test";

import { launchChromium } from "../processes/chromium.js";
import { Cluster } from "../processes/cluster.js";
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

const desktop = { viewport: { width: 1440, height: 900 } };
export const phone = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

const browser = await launchChromium();
after(() => browser.close());

/** A test that also fails if the page throws, breaks its policy, or asks another origin. */
export function story(
  name,
  { nodes = ["node-1"], rules = config, secret, screen = desktop },
  tell,
) {
  test(name, async () => {
    const cluster = new Cluster(rules, secret);
    const page = await browser.newPage(screen);
    const faults = [];
    try {
      for (const node of nodes) await cluster.start(node);
      const home = `${cluster.urls.get(nodes[0])}/`;
      page.setDefaultTimeout(patienceMs);
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("request", (request) => request.url().startsWith(home) || faults.push(request.url()));
      page.on("console", (message) => {
        if (!message.text().startsWith("Failed to load resource")) faults.push(message.text());
      });
      await page.goto(home);
      await tell({ cluster, page, faults });
      assert.deepEqual(faults, []);
    } catch (error) {
      console.log(`The page said:\n${await page.locator("body").innerText()}`, faults);
      for (const [node, { log }] of cluster.nodes) console.log(`${node} logged:`, log.slice(-20));
      throw error;
    } finally {
      await page.close();
      await cluster.stop();
    }
  });
}

export const region = (page, name) => page.getByRole("region", { name });
export const sees = (place, text) => place.getByText(text).first().waitFor();
export const nodeRow = (page, name) =>
  region(page, "Nodes").getByRole("listitem").filter({ hasText: name });
export const queueRows = (page) => region(page, "Queues").locator("tbody tr");

export async function search(page, id) {
  await page.getByRole("searchbox", { name: "Ticket or player id" }).fill(id);
  await page.keyboard.press("Enter");
}

export const status = (page) => page.getByRole("status");
export const warnings = (page) => page.getByRole("list", { name: "Warnings" });
export const press = (place, name) => place.getByRole("button", { name, exact: true }).click();
export const total = (page, title) => page.locator(".total", { hasText: title }).locator("b");

/** Whether all of it is on the screen, and nothing lies over its middle. */
export const isInView = (place) =>
  place.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    const uppermost = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    const isOnScreen = left >= 0 && top >= 0 && right <= clientWidth && bottom <= clientHeight;
    return isOnScreen && (element.closest("tr") ?? element).contains(uppermost);
  });

/** Waits until the plots have this many moments before the present. */
export const plotsHave = (page, moments) =>
  eventually(`the plots have ${moments} moments`, async () => {
    const last = await page.getByRole("slider").first().getAttribute("aria-valuemax");
    return Number(last) >= moments;
  });

/** Two players who are matched with each other. */
export async function play(cluster, mode, ids, more) {
  for (const id of ids) await cluster.enqueue(mode, { id, rating: 1500 }, more);
  await cluster.call("GET", `/v1/tickets/t-${encodeURIComponent(ids[0])}?after_version=1`);
}

/** Lets `change` edit each overview on its way to the page, until the result is called. */
export async function editOverviews(page, change) {
  await page.route("**/v1/overview?*", async (route) => {
    const overview = await (await route.fetch()).json();
    change(overview);
    await route.fulfill({ json: overview });
  });
  return () => page.unrouteAll({ behavior: "wait" });
}
