// What an operator can do. Each act asks first, in a dialog that names what it is done to.

import { Refusal, call } from "./api.js";
import { byId, html, inputById, named, show } from "./dom.js";
import { queueName } from "./format.js";

/**
 * @typedef {object} Answers
 * @property {string} words
 * @property {string} choice
 *
 * @typedef {object} Act
 * @property {string} label
 * @property {string} effect
 * @property {string} [wordsLabel]
 * @property {string} [choiceLabel]
 * @property {(region: string) => [value: string, label: string][]} [choices]
 * @property {(id: string, answers: Answers) => Promise<unknown>} send Its id is percent-encoded.
 */

/** @type {[string, string][]} */
const lengths = [
  ["600", "10 minutes"],
  ["3600", "1 hour"],
  ["86400", "1 day"],
  ["604800", "7 days"],
  ["2592000", "30 days"],
];

/**
 * @param {string} label
 * @param {string} state
 * @param {string} effect
 * @returns {Act}
 */
const queueAct = (label, state, effect) => ({
  label,
  effect,
  wordsLabel: "Message for players",
  choiceLabel: "Where",
  choices: (region) =>
    region === "default"
      ? [["", "Every region"]]
      : [
          [region, `Only ${region}`],
          ["", "Every region"],
        ],
  send: (mode, { words, choice }) =>
    call(`queues/${mode}`, "PUT", { state, region: choice || undefined, message: words }),
});

/** @type {Record<string, Act>} */
const acts = {
  pause: queueAct(
    "Pause queue",
    "paused",
    "It takes tickets and makes no matches. Nobody times out meanwhile.",
  ),
  close: queueAct(
    "Close queue",
    "closed",
    "It refuses new tickets, and ends all that wait. Running matches go on.",
  ),
  open: queueAct("Open queue", "open", "It takes tickets and makes matches again."),
  end: {
    label: "End ticket",
    effect: "The ticket is cancelled, and nobody is penalised.",
    send: (ticket) => call(`tickets/${ticket}`, "DELETE", { penalty: false }),
  },
  ban: {
    label: "Ban player",
    effect:
      "Their ticket ends, they leave their hall and their party, and every mode refuses them.",
    wordsLabel: "Reason, which they are not shown",
    choiceLabel: "How long",
    choices: () => [...lengths.slice(1), ["", "For good"]],
    send: (player, { words, choice }) =>
      call(`players/${player}/ban`, "PUT", { for: Number(choice) || undefined, reason: words }),
  },
  unban: {
    label: "Lift ban",
    effect: "They can queue again at once.",
    send: (player) => call(`players/${player}/ban`, "DELETE"),
  },
  cooldown: {
    label: "Set cooldown",
    effect: "They cannot make a new ticket until it has passed.",
    choiceLabel: "How long",
    choices: () => lengths,
    send: (player, { choice }) =>
      call(`players/${player}/cooldown`, "PUT", { for: Number(choice) }),
  },
  forgive: {
    label: "Lift cooldown",
    effect: "They can queue again at once, and their earlier cooldowns are forgotten.",
    send: (player) => call(`players/${player}/cooldown`, "DELETE"),
  },
};

/**
 * @param {string} name Of an act.
 * @param {string} id Of its mode, ticket or player.
 * @param {string} [region]
 */
export const actButton = (name, id, region) =>
  html(
    "button",
    { "data-key": name, "data-act": name, "data-id": id, "data-region": region },
    acts[name]?.label,
  );

const dialog = /** @type {HTMLDialogElement} */ (byId("act"));

/**
 * Opens the dialog for a button that `actButton` made.
 * @param {DOMStringMap} button
 * @param {() => void} done
 */
export function askToAct({ act: name = "", id = "", region }, done) {
  const act = acts[name];
  if (!act) return;
  const choices = act.choices?.(region ?? "") ?? [];
  show("act-title", `${act.label}: `, named(region ? queueName({ mode: id, region }) : id));
  show("act-effect", act.effect);
  show("act-words-label", act.wordsLabel);
  show("act-choice-label", act.choiceLabel);
  show("act-choice", ...choices.map(([value, label]) => html("option", { value }, label)));
  show("act-refusal");
  show("act-confirm", act.label);
  byId("act-words-row").hidden = !act.wordsLabel;
  byId("act-choice-row").hidden = choices.length < 2;
  inputById("act-words").value = "";
  inputById("act-choice").value = choices[0]?.[0] ?? "";

  byId("act-form").onsubmit = async (event) => {
    event.preventDefault();
    const answers = { words: inputById("act-words").value, choice: inputById("act-choice").value };
    try {
      await act.send(encodeURIComponent(id), answers);
      done();
      dialog.close();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const isUnknown = error.status === 0 || error.status === 503;
      show(
        "act-refusal",
        error.message,
        isUnknown && " It may have been done, and is safe to repeat.",
      );
    }
  };
  byId("act-cancel").onclick = () => dialog.close();
  dialog.showModal();
}
