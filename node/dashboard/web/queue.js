// The chosen queue: its recent past, the quality of its matches, and the latest of them.

import { actButton } from "./acts.js";
import { byId, html, show } from "./dom.js";
import { count, many, percent, queueName, rating, span } from "./format.js";
import { HeldList } from "./held.js";
import { matchRow } from "./matches.js";
import { warningsOf } from "./notices.js";
import { bar, plot } from "./plots.js";

/** @import { Pulse, Timeline } from "./timeline.js" */

/** @type {HeldList<Overview["chosen"]>} */
const heldMatches = new HeldList("own-matches");

const actsByState = { open: ["pause", "close"], paused: ["open", "close"], closed: ["open"] };

/**
 * @param {Timeline} timeline
 * @param {Queue} queue
 */
function plotsOf(timeline, { id }) {
  /**
   * @param {string} name
   * @param {string} tone
   * @param {(pulse: Pulse | undefined) => number | undefined} read
   */
  const line = (name, tone, read) => ({
    name,
    tone,
    points: timeline.series(({ queues }) => read(queues.get(id))),
  });
  const depth = [line("tickets", "green", (pulse) => pulse?.waiting ?? 0)];
  const waits = [
    line("longest", "amber", (pulse) => pulse?.longest ?? 0),
    line("median", "blue", (pulse) => pulse?.median ?? 0),
  ];
  const ratings = ["p10", "p50", "p90"].map((name, at) =>
    line(name, at === 1 ? "violet" : "violet faint", (pulse) => pulse?.ratings[at]),
  );
  return html(
    "div",
    { class: "plots" },
    plot({ title: "Depth", timeline, lines: depth, format: count }),
    plot({ title: "Waits", timeline, lines: waits, format: span }),
    plot({ title: "Ratings", timeline, lines: ratings, format: rating, band: true }),
  );
}

/** @param {[name: string, value: string][]} facts */
export const factList = (facts) =>
  html(
    "dl",
    { class: "facts" },
    ...facts.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))),
  );

/** @param {Tally} recent */
const qualityFacts = (recent) =>
  factList([
    ["Mean wait", span(recent.wait?.mean)],
    ["Wait p99", span(recent.wait?.p99)],
    ["Gap p90", count(recent.rating_gap?.p90)],
    [
      "Ping p50, p90",
      recent.ping ? `${count(recent.ping.p50)}, ${count(recent.ping.p90)} ms` : count(null),
    ],
    ["Expired", percent(recent.expiry_rate)],
    ["Failed accepts", percent(recent.failed_accept_rate)],
    ["Failed allocations", percent(recent.failed_allocation_rate)],
    ["Rematches", percent(recent.rematch_rate)],
  ]);

/**
 * @param {Band} band
 * @param {QualityWarning[]} warnings
 */
function bandOf({ band, games, sides }, warnings) {
  const leader = [...sides].sort((a, b) => b.win_rate - a.win_rate)[0];
  if (!leader || games === 0) return null;
  const isUneven = warnings.some((warning) => warning.band === band);
  return html(
    "li",
    {
      "data-key": band,
      title: sides.map(({ side, win_rate }) => `${side}: ${percent(win_rate)}`).join(", "),
    },
    html("span", { class: "muted" }, `${band === "all" ? "All" : band}, ${many(games, "game")}`),
    bar(leader.win_rate, isUneven ? "amber" : "grey"),
    html(
      "span",
      {},
      `side ${leader.side} `,
      html("b", {}, percent(leader.win_rate)),
      isUneven && html("span", { class: "tag amber" }, "uneven"),
    ),
  );
}

/**
 * @param {Overview} overview
 * @param {Queue} queue
 */
function ownMatchesOf(overview, queue) {
  if (heldMatches.choose(overview.chosen)?.id !== queue.id) heldMatches.release();
  const chosen = heldMatches.choose(overview.chosen);
  const matches = chosen?.id === queue.id ? chosen.matches : undefined;
  const absence = matches ? "None began within the retention time." : "Not fetched yet.";
  return html(
    "section",
    { class: "own-matches", "aria-labelledby": "own-matches-title" },
    html(
      "div",
      { class: "head" },
      html("h3", { id: "own-matches-title" }, "Its latest matches"),
      heldMatches.sign(),
    ),
    html(
      "ol",
      { id: "own-matches" },
      ...(matches ?? []).map((match) => matchRow(match, false)),
      !matches?.length && html("li", { class: "empty" }, absence),
    ),
  );
}

/**
 * @param {Overview} overview
 * @param {Timeline} timeline
 * @param {Queue | undefined} queue
 */
export function showQueue(overview, timeline, queue) {
  const quality = queue && overview.quality.queues[overview.queues.indexOf(queue)];
  byId("queue").hidden = !quality;
  if (!quality) return;
  const warnings = warningsOf(overview, queue);
  show(
    "queue",
    html(
      "div",
      { class: "head" },
      html("h2", { id: "queue-title" }, queueName(queue)),
      html(
        "span",
        { class: "aside" },
        "Those who wait, over time, and the quality of their matches",
      ),
      html(
        "span",
        { class: "acts" },
        ...actsByState[queue.state].map((name) => actButton(name, queue.mode, queue.region)),
      ),
    ),
    plotsOf(timeline, queue),
    qualityFacts(quality.recent),
    quality.win_rates.length > 0 &&
      html(
        "ul",
        { class: "bands", "aria-label": "The side that wins most, by rating band" },
        ...quality.win_rates.map((band) => bandOf(band, warnings)),
      ),
    ownMatchesOf(overview, queue),
  );
}
