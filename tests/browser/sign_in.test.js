// Signing in to the dashboard of a cluster that has a secret, and out again.

import assert from "node:assert/strict";

import { mintToken, testSecret } from "../processes/cluster.js";
import { nodeRow, press, queueRows, region, sees, status, story } from "./stories.js";

async function signIn(page, token) {
  await page.getByLabel("Operator's token").fill(token);
  await page.keyboard.press("Enter");
}

/** Whether the search's field, Find and Pause can be used. */
const controls = (page) =>
  Promise.all(["#sought", "#find", "#pause"].map((id) => page.locator(id).isEnabled()));

story("a secret calls for an operator's token", { secret: testSecret }, async ({ page }) => {
  await signIn(page, mintToken({ role: "backend" }));
  await sees(page.getByRole("alert"), "That token was refused");
  assert.equal(await queueRows(page).count(), 0);

  await signIn(page, ` ${mintToken({ role: "operator" })} `);
  await nodeRow(page, "node-1").waitFor();
  await page.reload();
  await nodeRow(page, "node-1").waitFor();
});

story(
  "Pause and Find wait for a sign-in, and signing out leaves nothing",
  { secret: testSecret },
  async ({ page }) => {
    await page.getByLabel("Operator's token").waitFor();
    assert.deepEqual(await controls(page), [false, false, false]);
    assert.ok(await page.getByRole("button", { name: "Sign out" }).isHidden());

    await signIn(page, `Bearer ${mintToken({ role: "operator" })}`);
    await sees(status(page), "Live");
    assert.deepEqual(await controls(page), [true, true, true]);

    await press(page, "Sign out");
    await page.getByLabel("Operator's token").waitFor();
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);
    assert.doesNotMatch(await page.content(), /node-1/);

    await signIn(page, `Authorization: bearer ${mintToken({ role: "operator" })}`);
    await sees(status(page), "Live");
  },
);

story(
  "a paste that is no token does not lock the tab",
  { secret: testSecret },
  async ({ page }) => {
    await signIn(page, "x".repeat(20_000));
    await sees(page.getByRole("alert"), "20,000 characters, which is too long");
    await signIn(page, "two words");
    await sees(page.getByRole("alert"), "That is not a token");

    // As a proxy does whose limit is lower than the node's.
    await page.route(
      "**/v1/overview?*",
      (route) => route.fulfill({ status: 431, body: "<html>" }),
      { times: 1 },
    );
    await signIn(page, "x".repeat(8000));
    await sees(page.getByRole("alert"), "That token was refused: The answer was HTTP 431");

    await signIn(page, mintToken({ role: "operator" }));
    await sees(status(page), "Live");
  },
);

story("a token that stops working is asked for again", { secret: testSecret }, async ({ page }) => {
  await signIn(page, mintToken({ role: "operator" }));
  await sees(status(page), "Live");
  const expired = mintToken({ role: "operator", exp: 1 });
  await page.evaluate((token) => sessionStorage.setItem("greenroom-token", token), expired);
  await sees(page.getByRole("alert"), "That token was refused");
  assert.deepEqual(await controls(page), [false, false, false]);
  assert.ok(await region(page, "Queues").isHidden());
  assert.equal(await status(page).innerText(), "");
});
