// Each warning says what is wrong, since when, and why.

import assert from "node:assert/strict";

import { editOverviews, press, region, sees, status, story, warnings } from "./stories.js";

const warning = (page, title) => warnings(page).getByRole("listitem").filter({ hasText: title });
const sinceATime = /since \d\d:\d\d:\d\d \((now|\d+ s ago)\)/;

story("a queue without servers and an uneven one are named", {}, async ({ cluster, page }) => {
  for (const id of ["ana", "ben"]) await cluster.enqueue("hosted", { id, rating: 1500 });
  const shortage = warning(page, "Short of servers");
  await sees(shortage, "hosted gets no servers. The allocator has no free server.");
  assert.match(await shortage.innerText(), sinceATime);

  const games = Array.from({ length: 100 }, (_, game) => game);
  const players = games.flatMap((game) => [`a${game}`, `b${game}`]);
  await Promise.all(players.map((id) => cluster.enqueue("duel", { id, rating: 1500 })));
  await Promise.all(
    players.map(async (id) => {
      const { match } = await cluster.call("GET", `/v1/tickets/t-${id}?after_version=1`);
      await cluster.call("POST", `/v1/matches/${match.id}/result`, { ranks: [2, 1] });
    }),
  );
  await sees(warnings(page), "Side 2 wins too often in duel");
  assert.match(await warning(page, "Uneven sides").innerText(), sinceATime);
  await sees(warnings(page), "100% of 100 games");
  await warnings(page).getByRole("button", { name: "duel" }).click();
  await sees(
    region(page, "duel").getByRole("listitem").filter({ hasText: "100 games" }),
    "side 2 100%",
  );
});

const sixRegions = `[modes.duel]\nregions = ["a", "b", "c", "d", "e", "f"]`;

story(
  "a pause is dated, though a node that came later can only bound it",
  { rules: sixRegions },
  async ({ cluster, page }) => {
    await sees(status(page), "Live");
    await cluster.call("PUT", "/v1/queues/duel", { state: "paused", message: "Patch day" });
    const paused = warning(page, "Queue paused");
    await sees(paused.first(), /\([1-9]\d* s ago\)/);
    assert.match(await paused.first().innerText(), sinceATime);
    await sees(paused.first(), "Patch day");
    assert.equal(await paused.count(), 4);
    await press(page, "Show all 6 warnings");
    assert.equal(await paused.count(), 6);

    await cluster.kill("node-1");
    await cluster.start("node-1");
    await sees(paused.first(), /since before \d\d:\d\d:\d\d/);
  },
);

story("history's trouble is dated and explained", {}, async ({ page }) => {
  let edit = (overview) => {
    overview.history_report.trouble = "The disk is full.";
    overview.history_down = { since: overview.present.date - 40 };
  };
  const restore = await editOverviews(page, (overview) => edit(overview));
  await sees(warning(page, "History is down"), "The disk is full.");
  await sees(warning(page, "History is down"), "(40 s ago)");

  edit = (overview) => {
    overview.history_report.behind = 45;
    overview.history_behind = { since: overview.present.date - 50 };
  };
  await sees(warning(page, "History is behind"), "(50 s ago)");
  await sees(warning(page, "History is behind"), "45 s");
  await restore();
});
