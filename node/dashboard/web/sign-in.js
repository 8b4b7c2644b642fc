// Asking for an operator's token, and giving it up.

import { forgetToken, hasToken, keepToken } from "./api.js";
import { byId, inputById, show } from "./dom.js";
import { count } from "./format.js";

/** @import { Refusal } from "./api.js" */

/** Half of what a node takes in all of a request's headers. */
const longestToken = 8192;

/**
 * A token is often copied with the header that it was in.
 * @param {string} pasted
 */
const tokenIn = (pasted) =>
  pasted.replace(/^[\s"']*(authorization:\s*)?(bearer\s+)?|[\s"']+$/gi, "");

/** @param {string} token */
function flawOf(token) {
  if (token.length > longestToken) {
    return `That is ${count(token.length)} characters, which is too long to be a token.`;
  }
  if (/^[!-~]+$/.test(token)) return undefined;
  return "That is not a token, which is one word of letters, digits and punctuation.";
}

/**
 * Whether only another token can help. A proxy may allow smaller headers than a node does.
 * @param {Refusal} refusal
 */
export const callsForToken = ({ status }) =>
  [401, 403].includes(status) || (hasToken() && [400, 413, 431].includes(status));

/** @param {Refusal} refusal */
export function askForToken(refusal) {
  show("refusal", hasToken() && `That token was refused: ${refusal.message}`);
  forgetToken();
  byId("sign-out").hidden = true;
  byId("sign-in").hidden = false;
  byId("token").focus();
}

/** @param {() => void} signedIn */
export function offerSignIn(signedIn) {
  byId("sign-out").hidden = !hasToken();
  byId("sign-in").addEventListener("submit", (event) => {
    event.preventDefault();
    const token = tokenIn(inputById("token").value);
    const flaw = flawOf(token);
    inputById("token").value = "";
    show("refusal", flaw);
    if (flaw) return;
    keepToken(token);
    byId("sign-in").hidden = true;
    byId("sign-out").hidden = false;
    signedIn();
  });
  byId("sign-out").addEventListener("click", () => {
    forgetToken();
    // Nothing that the token has shown stays in the page.
    location.reload();
  });
}
