// The newest parties, member by member.

import { html, named, show } from "./dom.js";
import { count } from "./format.js";
import { memberSeat } from "./halls.js";
import { HeldList } from "./held.js";

/** @type {HeldList<Party[]>} */
const held = new HeldList("parties");

/** @param {Party} party */
function partyRow({ id, leader, ticket_id, members }) {
  const seats = members.map((member) =>
    memberSeat(member, member.id, member.id === leader && "leader"),
  );
  return html(
    "li",
    { "data-key": id, class: "hall" },
    html("strong", {}, named(leader), "’s party"),
    ticket_id !== undefined &&
      html("button", { class: "player", "data-ticket": ticket_id }, "queued"),
    html(
      "span",
      { class: "aside" },
      members.length === 1 ? "1 member" : `${members.length} members`,
    ),
    html("div", { class: "seats" }, ...seats),
  );
}

/** @param {Overview} overview */
export function showParties({ parties, open_parties }) {
  show("party-count", open_parties > 0 && `${count(open_parties)} open`);
  show("parties-held", held.sign());
  const rows = held.choose(parties).map(partyRow);
  show(
    "parties",
    ...rows,
    rows.length === 0 && html("li", { class: "empty" }, "No party is open."),
  );
}
