// The search: from an id to one ticket, which is then kept up to date.

import { Refusal, getExplanation, getHistory, getPlayer } from "./api.js";
import { byId, html, named, show } from "./dom.js";
import { pastOf } from "./past.js";
import { playerFacts, storyOf } from "./story.js";

/** @typedef {{ id: string, ticket?: string, player?: Player, past?: Past | string }} Sought */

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

/** @param {Player} player */
function latestTicketOf({ id, ticket, last_match }) {
  const seats = last_match?.teams.flatMap(({ players }) => players);
  return ticket?.id ?? seats?.find((seat) => seat.id === id)?.ticket_id;
}

/**
 * @param {Sought} asked
 * @param {() => Promise<Explained | undefined>} fetchExplanation
 */
async function present(asked, fetchExplanation) {
  let explained;
  let absence = asked.ticket
    ? "No ticket has this id, or its retention has passed."
    : "No ticket has this id, and no player of this id has a live ticket or a recent match.";
  try {
    explained = await fetchExplanation();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    absence = `The search failed: ${error.message}`;
  }
  if (sought !== asked) return;
  if (explained) asked.ticket = explained.ticket.id;
  show("inquiry-title", explained ? "Ticket " : "Search for ", named(asked.ticket ?? asked.id));
  show(
    "story",
    ...(asked.player ? playerFacts(asked.player) : []),
    ...(explained ? storyOf(explained) : [html("p", { class: "empty" }, absence)]),
    asked.past !== undefined && pastOf(asked.id, asked.past),
  );
  byId("inquiry").hidden = false;
}

/**
 * Shows the ticket of this id, or else the live or last ticket of the player of this id.
 * @param {string} id
 * @param {"ticket" | "player"} [only]
 */
export async function inquire(id, only) {
  /** @type {Sought} */
  const asked = (sought = { id, ticket: only === "ticket" ? id : undefined });
  await present(asked, async () => {
    const explained = only === "player" ? undefined : await explanationOrNothing(id);
    if (explained || only === "ticket") return explained;
    [asked.player, asked.past] = await Promise.all([getPlayer(id), pastOrWhyNot(id)]);
    const ticket = latestTicketOf(asked.player);
    return ticket === undefined ? undefined : explanationOrNothing(ticket);
  });
  if (sought === asked) byId("inquiry-title").focus();
}

/** Asks for the explanation alone: reading the player again would keep their ticket's lease. */
export async function refreshInquiry() {
  const ticket = sought?.ticket;
  if (sought && ticket !== undefined) await present(sought, () => explanationOrNothing(ticket));
}

/** @param {unknown} answer To an act. If that was done to a player, it is the player as they now are. */
export function updatePlayer(answer) {
  if (!sought?.player || !(answer instanceof Object && "ban" in answer)) return;
  sought.player = /** @type {Player} */ (answer);
  const { ticket } = sought;
  void present(sought, async () =>
    ticket === undefined ? undefined : explanationOrNothing(ticket),
  );
}

export function closeInquiry() {
  sought = undefined;
  byId("inquiry").hidden = true;
  byId("sought").focus();
}
