// Asks the node for its overview each second, and wires the page's controls.

import { askToAct } from "./acts.js";
import { Refusal, getOverview } from "./api.js";
import { setClock } from "./clock.js";
import { Connection } from "./connection.js";
import { byId, inputById, show } from "./dom.js";
import { showHalls } from "./halls.js";
import { watchHolds } from "./held.js";
import { closeInquiry, drawInquiry, inquire, refreshInquiry } from "./inquiry.js";
import { showMatches } from "./matches.js";
import { showNodes } from "./nodes.js";
import { showNotices, toggleNotices } from "./notices.js";
import { showParties } from "./parties.js";
import { showQueue } from "./queue.js";
import { pageSize, queueToOpen, showQueues } from "./queues.js";
import { readPlots } from "./reading.js";
import { askForToken, callsForToken, offerSignIn } from "./sign-in.js";
import { Timeline } from "./timeline.js";
import { showTotals } from "./totals.js";

const betweenPollsMs = 1000;

const timeline = new Timeline();
const connection = new Connection();
/** @type {Overview | undefined} */
let overview;
let rowsShown = pageSize;
/**
 * The queue whose panel is open.
 * @type {number | undefined}
 */
let chosen;
let isChosenByReader = false;
let wasLive = false;
/** Only the latest poll counts. */
let polls = 0;
let nextPoll = 0;

const isSigningIn = () => !byId("sign-in").hidden;

function drawQueues() {
  if (!overview) return;
  const open = overview.queues.find(({ id }) => id === chosen);
  const queue = open && isChosenByReader ? open : queueToOpen(overview, open);
  chosen = queue?.id;
  const [filter, order] = [inputById("filter").value, inputById("order").value];
  showQueues(overview, timeline, { filter, order, chosen, rowsShown });
  showQueue(overview, timeline, queue);
}

function draw() {
  for (const id of ["sought", "find", "pause"]) inputById(id).disabled = !overview;
  byId("board").hidden = !overview;
  wasLive = connection.isLive;
  if (isSigningIn()) {
    byId("top").className = "";
    show("connection");
    return show("outage");
  }
  connection.draw(overview);
  if (!overview) return;
  setClock(overview.present.date, wasLive);
  showNotices(overview, timeline);
  showTotals(timeline);
  drawQueues();
  showNodes(overview, connection.trouble);
  showHalls(overview);
  showParties(overview);
  showMatches(overview);
  drawInquiry();
}

/**
 * Asks at once, and from then on each second.
 * @param {boolean} [evenIfPaused] For the matches of a queue that has just been chosen.
 */
async function poll(evenIfPaused = false) {
  clearTimeout(nextPoll);
  const own = ++polls;
  if (document.hidden || isSigningIn() || (connection.isPaused && !evenIfPaused)) return;
  const askedAbout = chosen;
  const answer = await getOverview(timeline.cursor, askedAbout).catch((error) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
  if (own !== polls) return;

  if (answer instanceof Refusal) {
    connection.outage = answer;
    if (callsForToken(answer)) signOut(answer);
  } else if (connection.isPaused) {
    if (overview) overview.chosen = answer.chosen;
  } else {
    connection.answered();
    timeline.take((overview = answer));
    void refreshInquiry();
  }
  draw();
  nextPoll = setTimeout(poll, chosen === askedAbout ? betweenPollsMs : 0);
}

/** @param {Refusal} refusal */
function signOut(refusal) {
  overview = connection.outage = undefined;
  connection.pause(false);
  /** @type {HTMLDialogElement} */ (byId("act")).close();
  askForToken(refusal);
}

/** @param {number} id */
function choose(id) {
  [chosen, isChosenByReader] = [id, true];
  drawQueues();
  byId("queue").scrollIntoView({ block: "nearest" });
  void poll(true);
}

offerSignIn(poll);
readPlots(timeline, drawQueues);
watchHolds(draw);

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  const id = inputById("sought").value.trim();
  if (id !== "") void inquire(id);
});

byId("close-inquiry").addEventListener("click", closeInquiry);
byId("filter").addEventListener("input", drawQueues);
byId("order").addEventListener("change", drawQueues);

byId("pause").addEventListener("click", () => {
  connection.pause(!connection.isPaused);
  draw();
  void poll();
});

byId("board").addEventListener("click", ({ target }) => {
  const button = target instanceof Element ? target.closest("button") : null;
  if (!button) return;
  const { act, ticket, player, queue, filter, more, notices } = button.dataset;
  if (act !== undefined) askToAct(button.dataset, () => refreshInquiry(true));
  if (ticket !== undefined) void inquire(ticket, "ticket");
  if (player !== undefined) void inquire(player, "player");
  if (filter !== undefined) inputById("filter").value = filter;
  if (more !== undefined) rowsShown += Number(more);
  if (notices !== undefined) toggleNotices();
  queue === undefined ? draw() : choose(Number(queue));
});

document.addEventListener("visibilitychange", () => {
  draw();
  void poll();
});

// A node that hangs gives no event to draw on.
setInterval(() => {
  if (wasLive !== connection.isLive) draw();
  else if (!wasLive && !isSigningIn()) connection.draw(overview);
}, 250);

void poll();
