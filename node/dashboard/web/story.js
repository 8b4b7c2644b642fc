// One ticket: what has happened to it, and what keeps it waiting.

import { actButton } from "./acts.js";
import { dateOf, when } from "./clock.js";
import { html, named } from "./dom.js";
import { count, many, queueName, rating, span } from "./format.js";
import { teamRows } from "./matches.js";
import { bar } from "./plots.js";
import { factList } from "./queue.js";
import { requestOf } from "./request.js";

/** @type {Record<string, string>} */
const happenings = {
  ticket_created: "Created",
  ticket_accepting: "Ready check began",
  ticket_reserved: "Waited for a server",
  ticket_released: "Match fell through",
  ticket_matched: "Matched",
  ticket_cancelled: "Cancelled",
  ticket_expired: "Expired",
  cooldown_started: "Cooldown began",
};

/** @type {Record<string, string>} */
const tones = { matched: "green", cancelled: "grey", expired: "red", waiting: "blue" };

/** @param {Explained} explained */
function historyOf({ ticket, story }) {
  const { state, waited, reason, ready, hall } = ticket;
  const hasEnded = reason !== undefined || state === "matched";
  /** @type {StoryEvent[]} The feed forgets the first events of a long wait. */
  const events =
    story[0]?.type === "ticket_created"
      ? story
      : [{ type: "ticket_created", at: ticket.at }, ...story];
  return html(
    "section",
    { "data-key": "story" },
    html("h3", {}, "Story"),
    html(
      "p",
      {},
      html("span", { class: `tag ${tones[state] ?? "violet"}` }, state),
      ` ${state === "waiting" ? "for" : "after"} ${span(waited)}`,
    ),
    reason && html("p", {}, named(reason.message), " ", html("span", { class: "id" }, reason.code)),
    ready &&
      html(
        "p",
        {},
        `${ready.accepted} of ${ready.needed} have accepted, with ${span(ready.expires_in)} left.`,
      ),
    hall && html("p", {}, `In hall ${hall.id}, with ${count(hall.members.length)} seated.`),
    !hasEnded && html("p", { class: "acts" }, actButton("end", ticket.id)),
    html(
      "ol",
      { class: "events" },
      ...events.map(({ type, at, match_id, player_id, by }) =>
        html(
          "li",
          {},
          html(
            "span",
            {},
            happenings[type] ?? type,
            player_id && named(` for ${player_id}`),
            by && named(` by ${by}`),
            match_id && html("span", { class: "id" }, ` ${match_id}`),
          ),
          html("span", { class: "aside" }, when(dateOf(at))),
        ),
      ),
    ),
  );
}

/** @param {QueueExplanation} queue */
function explanationOf(queue) {
  const rules = Object.entries(queue.turned_away).sort(([, a], [, b]) => b - a);
  /** @type {[string, number | undefined, typeof count][]} */
  const figures = [
    ["Candidates", queue.candidates || undefined, count],
    ["Window", queue.window, count],
    ["Widens in", queue.widens_in, span],
    ["Expected wait", queue.expected_wait, (seconds) => `${span(seconds)} more`],
  ];
  /** @type {[string, string][]} */
  const facts = figures.flatMap(([name, value, format]) =>
    value === undefined ? [] : [[name, format(value)]],
  );
  /** @param {string} rule */
  const isBlamed = (rule) => queue.blamed.some((blamed) => blamed.rule === rule);
  return html(
    "section",
    { "data-key": `in ${queueName(queue)}` },
    html(
      "h3",
      {},
      `In ${queueName(queue)}`,
      queue.short_of_servers && html("span", { class: "tag red" }, "no servers"),
    ),
    html("p", { class: "summary" }, named(queue.summary)),
    facts.length > 0 && factList(facts),
    html(
      "ul",
      { class: "rules" },
      ...rules.map(([rule, turned]) =>
        html(
          "li",
          {},
          html("span", {}, `${count(turned)} turned away by ${rule}`),
          bar(turned / Math.max(turned, queue.candidates), isBlamed(rule) ? "amber" : "grey"),
        ),
      ),
    ),
  );
}

/** @param {Match} match */
const matchOf = (match) =>
  html(
    "section",
    { "data-key": "match" },
    html("h3", {}, `Match ${match.id}`),
    html(
      "p",
      {},
      `${queueName(match)}, ${match.state}, ${many(match.teams.length, "team")}`,
      match.server && named(`, on ${match.server.id || match.server.host}`),
    ),
    html("div", { class: "teams" }, ...teamRows(match.teams)),
  );

/** @param {Explained} explained */
export const storyOf = (explained) => [
  historyOf(explained),
  explained.request && requestOf(explained.request),
  ...explained.queues.map(explanationOf),
  explained.ticket.match && matchOf(explained.ticket.match),
];

/** @param {Player} player */
export function playerFacts({ id, ratings, cooldown, ban }) {
  const rated = Object.entries(ratings).map(
    ([mode, skill]) => `${rating(skill.rating)} in ${mode}`,
  );
  const facts = html(
    "p",
    {},
    "Player ",
    html("strong", {}, named(id)),
    rated.length > 0 && `, rated ${rated.join(", ")}`,
    cooldown !== null && `, on cooldown for ${span(cooldown)}`,
    ban &&
      `, banned from ${ban.modes?.join(", ") ?? "all modes"} for ${ban.for ? span(ban.for) : "good"}`,
    ban?.reason && named(`: ${ban.reason}`),
  );
  const acts = [ban ? "unban" : "ban", cooldown === null ? "cooldown" : "forgive"];
  return html(
    "div",
    { class: "about-player" },
    facts,
    html("p", { class: "acts" }, ...acts.map((name) => actButton(name, id))),
  );
}
