// The table of queues.

import { html, named, show } from "./dom.js";
import { count, many, percent, queueName, span } from "./format.js";
import { warningsOf } from "./notices.js";
import { sparkline } from "./plots.js";

/** @import { Timeline } from "./timeline.js" */
/** @typedef {{ queue: Queue, recent: Tally | undefined, longest: number | undefined, uneven: boolean }} Row */

export const pageSize = 10;

/** @type {Record<string, (row: Row) => number>} */
const orders = {
  trouble: ({ queue, uneven }) =>
    2 * Number(queue.short_of_servers || queue.state === "paused") + Number(uneven),
  waiting: ({ queue }) => queue.waiting,
  longest: ({ longest }) => longest ?? 0,
};

/** @param {Overview} overview */
export const busiestQueue = ({ queues }) => [...queues].sort((a, b) => b.waiting - a.waiting)[0];

/** @param {string} text */
const figure = (text) => html("td", { class: "figure" }, text);

/**
 * @param {Row} row
 * @param {Timeline} timeline
 * @param {boolean} isChosen
 */
function queueRow({ queue, recent, longest, uneven }, timeline, isChosen) {
  const depths = timeline.series(({ queues }) => queues.get(queue.id)?.waiting ?? 0);
  return html(
    "tr",
    { "data-key": queue.id, class: isChosen && "chosen" },
    html(
      "th",
      { scope: "row" },
      html(
        "button",
        { "data-queue": queue.id, "aria-pressed": String(isChosen) },
        queueName(queue),
      ),
      queue.state !== "open" && html("span", { class: "tag violet" }, queue.state),
      queue.short_of_servers && html("span", { class: "tag red" }, "no servers"),
      uneven && html("span", { class: "tag amber" }, "uneven"),
    ),
    html("td", { class: "muted" }, named(queue.node)),
    html(
      "td",
      { class: "figure depth" },
      sparkline(timeline, depths),
      html("b", {}, count(queue.waiting)),
    ),
    figure(span(longest)),
    figure(count(recent?.counts.matches)),
    figure(span(recent?.wait?.p50)),
    figure(span(recent?.wait?.p90)),
    figure(count(recent?.rating_gap?.p50)),
    figure(percent(recent?.cancel_rate)),
  );
}

/**
 * @param {Overview} overview
 * @param {Timeline} timeline
 * @param {{ filter: string, order: string, chosen: number | undefined, rowsShown: number }} view
 */
export function showQueues(overview, timeline, { filter, order, chosen, rowsShown }) {
  const words = filter.toLowerCase().split(/[\s·]+/);
  const weight = orders[order] ?? (() => 0);
  const rows = overview.queues
    .map((queue, index) => ({
      queue,
      recent: overview.quality.queues[index]?.recent,
      longest: timeline.present.queues.get(queue.id)?.longest,
      uneven: warningsOf(overview, queue).length > 0,
    }))
    .filter(({ queue }) => {
      const text = `${queue.mode} ${queue.region} ${queue.node}`.toLowerCase();
      return words.every((word) => text.includes(word));
    })
    .sort((a, b) => weight(b) - weight(a));

  const total = overview.queues.length;
  const shown = rows.slice(0, rowsShown);
  const share = shown.length < total ? `${count(shown.length)} of ${many(total, "queue")}. ` : "";
  show(
    "queue-count",
    total > 0 &&
      `${share}Matches and their figures: last ${span(Math.round(overview.quality.recent_span))}`,
  );
  if (rows.length === 0) {
    const absence =
      total === 0 ? "The rules have no mode, so there is no queue." : "No queue fits the filter.";
    return show("queues", html("p", { class: "empty" }, absence));
  }

  const headings = [
    "Queue",
    "Owner",
    "Waiting",
    "Longest",
    "Matches",
    "Wait p50",
    "Wait p90",
    "Gap p50",
    "Cancelled",
  ];
  const next = Math.min(rows.length - shown.length, 5 * pageSize);
  show(
    "queues",
    html(
      "table",
      { "aria-labelledby": "queues-title" },
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          ...headings.map((name, at) =>
            html("th", { scope: "col", class: at > 1 && "figure" }, name),
          ),
        ),
      ),
      html("tbody", {}, ...shown.map((row) => queueRow(row, timeline, row.queue.id === chosen))),
    ),
    next > 0 && html("button", { class: "link more", "data-more": next }, `Show ${next} more`),
  );
}
