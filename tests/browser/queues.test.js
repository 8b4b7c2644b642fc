// The table of queues, the chosen queue and the halls.

import assert from "node:assert/strict";

import {
  editOverviews,
  isInView,
  play,
  plotsHave,
  press,
  queueRows,
  region,
  sees,
  status,
  story,
  total,
} from "./stories.js";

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

    const restore = await editOverviews(page, (overview) => {
      overview.queues = overview.quality.queues = overview.present.queues = [];
    });
    await sees(page, "there is no queue");
    await restore();
  },
);

const sixtyQueues =
  manyModes.slice(0, 3).join('strategy = "oldest_first"\n') + 'strategy = "oldest_first"\n';
const rowOf = (page, name) =>
  queueRows(page).filter({ has: page.getByRole("button", { name, exact: true }) });

story(
  "of 60 queues, the busiest and the chosen one are in view",
  { rules: sixtyQueues },
  async ({ cluster, page }) => {
    await sees(page, "10 of 60 queues");
    for (const game of [1, 2, 3]) {
      await play(cluster, "mode-2", [`a${game}`, `b${game}`], { region: "region-9" });
    }
    for (const rating of [1000, 2000, 3000]) {
      await cluster.enqueue("mode-2", { id: `p${rating}`, rating }, { region: "region-8" });
    }
    await sees(rowOf(page, "mode-2 · region-8"), /^3$/);
    assert.deepEqual((await queueRows(page).getByRole("button").allTextContents()).slice(0, 2), [
      "mode-2 · region-9",
      "mode-2 · region-8",
    ]);

    await press(page, "Show 50 more");
    await press(region(page, "Queues"), "mode-1 · region-7");
    for (const plot of await region(page, "mode-1 · region-7").getByRole("slider").all()) {
      assert.ok(await isInView(plot));
    }

    // Twenty warnings come first, and leave room for those three.
    await page.reload();
    await page.getByLabel("Filter the queues").fill("mode-1 region-7");
    await press(region(page, "Queues"), "mode-1 · region-7");
    await page.getByLabel("Filter the queues").fill("");
    await page.mouse.move(0, 0);
    await cluster.call("PUT", "/v1/queues/mode-0", { state: "paused" });
    await sees(queueRows(page).first(), "paused");
    assert.deepEqual((await queueRows(page).getByRole("button").allTextContents()).slice(7), [
      "mode-2 · region-9",
      "mode-2 · region-8",
      "mode-1 · region-7",
    ]);
  },
);

story(
  "the table's order holds under the pointer, and its figures go on",
  {},
  async ({ cluster, page }) => {
    await rowOf(page, "live").getByRole("button").hover();
    await sees(region(page, "Queues"), "Order held");
    await cluster.enqueue("live", { id: "ana" });
    await sees(rowOf(page, "live"), /^1$/);
    assert.match(await queueRows(page).last().innerText(), /^live/);
    await page.mouse.move(0, 0);
    await sees(queueRows(page).first(), "live");
  },
);

story(
  "a chosen queue shows its own matches, however many others have",
  { rules: sixtyQueues },
  async ({ cluster, page }) => {
    await play(cluster, "mode-0", ["ana", "ben"], { region: "region-0" });
    await Promise.all(
      JSON.parse(regions).map((name) =>
        play(cluster, "mode-1", [`a-${name}`, `b-${name}`], { region: name }),
      ),
    );
    await page.reload();
    await page.getByLabel("Filter the queues").fill("mode-0 region-0");
    await press(region(page, "Queues"), "mode-0 · region-0");
    const own = region(page, "mode-0 · region-0").getByRole("region", {
      name: "Its latest matches",
    });
    await sees(own, "ana");
    assert.deepEqual((await own.getByRole("button").allTextContents()).sort(), ["ana", "ben"]);
    assert.equal(
      await region(page, "Recent matches").getByRole("button", { name: "ana" }).count(),
      0,
    );

    await press(page, "Pause");
    await page.getByLabel("Filter the queues").fill("mode-1 region-5");
    await press(region(page, "Queues"), "mode-1 · region-5");
    await sees(region(page, "Its latest matches"), "a-region-5");
    await sees(status(page), "Page paused");
  },
);

story(
  "a ticket in several regions counts once in the total",
  { rules: `[modes.duel]\nregions = ["eu", "us", "asia"]` },
  async ({ cluster, page }) => {
    await cluster.enqueue("duel", {
      id: "ana",
      rating: 1500,
      latency: { eu: 20, us: 30, asia: 40 },
    });
    for (const name of ["eu", "us", "asia"]) await sees(rowOf(page, `duel · ${name}`), /^1$/);
    assert.equal(await total(page, "Tickets waiting").innerText(), "1");
    await cluster.call("DELETE", "/v1/tickets/t-ana");
    await sees(total(page, "Tickets waiting"), "0");
  },
);

story(
  "a hall of 20 is drawn seat by seat",
  { rules: `[modes.raid]\nkind = "hall"\nsize = 20` },
  async ({ cluster, page }) => {
    for (let seat = 0; seat < 13; seat++) await cluster.enqueue("raid", { id: `p${seat}` });
    const halls = region(page, "Halls filling");
    await sees(halls, "13 of 20");
    assert.equal(await halls.getByRole("button").count(), 13);
    assert.equal(await halls.locator(".seat.free").count(), 7);
  },
);

story("plots can be read by keyboard", {}, async ({ cluster, page }) => {
  await plotsHave(page, 1);
  await cluster.enqueue("duel", { id: "ana", rating: 1500 });
  await sees(total(page, "Tickets waiting"), "1");
  const depth = page.getByRole("slider", { name: /^Depth/ });
  const readAfter = async (key) => {
    await page.keyboard.press(key);
    return page.locator(":focus").getAttribute("aria-valuetext");
  };
  await page.getByRole("button", { name: "Close queue" }).focus();
  assert.equal(await readAfter("Tab"), "now: tickets 1");
  assert.match(await readAfter("Home"), /: tickets 0$/);
  await sees(region(page, "duel").locator("figcaption"), "tickets 0");
  await plotsHave(page, 2);
  await page.keyboard.press("ArrowRight");
  assert.equal(await depth.getAttribute("aria-valuenow"), "1");
  assert.match(await readAfter("ArrowLeft"), /^\d+ s ago: tickets 0$/);
  assert.equal(await readAfter("End"), "now: tickets 1");
  assert.match(await readAfter("Tab"), /^now: longest [\d.]+ s, median [\d.]+ s$/);
  assert.equal(await readAfter("Tab"), "now: p10 1500, p50 1500, p90 1500");
});
