// The whole cluster in four figures.

import { html, show } from "./dom.js";
import { brief, count, span } from "./format.js";
import { sparkline } from "./plots.js";

/** @import { Moment, Point, Timeline } from "./timeline.js" */

/** @param {Moment} moment */
const longestAt = ({ queues }) =>
  [...queues.values()].reduce((most, { longest }) => Math.max(most, longest), 0);

/** @param {Timeline} timeline */
export function showTotals(timeline) {
  /** @type {[string, Point[], typeof count, string][]} */
  const totals = [
    ["Tickets waiting", timeline.series(({ waiting }) => waiting), count, "green"],
    ["Longest wait", timeline.series(longestAt), span, "amber"],
    ["New tickets a second", timeline.rate(({ tickets }) => tickets), brief, "blue"],
    ["Matches a minute", timeline.rate(({ matches }) => 60 * matches), count, "violet"],
  ];
  show(
    "totals",
    ...totals.map(([title, points, format, tone]) =>
      html(
        "div",
        { class: "panel total" },
        html("h2", {}, title),
        html("b", {}, format(points.at(-1)?.[1])),
        sparkline(timeline, points, tone),
      ),
    ),
  );
}
