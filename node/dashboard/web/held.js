// A list that moves under the pointer or the focus cannot be used, so it holds still, and says so.

import { byId, html } from "./dom.js";

/** A finger leaves its hover on whatever it last touched. */
const canHover = matchMedia("(hover: hover)");

/** @template Content */
export class HeldList {
  #id;
  /** @type {Content | undefined} */
  #content;

  /** @param {string} id Of the list's element. */
  constructor(id) {
    this.#id = id;
  }

  get isHeld() {
    const list = document.getElementById(this.#id);
    if (!list) return false;
    if (canHover.matches && list.querySelector("button:hover")) return true;
    return list.querySelector("button:focus-visible") !== null;
  }

  /**
   * What to show: the latest, unless the list is held.
   * @param {Content} latest
   */
  choose(latest) {
    if (!this.isHeld || this.#content === undefined) this.#content = latest;
    return this.#content;
  }

  /** Lets the next content in, for a change that the reader has asked for. */
  release() {
    this.#content = undefined;
  }

  sign(words = "Held while you point") {
    return this.isHeld && html("span", { class: "tag amber held" }, words);
  }
}

/** @param {() => void} redraw Called when a list may have been taken hold of, or let go. */
export function watchHolds(redraw) {
  /** @type {Element[]} */
  let holders = [];
  const look = () => {
    const found = [...byId("board").querySelectorAll("button:hover, button:focus-visible")];
    const isSame = found.length === holders.length && found.every((one) => holders.includes(one));
    holders = found;
    if (!isSame) redraw();
  };
  // Between leaving one button and entering the next, the pointer or the focus is on neither.
  for (const type of ["pointerover", "pointerout", "focusin", "focusout"]) {
    byId("board").addEventListener(type, () => requestAnimationFrame(look));
  }
}
