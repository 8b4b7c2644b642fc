// The dashboard with the longest names that there can be, on a phone and on a desktop.

import assert from "node:assert/strict";

import {
  isInView,
  phone,
  press,
  queueRows,
  region,
  search,
  sees,
  status,
  story,
  warnings,
} from "./stories.js";

const longest = (start) => start.padEnd(64, "W");
const [mode, place, hall, node] = ["mode", "region", "hall", "node"].map(longest);
const rules = `
[modes.${mode}]
strategy = "oldest_first"
regions = ["${place}"]

[modes.${hall}]
kind = "hall"
size = 20
`;

/** The elements that reach beyond the screen's sides, or that scroll sideways themselves. */
const overflowing = (page) =>
  page.evaluate((width) => {
    const isCut = (element) => getComputedStyle(element).textOverflow === "ellipsis";
    return [...document.querySelectorAll("body :not(svg *, input, option)")]
      .filter((element) => !isCut(element.parentElement))
      .filter(
        (element) =>
          element.getBoundingClientRect().right > width ||
          (getComputedStyle(element).overflowX === "auto" &&
            element.scrollWidth > element.clientWidth),
      )
      .map((element) => element.outerText?.slice(0, 40));
  }, page.viewportSize().width);

for (const [name, screen] of Object.entries({ phone, desktop: undefined })) {
  story(
    `on a ${name}, names of 64 bytes leave the numbers in view`,
    { nodes: [node], rules, screen },
    async ({ cluster, page }) => {
      const [ana, ben, cal, dee] = ["ana", "ben", "cal", "dee"].map(longest);
      const enqueue = (into, id, more) =>
        cluster.call("POST", "/v1/tickets", { id, mode: into, players: [{ id, ...more }] });
      const attributes = { [longest("key")]: longest("value") };
      for (const id of [ana, ben]) await enqueue(mode, id, { rating: 1500 });
      await enqueue(mode, cal, { rating: 2500, latency: { [place]: 20 }, attributes });
      await enqueue(hall, dee);
      await cluster.call("POST", "/v1/parties", { id: "p", player: { id: longest("eve") } });
      await cluster.call("PUT", `/v1/queues/${hall}`, { state: "paused", message: longest("why") });
      await sees(warnings(page), "Queue paused");
      await sees(region(page, "Recent matches"), ana);

      const row = queueRows(page).filter({ hasText: mode });
      await row.scrollIntoViewIfNeeded();
      const headings = await region(page, "Queues").getByRole("columnheader").allTextContents();
      for (const heading of ["Waiting", "Longest", "Wait p50"]) {
        assert.ok(
          await isInView(row.getByRole("cell").nth(headings.indexOf(heading) - 1)),
          heading,
        );
      }
      assert.deepEqual(await overflowing(page), []);

      for (const id of [ana, cal]) {
        await search(page, id);
        await sees(region(page, `Ticket ${id}`), "Created");
        assert.ok(await isInView(page.getByRole("heading", { name: `Ticket ${id}` })));
        assert.deepEqual(await overflowing(page), []);
      }
      await press(page, "Ban player");
      assert.deepEqual(await overflowing(page), []);
      await press(page, "Cancel");

      await cluster.kill(node);
      await sees(status(page), "No figures");
      await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
      assert.ok(await isInView(status(page)));
      assert.deepEqual(await overflowing(page), []);
    },
  );
}
