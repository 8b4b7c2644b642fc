// Plots over time, as SVG that stretches to its box.

import { when } from "./clock.js";
import { html, svg } from "./dom.js";
import { span } from "./format.js";

/** @import { Point, Timeline } from "./timeline.js" */
/** @typedef {{ timeline: Timeline, low: number, high: number }} Frame */
/** @typedef {{ name: string, tone: string, points: Point[] }} Line */

const side = 1000;

/** @param {Point[]} points */
const valuesOf = (points) => points.flatMap(([, value]) => value ?? []);

/**
 * Round bounds, with a round middle, that hold all of the values.
 * @param {number[]} values
 * @param {boolean} fromZero
 */
function boundsOf(values, fromZero) {
  const least = fromZero || values.length === 0 ? 0 : Math.min(...values);
  const most = Math.max(least + 2, ...values);
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, (most - least) / 2)));
  const low = Math.floor(least / unit) * unit;
  return { low, high: low + 2 * unit * Math.ceil((most - low) / (2 * unit)) };
}

/**
 * @param {Timeline} timeline
 * @param {number} date
 */
const across = ({ start, present }, date) =>
  (side * Math.max(0, date - start)) / (present.date - start);

/**
 * The unbroken runs of a series, as coordinates.
 * @param {Frame} frame
 * @param {Point[]} points
 */
function runsOf({ timeline, low, high }, points) {
  /** @type {string[][]} */
  const runs = [[]];
  for (const [date, value] of points) {
    if (value === undefined) {
      runs.push([]);
    } else {
      const down = (side * (high - value)) / (high - low);
      runs.at(-1)?.push(`${across(timeline, date).toFixed(1)},${down.toFixed(1)}`);
    }
  }
  return runs.filter((run) => run.length > 0);
}

/**
 * @param {Frame} frame
 * @param {Point[]} points
 * @param {string} tone
 */
function line(frame, points, tone) {
  // The step of no length makes a lone point a dot.
  const d = runsOf(frame, points).map((run) => `M${run.join("L")}h0`);
  return svg("path", { class: `line ${tone}`, d: d.join("") });
}

/**
 * @param {Frame} frame
 * @param {Point[]} upper
 * @param {Point[] | undefined} lower With the same gaps. Left out, the foot of the plot.
 * @param {string} tone
 */
function area(frame, upper, lower, tone) {
  const floors = runsOf(frame, lower ?? upper.map(([date, value]) => [date, value && frame.low]));
  const d = runsOf(frame, upper).map(
    (run, index) => `M${[...run, ...(floors[index] ?? []).reverse()].join("L")}Z`,
  );
  return svg("path", { class: `area ${tone}`, d: d.join("") });
}

const stretched = { viewBox: `0 0 ${side} ${side}`, preserveAspectRatio: "none" };

/**
 * A small plot with no scale, beside a figure that says the same in words.
 * @param {Timeline} timeline
 * @param {Point[]} points
 */
export function sparkline(timeline, points, tone = "green") {
  const frame = { timeline, low: 0, high: Math.max(1, ...valuesOf(points)) };
  return svg(
    "svg",
    { class: "sparkline", "aria-hidden": "true", ...stretched },
    area(frame, points, undefined, tone),
    line(frame, points, tone),
  );
}

/**
 * A plot with a scale. Its legend gives each line's latest value, or the one that is pointed at.
 * @param {object} plan
 * @param {string} plan.title
 * @param {Timeline} plan.timeline
 * @param {Line[]} plan.lines The last is shaded to the foot, unless they make a band.
 * @param {(value: number | undefined) => string} plan.format
 * @param {boolean} [plan.band] Shade between the first and last lines, and let the scale float.
 */
export function plot({ title, timeline, lines, format, band = false }) {
  const [first, last] = [lines[0], lines.at(-1)];
  if (!first || !last) return null;
  const values = lines.flatMap(({ points }) => valuesOf(points));
  const frame = { timeline, ...boundsOf(values, !band) };
  const { pointed } = timeline;
  const index = pointed ?? timeline.length - 1;
  const date = first.points[index]?.[0] ?? timeline.present.date;
  const x = across(timeline, date);
  const gap = timeline.gaps.find(({ from, to }) => from < date && date < to);
  const time = gap ? `no figures for ${span(Math.round(gap.to - gap.from))}` : when(date);
  const readings = lines.map(({ name, points }) => `${name} ${format(points[index]?.[1])}`);
  const since = when(timeline.start);
  const summary =
    values.length === 0
      ? `${title}: nothing since ${since}`
      : `${title} since ${since}: from ${format(Math.min(...values))} to ${format(Math.max(...values))}`;
  const marks = [frame.high, (frame.high + frame.low) / 2, frame.low];

  return html(
    "figure",
    { class: "plot" },
    html(
      "figcaption",
      {},
      html("h3", {}, title),
      ...lines.map(({ name, tone, points }) =>
        html(
          "span",
          { class: `key ${tone}` },
          `${name} `,
          html("b", {}, format(points[index]?.[1])),
        ),
      ),
    ),
    html(
      "div",
      { class: "scale", "aria-hidden": "true" },
      ...marks.map((mark) => html("span", {}, values.length > 0 && format(mark))),
    ),
    svg(
      "svg",
      {
        role: "slider",
        tabindex: 0,
        "aria-label": summary,
        "aria-valuemin": 0,
        "aria-valuemax": timeline.length - 1,
        "aria-valuenow": index,
        "aria-valuetext": `${time}: ${readings.join(", ")}`,
        ...stretched,
      },
      ...timeline.gaps.map(({ from, to }) => {
        const [left, right] = [across(timeline, from), across(timeline, to)];
        return svg("rect", { class: "gap", x: left, width: right - left, height: side });
      }),
      svg("path", { class: "grid", d: `M0,0H${side}M0,${side / 2}H${side}M0,${side}H${side}` }),
      area(frame, last.points, band ? first.points : undefined, last.tone),
      ...lines.map(({ points, tone }) => line(frame, points, tone)),
      pointed !== undefined && svg("path", { class: "pointer", d: `M${x},0V${side}` }),
    ),
    html(
      "div",
      { class: "times", "aria-hidden": "true" },
      html("span", {}, since),
      timeline.gaps.length > 0 && !gap && html("span", { class: "gaps" }, "gap: no figures"),
      html("span", { class: pointed !== undefined && "pointed" }, time),
    ),
  );
}

/**
 * A bar that is filled to a share, beside a figure that says the same in words.
 * @param {number} share
 * @param {string} tone
 */
export function bar(share, tone) {
  return svg(
    "svg",
    { class: "bar", "aria-hidden": "true" },
    svg("rect", { class: tone, width: `${100 * share}%`, height: "100%" }),
  );
}
