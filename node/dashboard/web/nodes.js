// Who is in the cluster, what each owns, and who has lately left.

import { when } from "./clock.js";
import { html, named, show } from "./dom.js";
import { count, many, queueName } from "./format.js";

const mostOwnedShown = 6;

/**
 * The last departure of each node that has not come back, latest first.
 * @param {Overview} overview
 */
export function absentees({ nodes, departures }) {
  const members = new Set(nodes.map(({ name }) => name));
  const gone = departures.filter(({ node }) => !members.has(node));
  return [...new Map(gone.map((each) => [each.node, each])).values()].reverse();
}

/**
 * @param {string} name
 * @param {string} tone
 * @param {string} state
 * @param {import("./dom.js").Child[]} rest
 */
function nodeRow(name, tone, state, ...rest) {
  return html(
    "li",
    { "data-key": name, class: "node" },
    html("strong", { class: `dot ${tone}` }, named(name)),
    html("span", { class: `tag ${tone}` }, state),
    ...rest,
  );
}

/**
 * @param {Overview} overview
 * @param {Member} member
 * @param {string | undefined} ownTrouble
 */
function memberRow(overview, { name, address, draining }, ownTrouble) {
  const isOwn = name === overview.node;
  if (isOwn && ownTrouble) {
    return nodeRow(name, "red", ownTrouble, html("span", { class: "aside" }, "serves this page"));
  }
  const owned = overview.queues.filter(({ node }) => node === name);
  const role = name === overview.sequencer ? "sequencer" : "member";
  const tone = draining ? "amber" : "green";
  const loss = overview.departures.filter(({ node, drained }) => node === name && !drained).at(-1);
  const unshown = owned.length - mostOwnedShown;
  return nodeRow(
    name,
    ownTrouble ? "grey" : tone,
    draining ? `${role}, draining` : role,
    loss && html("span", { class: "tag amber" }, `dropped out ${when(loss.date)}`),
    html("span", { class: "aside", title: address }, many(owned.length, "queue")),
    html(
      "span",
      { class: "owned" },
      ...owned.slice(0, mostOwnedShown).map((queue) => html("span", {}, queueName(queue))),
      unshown > 0 &&
        html("button", { "data-filter": name, class: "link" }, `${count(unshown)} more`),
    ),
  );
}

/**
 * @param {Overview} overview
 * @param {string | undefined} ownTrouble Why the node that serves the page gives no figures.
 */
export function showNodes(overview, ownTrouble) {
  const members = [...overview.nodes].sort((a, b) =>
    a.name.localeCompare(b.name, "en", { numeric: true }),
  );
  show(
    "nodes",
    ...members.map((member) => memberRow(overview, member, ownTrouble)),
    ...absentees(overview).map(({ node, drained, date }) =>
      nodeRow(
        node,
        drained ? "grey" : "red",
        drained ? "drained" : "lost",
        html("span", { class: "aside" }, when(date)),
      ),
    ),
  );
}
