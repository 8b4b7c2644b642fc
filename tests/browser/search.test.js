// The dashboard's search for a ticket or a player.

import assert from "node:assert/strict";

import { eventually } from "../processes/programs.js";
import { play, press, queueRows, region, search, sees, story } from "./stories.js";

story("a ticket waits, is explained, and appears in a match", {}, async ({ cluster, page }) => {
  await sees(page, "No match has been made lately.");
  await cluster.enqueue("duel", { id: "ana", rating: 1500 });
  await cluster.enqueue("duel", { id: "far", rating: 2500 });
  await queueRows(page).filter({ hasText: "duel" }).getByText("2", { exact: true }).waitFor();
  await page.getByRole("slider", { name: /^Ratings since .* from 1500 to 2500/ }).waitFor();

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

story("the search shows a player's past", {}, async ({ cluster, page }) => {
  await play(cluster, "duel", ["ana", "ben"]);
  await search(page, "ana");
  const past = page.locator(".past");
  await sees(past, "(in play)");
  const { match } = await cluster.call("GET", "/v1/tickets/t-ana");
  const ranks = match.teams.map(({ players }) => (players[0].id === "ana" ? 1 : 2));
  await cluster.call("POST", `/v1/matches/${match.id}/result`, { ranks });
  await sees(past, /duel: matched after .* \(won, \+\d+\)/);

  await cluster.enqueue("duel", { id: "ana", rating: 1500 }, { id: "again" });
  await sees(past, "duel: began to wait");
  await cluster.call("PUT", "/v1/players/ana/ban", { reason: "<b>aimbot</b>" });
  await sees(past, "duel: cancelled after");
  await sees(past, "player banned by operator: <b>aimbot</b>");
});

const ranked = `
[modes.ranked]
team_size = 2
roles = { tank = 1, damage = 1 }
regions = ["eu", "us"]
same = ["build"]
`;

story("the search shows whose ticket it is", { rules: ranked }, async ({ cluster, page }) => {
  const players = [
    {
      id: "ana",
      rating: 1500,
      ratings: { "ranked:tank": 1620 },
      roles: ["tank", "damage"],
      latency: { us: 95, eu: 20 },
      attributes: { level: 90 },
    },
    { id: "ben", rating: 1400, roles: ["damage"], latency: { eu: 35, us: 60 } },
  ];
  const attributes = { build: "<b>1.2", maps: ["dust", "nuke"] };
  await cluster.call("POST", "/v1/tickets", { id: "duo", mode: "ranked", players, attributes });
  await search(page, "duo");
  const whose = region(page, "Whose ticket");
  await whose.waitFor();
  assert.deepEqual(await whose.getByRole("button").allTextContents(), ["ana", "ben"]);
  assert.deepEqual(await whose.getByRole("definition").allTextContents(), [
    ...["1500, 1620 in ranked:tank", "tank, damage", "20 ms to eu, 95 ms to us", "level = 90"],
    ...["1400", "damage", "35 ms to eu, 60 ms to us"],
    ...["ranked", 'build = "<b>1.2", maps = ["dust","nuke"]'],
  ]);
  await press(whose, "ben");
  await sees(region(page, "Ticket duo"), "Player ben");
});

const ticketOf = (cluster, id, player, more) =>
  cluster.call("POST", "/v1/tickets", {
    id,
    mode: "duel",
    players: [{ id: player, rating: 1500 }],
    ...more,
  });

story(
  "the search follows a player to their next ticket, and renews no lease",
  {},
  async ({ cluster, page }) => {
    await search(page, "ana");
    await sees(region(page, "Search for ana"), "Their next will appear here");
    await play(cluster, "duel", ["ana", "ben"]);
    await sees(region(page, "Ticket t-ana"), "Matched");

    // The lease outlasts several of the page's looks.
    await ticketOf(cluster, "again", "ana", { lease: 4 });
    const inquiry = region(page, "Ticket again");
    await sees(inquiry, /^expired$/);
    const { reason } = await cluster.call("GET", "/v1/tickets/again");
    await sees(inquiry, reason.message);
    await sees(page.locator(".past"), "duel: expired after");

    await page.reload();
    await search(page, "ana");
    await sees(inquiry, reason.message);
    assert.equal(await inquiry.getByText("matched", { exact: true }).count(), 0);
  },
);

story(
  "a ticket that only history has is newer than one that a match keeps",
  { rules: `retention = "1s"\n[modes.duel]\nstrategy = "oldest_first"\nratings = "elo"` },
  async ({ cluster, page }) => {
    await play(cluster, "duel", ["ana", "ben"]);
    await ticketOf(cluster, "again", "ana");
    const { reason } = await cluster.call("DELETE", "/v1/tickets/again");
    const url = `${cluster.urls.get("node-1")}/v1/tickets/again`;
    await eventually("it is forgotten", async () => (await fetch(url)).status === 404);
    await search(page, "ana");
    await sees(region(page, "Ticket again"), reason.message);
  },
);

story("an id that names a ticket and a player leads to both", {}, async ({ cluster, page }) => {
  await ticketOf(cluster, "7", "ana");
  await ticketOf(cluster, "8", "7");
  await search(page, "7");
  await press(region(page, "Ticket 7"), "A player has this id too.");
  await sees(region(page, "Ticket 8"), "Player 7");

  await ticketOf(cluster, "cal", "cal");
  await cluster.call("DELETE", "/v1/tickets/cal");
  await ticketOf(cluster, "cal-2", "cal");
  await search(page, "cal");
  await sees(region(page, "Ticket cal-2"), "Player cal");
});
