// Halls that have yet to start, seat by seat.

import { html, named, show } from "./dom.js";
import { count, queueName, span } from "./format.js";

const mostSeatsShown = 10;

/** @param {Hall} hall */
function hallRow(hall) {
  const seats = Array.from({ length: Math.min(hall.size, mostSeatsShown) }, (_, index) => {
    const member = hall.members[index];
    if (!member) return html("span", { class: "seat free" });
    return html(
      "button",
      { class: "seat", "data-player": member.id, title: member.id },
      named(member.idol ?? member.id),
    );
  });
  return html(
    "li",
    { "data-key": hall.id, class: "hall" },
    html("strong", {}, queueName(hall)),
    html("span", { class: "id" }, hall.id),
    hall.private && html("span", { class: "tag violet" }, "private"),
    html(
      "span",
      { class: "aside" },
      `${hall.members.length} of ${hall.size}`,
      hall.waited !== undefined && ` · ${span(hall.waited)}`,
    ),
    html("div", { class: "seats" }, ...seats),
  );
}

/** @param {Overview} overview */
export function showHalls({ halls, open_halls }) {
  show("hall-count", open_halls > 0 && `${count(open_halls)} open`);
  show(
    "halls",
    ...halls.map(hallRow),
    halls.length === 0 && html("li", { class: "empty" }, "No hall is open."),
  );
}
