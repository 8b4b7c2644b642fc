// The search: from an id to a ticket or a player, which is then kept up to date.

import { Refusal, getExplanation, getHistory, getPlayer } from "./api.js";
import { dateOf } from "./clock.js";
import { byId, html, named, show } from "./dom.js";
import { pastOf } from "./past.js";
import { playerFacts, storyOf } from "./story.js";

/**
 * @typedef {object} Found
 * @property {Explained} [explained]
 * @property {Player} [player] Whom the search follows from ticket to ticket.
 * @property {Past | string} [past] A string says why there is none.
 * @property {number} [pastReadAt]
 * @property {boolean} [hasNamesake] Some other player has the ticket's id.
 *
 * @typedef {object} Sought
 * @property {string} id
 * @property {"ticket" | "player"} [kind] Settled by the first answer that finds either.
 * @property {Found} [found]
 * @property {string} [failure] Of the latest look.
 * @property {number} looks Only the latest counts.
 * @property {boolean} [isLooking]
 */

/** History is a database, so it is not asked each second unless the player has changed. */
const pastLastsMs = 10_000;

/** @type {Sought | undefined} */
let sought;

/** @param {string} ticket */
async function explanationOrNothing(ticket) {
  try {
    return await getExplanation(ticket);
  } catch (error) {
    if (error instanceof Refusal && error.status === 404) return undefined;
    throw error;
  }
}

/** @param {string} player */
async function pastOrWhyNot(player) {
  try {
    return await getHistory(player);
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

/**
 * @param {Explained | undefined} explained
 * @param {string} player
 */
const isOf = (explained, player) => explained?.request?.players.some(({ id }) => id === player);

/**
 * What would add a line to their history.
 * @param {Player | undefined} player
 */
const standingOf = (player) =>
  JSON.stringify([
    player?.last_ticket?.at,
    player?.last_ticket?.state,
    player?.last_match?.state,
    player?.ban === null,
    player?.cooldown === null,
  ]);

/**
 * A match keeps its tickets for longer than later ones are kept, and then only history has those.
 * @param {Player} player
 * @param {Past | string} past
 * @returns {Promise<Explained | undefined>}
 */
async function newestTicketOf({ id, last_ticket: kept }, past) {
  const { tickets, matches } = typeof past === "string" ? { tickets: [], matches: [] } : past;
  const recorded = tickets[0];
  if (recorded && (!kept || dateOf(recorded.at) > dateOf(kept.at))) {
    const match = matches.find((one) => one.id === recorded.match_id);
    return { ticket: { ...recorded, match }, queues: [], story: [] };
  }
  if (!kept) return undefined;
  // A ticket's id can be used again, by anyone.
  const explained = await explanationOrNothing(kept.id);
  return isOf(explained, id) ? explained : { ticket: kept, queues: [], story: [] };
}

/**
 * @param {Player} player
 * @param {Found | undefined} before
 * @returns {Promise<Found>}
 */
async function followPlayer(player, before) {
  let { past, pastReadAt = 0 } = before ?? {};
  const hasChanged = standingOf(before?.player) !== standingOf(player);
  if (past === undefined || hasChanged || Date.now() - pastReadAt > pastLastsMs) {
    [past, pastReadAt] = [await pastOrWhyNot(player.id), Date.now()];
  }
  return { player, past, pastReadAt, explained: await newestTicketOf(player, past) };
}

/**
 * @param {Sought} asked
 * @returns {Promise<Found>}
 */
async function find({ id, kind, found }) {
  if (kind === "ticket") return { ...found, explained: await explanationOrNothing(id) };
  if (kind === "player") return followPlayer(await getPlayer(id), found);
  const [explained, player] = await Promise.all([explanationOrNothing(id), getPlayer(id)]);
  // A ticket that is named after its player may not be their latest.
  if (!explained || isOf(explained, id)) return followPlayer(player, found);
  return { explained, hasNamesake: player.last_ticket !== null };
}

/** @param {Sought} asked */
async function look(asked) {
  const own = ++asked.looks;
  asked.isLooking = true;
  const answer = await find(asked).catch((error) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
  if (own !== asked.looks) return;
  asked.isLooking = false;
  if (answer instanceof Refusal) {
    asked.failure = answer.message;
  } else {
    [asked.found, asked.failure] = [answer, undefined];
    if (answer.explained) asked.kind ??= answer.player ? "player" : "ticket";
  }
  drawInquiry();
}

/** @param {Sought} asked */
function absenceOf({ kind }) {
  if (kind === "ticket") return "No ticket has this id, or its retention has passed.";
  const ofPlayer = "ticket that is still kept. Their next will appear here.";
  return kind === "player"
    ? `This player has no ${ofPlayer}`
    : `No ticket has this id, and no player of this id has a ${ofPlayer}`;
}

export function drawInquiry() {
  if (!sought || !(sought.found || sought.failure)) return;
  const { id, found, failure } = sought;
  const { explained, player, past, hasNamesake } = found ?? {};
  show("inquiry-title", explained ? "Ticket " : "Search for ", named(explained?.ticket.id ?? id));
  show(
    "story",
    failure &&
      html(
        "p",
        { "data-key": "failure", class: "failure" },
        found ? "This is out of date. " : "The search failed. ",
        failure,
      ),
    hasNamesake &&
      html(
        "p",
        { "data-key": "namesake" },
        html("button", { class: "link", "data-player": id }, "A player has this id too."),
      ),
    player && playerFacts(player),
    ...(explained ? storyOf(explained) : []),
    found && !explained && html("p", { class: "empty" }, absenceOf(sought)),
    past !== undefined && pastOf(id, past),
  );
  byId("inquiry").hidden = false;
}

/**
 * Shows the ticket of this id, or else the newest ticket of the player of this id.
 * @param {string} id
 * @param {"ticket" | "player"} [kind]
 */
export async function inquire(id, kind) {
  const asked = (sought = { id, kind, looks: 0 });
  await look(asked);
  if (sought !== asked) return;
  byId("inquiry-title").focus({ preventScroll: true });
  byId("inquiry").scrollIntoView({ block: "start" });
}

/** @param {boolean} [hasChanged] An operator has acted, so a look that is under way is too old. */
export async function refreshInquiry(hasChanged = false) {
  if (sought && (hasChanged || !sought.isLooking)) await look(sought);
}

export function closeInquiry() {
  sought = undefined;
  byId("inquiry").hidden = true;
  byId("sought").focus();
}
