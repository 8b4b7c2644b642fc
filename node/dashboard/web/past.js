// A player's past, from history.

import { dateOf, timeOf } from "./clock.js";
import { html, named } from "./dom.js";
import { span } from "./format.js";

/**
 * @param {string} player
 * @param {PastMatch} match
 */
function resultFor(player, { state, teams, result }) {
  if (!result) return state === "playing" ? "in play" : "no result";
  const { ranks, leavers, ratings } = result;
  if (result.void) return "void";
  if (!ranks) return "timed out";
  const own = ranks[teams.findIndex(({ players }) => players.some(({ id }) => id === player))];
  let told = "did not finish";
  if (own !== undefined) {
    const ahead = ranks.filter((rank) => rank < own).length;
    if (ranks.length === 1) told = "finished";
    else if (ranks.length > 2) told = `place ${ahead + 1} of ${ranks.length}`;
    else if (ahead > 0) told = "lost";
    else told = ranks[0] === ranks[1] ? "drew" : "won";
  }
  if (leavers?.includes(player)) told = "left";
  const change = ratings?.find(({ id }) => id === player);
  if (!change) return told;
  const points = Math.round(change.after - change.before);
  return `${told}, ${points > 0 ? "+" : ""}${points}`;
}

/**
 * @param {string} player
 * @param {Past | string} past A string says why there is none.
 */
export function pastOf(player, past) {
  const title = html("h3", {}, "History");
  if (typeof past === "string") return html("div", { class: "past" }, title, html("p", {}, past));

  const tickets = past.tickets.map(({ id, at, mode, state, waited, reason, match_id }) => {
    const match = past.matches.find((one) => one.id === match_id);
    const hasEnded = reason !== undefined || state === "matched";
    const words = [
      named(mode),
      hasEnded ? `: ${state} after ${span(waited)}` : ": began to wait",
      match && ` (${resultFor(player, match)})`,
      reason && named(`. ${reason.message}`),
    ];
    const ticket = html("span", { class: "id" }, named(id), match_id && ` in ${match_id}`);
    return { at, words: [...words, " ", ticket] };
  });
  const events = past.events.map(({ type, at, by, ban }) => ({
    at,
    words: [
      type.replaceAll("_", " "),
      by && named(` by ${by}`),
      ban?.reason && named(`: ${ban.reason}`),
    ],
  }));
  const lines = [...tickets, ...events].sort((a, b) => b.at.localeCompare(a.at));
  return html(
    "div",
    { class: "past" },
    title,
    lines.length === 0 && html("p", {}, "History has nothing of this player."),
    past.behind && html("p", {}, "History is catching up, so the newest may be missing."),
    html(
      "ol",
      { class: "events" },
      ...lines.map(({ at, words }) =>
        html(
          "li",
          {},
          html("span", {}, ...words),
          html("span", { class: "aside", title: at }, timeOf(dateOf(at))),
        ),
      ),
    ),
    past.next !== null &&
      html(
        "p",
        {},
        "There are older tickets, which ",
        html("code", {}, "greenroom player"),
        " lists.",
      ),
  );
}
