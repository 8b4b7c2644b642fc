// Whose ticket it is, and what they asked for.

import { html, named } from "./dom.js";
import { count, rating } from "./format.js";

/** @import { Child } from "./dom.js" */

/**
 * @param {string} name
 * @param {(string | false | undefined)[] | undefined} values
 * @returns {Child[]}
 */
function row(name, values = []) {
  const given = values.flatMap((value) => (value ? [", ", named(value)] : [])).slice(1);
  return given.length === 0 ? [] : [html("dt", {}, name), html("dd", {}, ...given)];
}

/**
 * As JSON, since a rule tells the text "1" from the number.
 * @param {Record<string, Attribute>} attributes
 */
const attributeRow = (attributes = {}) =>
  row(
    "Attributes",
    Object.entries(attributes).map(([name, value]) => `${name} = ${JSON.stringify(value)}`),
  );

/** @param {PlayerRequest} player */
function playerOf({ id, ratings = {}, latency = {}, ...player }) {
  const pings = Object.entries(latency).sort(([, a], [, b]) => a - b);
  return html(
    "li",
    { "data-key": id },
    html("button", { class: "link", "data-player": id, title: "Follow this player" }, named(id)),
    html(
      "dl",
      { class: "pairs" },
      ...row("Rating", [
        player.rating !== undefined && rating(player.rating),
        ...Object.entries(ratings).map(([where, value]) => `${rating(value)} in ${where}`),
      ]),
      ...row("Roles", player.roles),
      ...row("Idols", player.idols),
      ...row(
        "Ping",
        pings.map(([region, ms]) => `${count(ms)} ms to ${region}`),
      ),
      ...attributeRow(player.attributes),
      ...row("Blocks", player.blocks),
    ),
  );
}

/** @param {TicketRequest} request */
export const requestOf = (request) =>
  html(
    "section",
    { "data-key": "request", "aria-label": "Whose ticket" },
    html("h3", {}, request.players.length === 1 ? "Player" : `${request.players.length} players`),
    html("ul", { class: "asked" }, ...request.players.map(playerOf)),
    html(
      "dl",
      { class: "pairs" },
      ...row("Mode", [request.mode, ...(request.also ?? [])]),
      ...row("Region", [request.region]),
      ...row("Party", [request.party]),
      ...attributeRow(request.attributes),
      ...row("Wants", [
        request.fill === false && "no strangers on the team",
        request.backfill === false && "no running match",
        request.private && "a private hall",
      ]),
    ),
  );
