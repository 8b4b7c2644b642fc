// The table of queues.

import { html, named, show } from "./dom.js";
import { count, many, percent, queueName, span } from "./format.js";
import { HeldList } from "./held.js";
import { warningsOf } from "./notices.js";
import { sparkline } from "./plots.js";

/** @import { Timeline } from "./timeline.js" */
/** @typedef {{ queue: Queue, recent: Tally | undefined, longest: number | undefined, uneven: boolean }} Row */

export const pageSize = 10;

/** @type {HeldList<number[]>} */
const heldOrder = new HeldList("queue-rows");
let lastView = "";

/**
 * The tickets that wait in a queue or have lately ended there. Its depth alone would reorder the
 * table each second, and would hide a queue that matches its tickets at once.
 * @param {Pick<Row, "queue" | "recent">} row
 */
function trafficOf({ queue, recent }) {
  const { matched = 0, cancelled = 0, expired = 0 } = recent?.counts ?? {};
  return queue.waiting + matched + cancelled + expired;
}

/** @param {Pick<Row, "queue">} row */
const depthOf = ({ queue }) => queue.waiting;

/** @type {Record<string, (row: Row) => number>} */
const orders = {
  trouble: ({ queue, uneven }) =>
    2 * Number(queue.shortage !== undefined || queue.state === "paused") + Number(uneven),
  busiest: trafficOf,
  waiting: depthOf,
  longest: ({ longest }) => longest ?? 0,
};

/**
 * The first of those with the most, unless none has any.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} weight
 */
const heaviest = (items, weight) =>
  items.filter((item) => weight(item) > 0).sort((a, b) => weight(b) - weight(a))[0];

/**
 * Until the reader chooses: the deepest queue, which then stays open for as long as it is in use.
 * @param {Overview} overview
 * @param {Queue | undefined} open
 */
export function queueToOpen({ queues, quality }, open) {
  const rows = queues.map((queue, index) => ({ queue, recent: quality.queues[index]?.recent }));
  if (rows.some((row) => row.queue === open && trafficOf(row) > 0)) return open;
  return (heaviest(rows, depthOf) ?? heaviest(rows, trafficOf))?.queue ?? open ?? queues[0];
}

/**
 * The first rows, among which the chosen, the busiest and the deepest always have a place.
 * @param {Row[]} rows
 * @param {number} most
 * @param {number | undefined} chosen
 */
function pageOf(rows, most, chosen) {
  const chosenRow = rows.find(({ queue }) => queue.id === chosen);
  const page = new Set([chosenRow, heaviest(rows, trafficOf), heaviest(rows, depthOf)]);
  page.delete(undefined);
  for (const row of rows) if (page.size < most) page.add(row);
  return rows.filter((row) => page.has(row));
}

/** A narrow screen has room only for the columns without the class "extra". */
const columns = {
  Queue: "",
  Owner: "extra",
  Waiting: "figure",
  Longest: "figure",
  Matches: "figure extra",
  "Wait p50": "figure",
  "Wait p90": "figure extra",
  "Gap p50": "figure extra",
  Cancelled: "figure extra",
};

/**
 * @param {keyof columns} column
 * @param {import("./dom.js").Child[]} content
 */
const cell = (column, ...content) => html("td", { class: columns[column] }, ...content);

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
      queue.shortage && html("span", { class: "tag red" }, "no servers"),
      uneven && html("span", { class: "tag amber" }, "uneven"),
    ),
    cell("Owner", html("span", { class: "owner", title: queue.node }, named(queue.node))),
    cell("Waiting", sparkline(timeline, depths), html("b", {}, count(queue.waiting))),
    cell("Longest", span(longest)),
    cell("Matches", count(recent?.counts.matches)),
    cell("Wait p50", span(recent?.wait?.p50)),
    cell("Wait p90", span(recent?.wait?.p90)),
    cell("Gap p50", count(recent?.rating_gap?.p50)),
    cell("Cancelled", percent(recent?.cancel_rate)),
  );
}

/**
 * @param {Overview} overview
 * @param {Timeline} timeline
 * @param {{ filter: string, order: string, chosen: number | undefined, rowsShown: number }} view
 */
export function showQueues(overview, timeline, { filter, order, chosen, rowsShown }) {
  const view = JSON.stringify([filter, order, rowsShown]);
  if (view !== lastView) heldOrder.release();
  lastView = view;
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
    .sort((a, b) => weight(b) - weight(a) || trafficOf(b) - trafficOf(a));

  const total = overview.queues.length;
  const shown = heldOrder
    .choose(pageOf(rows, rowsShown, chosen).map(({ queue }) => queue.id))
    .flatMap((id) => rows.find(({ queue }) => queue.id === id) ?? []);
  show("queues-held", heldOrder.sign("Order held while you point"));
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
          ...Object.entries(columns).map(([name, kind]) =>
            html("th", { scope: "col", class: kind }, name),
          ),
        ),
      ),
      html(
        "tbody",
        { id: "queue-rows" },
        ...shown.map((row) => queueRow(row, timeline, row.queue.id === chosen)),
      ),
    ),
    next > 0 && html("button", { class: "link more", "data-more": next }, `Show ${next} more`),
  );
}
