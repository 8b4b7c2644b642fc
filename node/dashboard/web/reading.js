// Which moment of the plots is being read, by pointer or by keyboard.

import { byId } from "./dom.js";

/** @import { Timeline } from "./timeline.js" */

/** @type {Record<string, number>} */
const stepsByKey = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -20,
  PageUp: 20,
  Home: -Infinity,
  End: Infinity,
  Escape: Infinity,
};

/** @param {Event} event */
const plotOf = ({ target }) => (target instanceof Element ? target.closest(".plot > svg") : null);

/**
 * @param {Timeline} timeline
 * @param {() => void} redraw
 */
export function readPlots(timeline, redraw) {
  /** @param {number | undefined} index */
  const point = (index) => {
    const before = timeline.pointed;
    timeline.pointAt(index);
    if (timeline.pointed !== before) redraw();
  };
  const panel = byId("queue");
  for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
    panel.addEventListener(type, (event) => {
      const box = plotOf(event)?.getBoundingClientRect();
      point(box && timeline.indexAcross((event.clientX - box.left) / box.width));
    });
  }
  panel.addEventListener("pointerleave", ({ pointerType }) => {
    if (pointerType !== "touch") point(undefined);
  });
  panel.addEventListener("focusout", (event) => plotOf(event) && point(undefined));
  panel.addEventListener("keydown", (event) => {
    const step = stepsByKey[event.key];
    if (step === undefined || !plotOf(event) || event.altKey || event.metaKey) return;
    event.preventDefault();
    point(Math.max(0, (timeline.pointed ?? timeline.length - 1) + step));
  });
}
