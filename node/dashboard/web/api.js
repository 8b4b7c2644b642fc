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
 * @param {string} [method]
 * @param {object} [request]
 * @returns {Promise<unknown>}
 */
export async function call(path, method, request) {
  const token = sessionStorage.getItem(tokenKey);
  let response, body;
  try {
    response = await fetch(`v1/${path}`, {
      headers: token === null ? {} : { Authorization: `Bearer ${token}` },
      method,
      body: request && JSON.stringify(request),
      cache: "no-store",
      signal: AbortSignal.timeout(patienceMs),
    });
    // A proxy's refusal is seldom JSON.
    body = await (response.ok ? response.json() : response.json().catch(() => undefined));
  } catch {
    throw new Refusal(0, "No answer came.");
  }
  if (!response.ok) {
    throw new Refusal(response.status, body?.message ?? `The answer was HTTP ${response.status}.`);
  }
  return body;
}

/**
 * @param {number} historyAfter
 * @param {number | undefined} queue Whose own matches are wanted.
 */
export function getOverview(historyAfter, queue) {
  const chosen = queue === undefined ? "" : `&queue=${queue}`;
  return /** @type {Promise<Overview>} */ (call(`overview?history_after=${historyAfter}${chosen}`));
}

/** @param {string} ticket */
export const getExplanation = (ticket) =>
  /** @type {Promise<Explained>} */ (call(`tickets/${encodeURIComponent(ticket)}/explain`));

/** @param {string} player */
export const getPlayer = (player) =>
  /** @type {Promise<Player>} */ (call(`players/${encodeURIComponent(player)}?renew=false`));

/** @param {string} player */
export const getHistory = (player) =>
  /** @type {Promise<Past>} */ (call(`players/${encodeURIComponent(player)}/history?limit=20`));
