// What is wrong, at the top of the page. The words hold still, since they are read aloud as they come.

import { html, named, show } from "./dom.js";
import { count, queueName } from "./format.js";
import { absentees } from "./nodes.js";

const mostShown = 4;
const historyLagIsNewsSeconds = 30;
const lossIsNewsForSeconds = 5 * 60;

/**
 * @param {Overview} overview
 * @param {Queue} queue
 */
export const warningsOf = ({ quality }, { mode, region }) =>
  quality.warnings.filter((warning) => warning.mode === mode && warning.region === region);

/**
 * @param {string} tone
 * @param {string} title
 * @param {import("./dom.js").Child[]} words
 */
const notice = (tone, title, ...words) =>
  html("li", { class: `notice ${tone}` }, html("strong", {}, title), html("span", {}, ...words));

/** @param {Queue} queue */
const queueButton = (queue) =>
  html("button", { class: "link", "data-queue": queue.id }, queueName(queue));

/** @param {Overview} overview */
export function showNotices(overview) {
  const lost = absentees(overview).filter(
    ({ drained, time }) => !drained && overview.present.time - time < lossIsNewsForSeconds,
  );
  const { state, trouble, behind } = overview.history_report;
  const notices = [
    ...(state === "down"
      ? [notice("red", "History is down", "Matching goes on. ", named(trouble ?? ""))]
      : []),
    ...(state !== "down" && behind > historyLagIsNewsSeconds
      ? [notice("amber", "History is behind", "It is catching up.")]
      : []),
    ...lost.map(({ node }) =>
      notice(
        "red",
        "Node lost",
        named(node),
        " left without draining. The other nodes have taken over its work.",
      ),
    ),
    ...overview.queues
      .filter(({ short_of_servers }) => short_of_servers)
      .map((queue) =>
        notice(
          "red",
          "Short of servers",
          "The last allocation for ",
          queueButton(queue),
          " failed. Its tickets keep waiting.",
        ),
      ),
    ...overview.queues
      .filter(({ state }) => state === "paused")
      .map((queue) =>
        notice(
          "amber",
          "Paused",
          queueButton(queue),
          " makes no matches until it is opened. ",
          named(queue.message),
        ),
      ),
    ...overview.queues.flatMap((queue) => {
      const [first, ...others] = warningsOf(overview, queue);
      if (!first) return [];
      const elsewhere = others.length > 0 && " Other bands are uneven too.";
      return notice(
        "amber",
        "Uneven sides",
        `Side ${first.side} wins too often in `,
        queueButton(queue),
        first.band === "all" ? "." : ` at ratings of ${first.band}.`,
        elsewhere,
      );
    }),
  ];
  const unshown = notices.length - mostShown;
  show(
    "notices",
    ...notices.slice(0, mostShown),
    unshown > 0 &&
      notice("amber", `${count(unshown)} more`, "Queues with warnings come first in the table."),
  );
}
