// Parties, an operator's acts, and users' text on the dashboard.

import assert from "node:assert/strict";

import { eventually } from "../processes/programs.js";
import { press, region, search, sees, story, warnings } from "./stories.js";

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
  const duelQueue = async () => (await cluster.call("GET", "/v1/queues")).queues[0];
  await press(region(page, "Queues"), "duel");
  await press(region(page, "duel"), "Pause queue");
  await press(dialog, "Cancel");
  assert.equal((await duelQueue()).state, "open");

  await press(region(page, "duel"), "Pause queue");
  await dialog.getByLabel("Message for players").fill("<b>Back soon");
  await press(dialog, "Pause queue");
  await sees(warnings(page), "<b>Back soon");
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
  const matches = region(page, "Recent matches");
  await matches.getByRole("button", exactly(first)).waitFor();
  await matches.getByRole("button", exactly(second)).click();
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
