// Asks the node for its overview each second, and wires the page's controls.

import { askToAct } from "./acts.js";
import { Refusal, forgetToken, getOverview, hasToken, keepToken } from "./api.js";
import { byId, html, inputById, named, show } from "./dom.js";
import { showHalls } from "./halls.js";
import { closeInquiry, inquire, refreshInquiry, updatePlayer } from "./inquiry.js";
import { showMatches } from "./matches.js";
import { showNodes } from "./nodes.js";
import { showNotices } from "./notices.js";
import { showParties } from "./parties.js";
import { showQueue } from "./queue.js";
import { busiestQueue, pageSize, showQueues } from "./queues.js";
import { Timeline } from "./timeline.js";
import { showTotals } from "./totals.js";

const betweenPollsMs = 1000;

const timeline = new Timeline();
/** @type {Overview | undefined} */
let overview;
let answeredAt = new Date();
/** @type {Refusal | undefined} */
let outage;
let paused = false;
let rowsShown = pageSize;
/** @type {number | undefined} */
let chosen;
/** @type {number | undefined} */
let pointed;

function drawQueues() {
  if (!overview) return;
  const queue = overview.queues.find(({ id }) => id === chosen) ?? busiestQueue(overview);
  chosen = queue?.id;
  const [filter, order] = [inputById("filter").value, inputById("order").value];
  showQueues(overview, timeline, { filter, order, chosen, rowsShown });
  showQueue(overview, timeline, queue, pointed);
}

function drawConnection() {
  const node = overview ? named(overview.node) : "the node";
  const [tone, words] = outage
    ? ["red", "No figures from "]
    : paused
      ? ["amber", "Paused, at "]
      : ["green", "Live, from "];
  show("connection", html("span", { class: `dot ${tone}` }, words, node));
  byId("board").classList.toggle("stale", outage !== undefined);
  if (overview) showNodes(overview, outage && (outage.status === 0 ? "no answer" : "cut off"));
  if (!outage) return show("outage");
  show(
    "outage",
    html(
      "strong",
      {},
      `The node that serves this page${overview ? `, ${overview.node},` : ""} `,
      outage.status === 0 ? "does not answer. " : "has no figures. ",
    ),
    outage.status !== 0 && `${outage.message} `,
    overview && `What is below is from ${answeredAt.toLocaleTimeString()}. `,
    "Other nodes may be well, and each serves this dashboard. This page keeps trying.",
  );
}

/** @param {Overview} latest */
function drawBoard(latest) {
  overview = latest;
  answeredAt = new Date();
  timeline.take(latest);
  byId("board").hidden = false;
  showNotices(latest);
  showTotals(timeline);
  drawQueues();
  // A list that moves under the pointer or the focus cannot be used.
  if (!byId("halls").matches(":has(button:hover, :focus-visible)")) showHalls(latest);
  if (!byId("parties").matches(":has(button:hover, :focus-visible)")) showParties(latest);
  if (!byId("matches").matches(":has(button:hover, :focus-visible)")) showMatches(latest);
}

/** @param {Refusal} refusal */
function askForToken(refusal) {
  show("refusal", hasToken() && `That token was refused: ${refusal.message}`);
  forgetToken();
  show("outage");
  show("connection");
  byId("board").hidden = true;
  byId("sign-in").hidden = false;
  byId("token").focus();
}

async function poll() {
  try {
    if (!paused && !document.hidden) {
      const latest = await getOverview(timeline.cursor);
      outage = undefined;
      if (!paused) drawBoard(latest);
      void refreshInquiry();
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.status === 401 || error.status === 403) return askForToken(error);
    outage = error;
  }
  drawConnection();
  setTimeout(poll, betweenPollsMs);
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  keepToken(inputById("token").value.trim());
  inputById("token").value = "";
  byId("sign-in").hidden = true;
  void poll();
});

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  const id = inputById("sought").value.trim();
  if (id !== "") void inquire(id);
});

byId("close-inquiry").addEventListener("click", closeInquiry);
byId("filter").addEventListener("input", drawQueues);
byId("order").addEventListener("change", drawQueues);

byId("pause").addEventListener("click", () => {
  paused = !paused;
  show("pause", paused ? "Resume" : "Pause");
  drawConnection();
});

byId("board").addEventListener("click", ({ target }) => {
  const button = target instanceof Element ? target.closest("button") : null;
  const { ticket, player, queue, filter, more } = button?.dataset ?? {};
  if (button?.dataset.act !== undefined) askToAct(button.dataset, updatePlayer);
  if (ticket !== undefined) void inquire(ticket, "ticket");
  if (player !== undefined) void inquire(player, "player");
  if (filter !== undefined) inputById("filter").value = filter;
  if (more !== undefined) rowsShown += Number(more);
  if (queue !== undefined) chosen = Number(queue);
  drawQueues();
  if (queue !== undefined) byId("queue-title").scrollIntoView({ block: "nearest" });
});

for (const type of /** @type {const} */ (["pointermove", "pointerleave"])) {
  byId("queue").addEventListener(type, ({ target, clientX }) => {
    const box =
      target instanceof Element
        ? target.closest(".plot > svg")?.getBoundingClientRect()
        : undefined;
    const share = box && (clientX - box.left) / box.width;
    if (share === pointed) return;
    pointed = share;
    drawQueues();
  });
}

void poll();
