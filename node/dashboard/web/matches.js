// Matches with their teams.

import { when } from "./clock.js";
import { html, named, show } from "./dom.js";
import { count, many, queueName, rating } from "./format.js";
import { HeldList } from "./held.js";

const mostTeamsShown = 4;
const mostPlayersShown = 6;

/** @type {HeldList<RecentMatch[]>} */
const held = new HeldList("matches");

/** @param {Seat} seat */
function playerButton(seat) {
  const facts = [seat.id, seat.role, seat.idol, seat.rating !== undefined && rating(seat.rating)];
  return html(
    "button",
    { class: "player", "data-ticket": seat.ticket_id, title: facts.filter(Boolean).join(", ") },
    named(seat.id),
  );
}

/**
 * @param {Team} team
 * @param {number} mostPlayers
 * @param {boolean} won
 */
function teamRow({ name, players, bots }, mostPlayers, won) {
  const ratings = players.flatMap((seat) => seat.rating ?? []);
  const mean = ratings.reduce((sum, each) => sum + each, 0) / ratings.length;
  const unshown = players.length - mostPlayers;
  return html(
    "div",
    { class: "team", role: "group", "aria-label": `Team ${name}` },
    html(
      "span",
      { class: "players" },
      ...players.slice(0, mostPlayers).map(playerButton),
      unshown > 0 && html("span", { class: "muted" }, `${count(unshown)} more`),
      bots > 0 && html("span", { class: "muted" }, many(bots, "bot")),
    ),
    won && html("span", { class: "tag green" }, "won"),
    ratings.length > 0 && html("span", { class: "mean", title: "Mean rating" }, rating(mean)),
  );
}

/**
 * @param {Team[]} teams
 * @param {number[]} [ranks]
 */
export function teamRows(teams, ranks = [], mostTeams = Infinity, mostPlayers = Infinity) {
  const best = Math.min(...ranks);
  const isDecided = ranks.some((rank) => rank !== best);
  return [
    ...teams
      .slice(0, mostTeams)
      .map((team, at) => teamRow(team, mostPlayers, isDecided && ranks[at] === best)),
    teams.length > mostTeams &&
      html("div", { class: "muted" }, `and ${many(teams.length - mostTeams, "more team")}`),
  ];
}

/**
 * @param {RecentMatch} match
 * @param {boolean} namesQueue
 */
export const matchRow = (match, namesQueue) =>
  html(
    "li",
    { "data-key": match.id, class: "match" },
    namesQueue && html("strong", {}, queueName(match)),
    html("span", { class: "id", title: match.id }, match.id),
    match.server !== undefined &&
      html("span", { class: "id", title: match.server }, "on ", named(match.server)),
    html("span", { class: "aside" }, when(match.date)),
    html(
      "div",
      { class: "teams" },
      ...teamRows(match.teams, match.ranks, mostTeamsShown, mostPlayersShown),
    ),
  );

/** @param {Overview} overview */
export function showMatches({ matches }) {
  const rows = held.choose(matches).map((match) => matchRow(match, true));
  show("matches-held", held.sign());
  show(
    "matches",
    ...rows,
    rows.length === 0 && html("li", { class: "empty" }, "No match has been made lately."),
  );
}
