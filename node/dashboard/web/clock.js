// How the page tells the time. A date is in seconds since 1970, by the sequencer's calendar, so
// no age depends on the clock of the reader's machine.

import { html } from "./dom.js";
import { span } from "./format.js";

let present = 0;
let isLive = false;

/**
 * @param {number} date Of the figures that are on show.
 * @param {boolean} live Whether that is the present.
 */
export function setClock(date, live) {
  present = date;
  isLive = live;
}

/** @param {string} at As the API writes one. */
export const dateOf = (at) => Date.parse(at) / 1000;

/**
 * In the reader's time zone, with the day unless that is today.
 * @param {number} date
 */
export function timeOf(date) {
  const moment = new Date(1000 * date);
  const isToday = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString([], {
    dateStyle: isToday ? undefined : "medium",
    timeStyle: "medium",
    hourCycle: "h23",
  });
}

/**
 * An age while the page is live. Otherwise a time of day, since an age would soon be false.
 * @param {number} date
 */
export function when(date) {
  if (!isLive) return timeOf(date);
  return present - date < 1 ? "now" : `${span(Math.round(present - date))} ago`;
}

/**
 * Words that change each second, and so must not be read aloud each time they do.
 * @param {string} words
 */
export const ticking = (words) => html("span", { "aria-hidden": "true" }, words);

/**
 * A time of day, with its age while the page is live.
 * @param {number} date
 */
export const timeAndAge = (date) =>
  html("span", {}, timeOf(date), isLive && ticking(` (${when(date)})`));
