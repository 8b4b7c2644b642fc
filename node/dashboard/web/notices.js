// What is wrong, since when and why, at the top of the page. The words hold still, since they are
// read aloud as they come.

import { dateOf, ticking, timeAndAge, timeOf } from "./clock.js";
import { html, named, show } from "./dom.js";
import { count, many, percent, queueName, span } from "./format.js";
import { absentees } from "./nodes.js";

/** @import { Child } from "./dom.js" */
/** @import { Timeline } from "./timeline.js" */

const mostShown = 4;
const historyLagIsNewsSeconds = 30;
const newsForSeconds = 5 * 60;

let showsAll = false;

export const toggleNotices = () => (showsAll = !showsAll);

/**
 * @param {Overview} overview
 * @param {Queue} queue
 */
export const warningsOf = ({ quality }, { mode, region }) =>
  quality.warnings.filter((warning) => warning.mode === mode && warning.region === region);

/**
 * @param {string} tone
 * @param {string} title
 * @param {Child[]} time
 * @param {Child[]} words
 */
const notice = (tone, title, time, ...words) =>
  html(
    "li",
    { class: `notice ${tone}` },
    html("strong", {}, title),
    html("span", { class: "muted" }, " ", ...time),
    html("p", {}, ...words),
  );

/** @param {Onset} onset */
const since = (onset) => [onset.or_earlier ? "since before " : "since ", timeAndAge(onset.since)];

/** @param {Queue} queue */
const queueButton = (queue) =>
  html("button", { class: "link", "data-queue": queue.id }, queueName(queue));

/** @param {Overview} overview */
function historyNotice({ history_report, history_down, history_behind }) {
  if (history_down) {
    const cause = named(history_report.trouble ?? "");
    return notice("red", "History is down", since(history_down), "Matching goes on. ", cause);
  }
  if (!history_behind || history_report.behind <= historyLagIsNewsSeconds) return [];
  return notice(
    "amber",
    "History is behind",
    since(history_behind),
    "Its database has yet to take the latest events",
    ticking(`, of ${span(history_report.behind)}`),
    ".",
  );
}

/** @param {Timeline} timeline */
function outageNotice({ outages, present }) {
  const last = outages.at(-1);
  if (!last || present.date - last.to > newsForSeconds) return [];
  return notice(
    "amber",
    "Outage",
    [`between ${timeOf(last.from)} and `, timeAndAge(last.to)],
    `The cluster stood still for ${span(Math.round(last.stoodStill))}: no node wrote to the journal. `,
    "Tickets’ waits leave that time out.",
  );
}

/** @param {Overview} overview */
const lossNotices = (overview) =>
  absentees(overview)
    .filter(({ drained, date }) => !drained && overview.present.date - date < newsForSeconds)
    .map(({ node, date }) =>
      notice(
        "red",
        "Node lost",
        since({ since: date }),
        named(node),
        " left without draining: it died, hung or lost its link. Other nodes have its work.",
      ),
    );

/** @param {Queue} queue */
function shortageNotice(queue) {
  if (!queue.shortage) return [];
  const words = [queueButton(queue), " gets no servers. ", named(queue.shortage.cause)];
  return notice(
    "red",
    "Short of servers",
    since({ since: dateOf(queue.shortage.since) }),
    ...words,
  );
}

/** @param {Queue} queue */
function pauseNotice(queue) {
  if (!queue.paused) return [];
  return notice(
    "amber",
    "Queue paused",
    since(queue.paused),
    queueButton(queue),
    " makes no matches until an operator opens it again. ",
    queue.message !== "" && named(`“${queue.message}”`),
  );
}

/**
 * @param {Overview} overview
 * @param {Queue} queue
 */
function unevenNotice(overview, queue) {
  const [first, ...others] = warningsOf(overview, queue);
  if (!first || !queue.uneven) return [];
  return notice(
    "amber",
    "Uneven sides",
    since(queue.uneven),
    `Side ${first.side} wins too often in `,
    queueButton(queue),
    first.band !== "all" && ` at ratings of ${first.band}`,
    ticking(`: ${percent(first.win_rate)} of ${many(first.games, "game")}`),
    others.length > 0 ? ". Other bands are uneven too." : ".",
  );
}

/**
 * @param {Overview} overview
 * @param {Timeline} timeline
 */
export function showNotices(overview, timeline) {
  const notices = [
    historyNotice(overview),
    outageNotice(timeline),
    lossNotices(overview),
    overview.queues.flatMap(shortageNotice),
    overview.queues.flatMap(pauseNotice),
    overview.queues.flatMap((queue) => unevenNotice(overview, queue)),
  ].flat();
  const beyond = notices.length - mostShown;
  const toggle = showsAll ? "Show fewer warnings" : `Show all ${count(notices.length)} warnings`;
  show(
    "notices",
    ...(showsAll ? notices : notices.slice(0, mostShown)),
    beyond > 0 &&
      html(
        "li",
        { "data-key": "toggle", class: "toggle" },
        html("button", { class: "link", "data-notices": "" }, toggle),
      ),
  );
}
