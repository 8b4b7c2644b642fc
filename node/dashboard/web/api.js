// Calls to the node that served the page.

const tokenKey = "greenroom-token";
const patienceMs = 5000;

/** A call that was not answered with 200. Its status is zero if no answer came. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(tokenKey) !== null;

/** @param {string} token */
export const keepToken = (token) => sessionStorage.setItem(tokenKey, token);

export const forgetToken = () => sessionStorage.removeItem(tokenKey);

/**
 * @param {string} path Below /v1/, percent-encoded.
 * @returns {Promise<unknown>}
 */
async function get(path) {
  const token = sessionStorage.getItem(tokenKey);
  let response, body;
  try {
    response = await fetch(`v1/${path}`, {
      headers: token === null ? {} : { Authorization: `Bearer ${token}` },
      cache: "no-store",
      signal: AbortSignal.timeout(patienceMs),
    });
    body = await response.json();
  } catch {
    throw new Refusal(0, "No answer came.");
  }
  if (!response.ok) throw new Refusal(response.status, body.message);
  return body;
}

/** @param {number} historyAfter */
export const getOverview = (historyAfter) =>
  /** @type {Promise<Overview>} */ (get(`overview?history_after=${historyAfter}`));

/** @param {string} ticket */
export const getExplanation = (ticket) =>
  /** @type {Promise<Explained>} */ (get(`tickets/${encodeURIComponent(ticket)}/explain`));

/** @param {string} player */
export const getPlayer = (player) =>
  /** @type {Promise<Player>} */ (get(`players/${encodeURIComponent(player)}`));
