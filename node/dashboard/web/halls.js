// Halls that have yet to start, seat by seat.

import { html, named, show } from "./dom.js";
import { count, queueName, span } from "./format.js";
import { HeldList } from "./held.js";

/** @type {HeldList<Hall[]>} */
const held = new HeldList("halls");

/**
 * A member of a hall or a party. One who is not present says so in words, beside the colour.
 * @param {GroupMember} member
 * @param {string} label
 * @param {string | false} note
 */
export function memberSeat({ id, state, ready }, label, note) {
  const title = [id, note, state, ready && "ready"].filter(Boolean).join(", ");
  return html(
    "button",
    { class: `seat ${state}`, "data-player": id, title },
    ready && "✓ ",
    named(label),
    state !== "present" && ` (${state})`,
  );
}

/** @param {Hall} hall */
function hallRow(hall) {
  const players = hall.members.filter(({ team }) => team !== "spectators");
  const watching = hall.members.length - players.length;
  const seats = Array.from({ length: Math.max(hall.size, players.length) }, (_, index) => {
    const member = players[index];
    if (!member) return html("span", { class: "seat free" });
    return memberSeat(member, member.idol ?? member.id, hall.private && `team ${member.team}`);
  });
  return html(
    "li",
    { "data-key": hall.id, class: "hall" },
    html("strong", {}, queueName(hall)),
    html("span", { class: "id", title: hall.id }, hall.id),
    hall.private && html("span", { class: "tag violet" }, "private"),
    html(
      "span",
      { class: "aside" },
      `${players.length} of ${hall.size}`,
      watching > 0 && ` · ${watching} watching`,
      hall.waited !== undefined && ` · ${span(hall.waited)}`,
    ),
    html("div", { class: "seats" }, ...seats),
  );
}

/** @param {Overview} overview */
export function showHalls({ halls, open_halls }) {
  show("hall-count", open_halls > 0 && `${count(open_halls)} open`);
  show("halls-held", held.sign());
  const rows = held.choose(halls).map(hallRow);
  show("halls", ...rows, rows.length === 0 && html("li", { class: "empty" }, "No hall is open."));
}
