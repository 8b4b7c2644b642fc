// Whether the figures are the present ones, and the signs that say so.

import { ticking, timeOf } from "./clock.js";
import { byId, html, named, show } from "./dom.js";
import { span } from "./format.js";

/** @import { Refusal } from "./api.js" */

/** A second between polls, and the two for which a node may hold a request through a takeover. */
const freshForMs = 3000;

export class Connection {
  #isPaused = false;
  /** A page that has been paused is behind until its next answer, however short the pause. */
  #hasMissedPolls = true;
  #answeredAt = 0;
  /** @type {Refusal | undefined} */
  outage;

  get isPaused() {
    return this.#isPaused;
  }

  get isLive() {
    return !this.#hasMissedPolls && !this.outage && Date.now() - this.#answeredAt < freshForMs;
  }

  /** In two words, why the node that serves the page gives no figures. */
  get trouble() {
    return this.outage && (this.outage.status === 0 ? "no answer" : "cut off");
  }

  /** @param {boolean} isPaused */
  pause(isPaused) {
    this.#isPaused = isPaused;
    this.#hasMissedPolls = true;
  }

  answered() {
    this.outage = undefined;
    this.#hasMissedPolls = false;
    this.#answeredAt = Date.now();
  }

  /** @param {Overview | undefined} overview The last that came. */
  draw(overview) {
    const node = overview ? named(overview.node) : "the node";
    const outage = this.#isPaused ? undefined : this.outage;
    const [tone, ...words] = this.isLive
      ? ["green", "Live, from ", node]
      : this.#isPaused
        ? ["amber", "Page paused"]
        : outage
          ? ["red", "No figures from ", node]
          : ["amber", "Waiting for ", node];
    const age = span(Math.round((Date.now() - this.#answeredAt) / 1000));
    show(
      "connection",
      html("span", { class: `dot ${tone}` }, ...words),
      overview &&
        !this.isLive &&
        html("span", {}, `As of ${timeOf(overview.present.date)}`, ticking(`, ${age} ago`)),
    );
    byId("top").className = overview && !this.isLive ? `stale ${tone}` : "";
    byId("board").classList.toggle("stale", outage !== undefined);
    show("pause", this.#isPaused ? "Resume" : "Pause");
    show("outage", ...(outage ? outageInFull(outage, overview) : []));
  }
}

/**
 * @param {Refusal} outage
 * @param {Overview | undefined} overview
 */
const outageInFull = ({ status, message }, overview) => [
  html(
    "strong",
    {},
    `The node that serves this page${overview ? `, ${overview.node},` : ""} `,
    status === 0 ? "does not answer. " : "has no figures. ",
  ),
  status !== 0 && `${message} `,
  "Other nodes may be well, and each serves this dashboard. This page keeps trying.",
];
