import { GreenroomError } from "./errors.js";
import { Nodes } from "./nodes.js";
import { webCrypto } from "./platform.js";
import type { Match } from "./types.js";
import { now } from "./waiting.js";

const ed25519 = { name: "Ed25519" };
const fetchTimeoutMs = 5000;
/** In seconds, like the two below. A key that the cluster has retired is trusted this long. */
const keysLife = 300;
/** Keeps made-up key ids from flooding the nodes. */
const leastBetweenFetches = 1;
const mostClockGap = 300;

export interface JoinClaims {
  /** The player's id. */
  sub: string;
  match: string;
  team: string;
  role?: string;
  /** The id of the match's server, if it has one. */
  server?: string;
  /** Unix time. */
  exp: number;
}

/** Those of a Fetch request, or of a Node.js one. */
type RequestHeaders =
  | { get(name: string): string | null }
  | Record<string, string | string[] | undefined>;

function refused(why: string): GreenroomError {
  return new GreenroomError("not_genuine", why);
}

function fromBase64url(text: string): Uint8Array<ArrayBuffer> {
  if (!/^[\w-]*$/.test(text) || text.length % 4 === 1) throw refused("It is not base64url.");
  const bytes = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
}

function objectIn(part: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(new TextDecoder().decode(fromBase64url(part))) as object) };
  } catch {
    throw refused("It is not a JWT.");
  }
}

/**
 * For game servers and allocators: checks what the cluster has signed, with its public keys, and so
 * holds no secret. Throws `not_genuine`, or `unreachable` if it needs a key and no node answers.
 */
export class Verifier {
  readonly #nodes: Nodes;
  #keys = new Map<string, CryptoKey>();
  #fetched = { at: -Infinity, worked: Promise.resolve(false) };

  constructor(options: { nodes: string | readonly string[] }) {
    this.#nodes = new Nodes(options.nodes);
  }

  /** Who holds this join token, which must be for the match `matchId` and not have expired. */
  async joinToken(token: string, matchId: string): Promise<JoinClaims> {
    const [header, payload, signature, ...rest] = String(token).split(".");
    if (!header || !payload || !signature || rest.length > 0) throw refused("It is not a JWT.");
    // The header picks the key and nothing else: the algorithm is Ed25519, whatever it says.
    await this.#check(objectIn(header).kid, `${header}.${payload}`, signature);
    const claims = objectIn(payload) as unknown as JoinClaims;
    if (!(claims.exp > Date.now() / 1000)) throw refused("The join token has expired.");
    if (claims.match !== matchId) throw refused("The join token is for another match.");
    return claims;
  }

  /** The match in a call to a webhook allocator, with its server's token. `body` is as it came. */
  async allocatorCall(headers: RequestHeaders, body: string): Promise<Match & { token: string }> {
    const header = (name: string) =>
      String(typeof headers.get === "function" ? headers.get(name) : Reflect.get(headers, name));
    const sent = header("greenroom-timestamp");
    if (!(Math.abs(Number(sent) - Date.now() / 1000) <= mostClockGap)) {
      throw refused(`The call was not signed within ${mostClockGap} s of now.`);
    }
    await this.#check(header("greenroom-key-id"), `${sent}.${body}`, header("greenroom-signature"));
    return JSON.parse(body) as Match & { token: string };
  }

  async #check(keyId: unknown, text: string, signature: string): Promise<void> {
    const key = await this.#keyNamed(String(keyId));
    const bytes = new TextEncoder().encode(text);
    const { subtle } = await webCrypto();
    if (!key || !(await subtle.verify(ed25519, key, fromBase64url(signature), bytes))) {
      throw refused("It is not signed by this cluster.");
    }
  }

  /** Known keys serve on while they are fetched again, and through an outage. */
  async #keyNamed(id: string): Promise<CryptoKey | undefined> {
    const known = this.#keys.get(id);
    if (now() - this.#fetched.at >= (known ? keysLife : leastBetweenFetches)) {
      this.#fetched = { at: now(), worked: this.#fetchKeys() };
    }
    if (known) return known;
    if (await this.#fetched.worked) return this.#keys.get(id);
    throw new GreenroomError("unreachable", "No node gave its keys.");
  }

  async #fetchKeys(): Promise<boolean> {
    const { subtle } = await webCrypto();
    for (let left = this.#nodes.all.length; left > 0; --left) {
      const node = this.#nodes.next();
      try {
        const signal = AbortSignal.timeout(fetchTimeoutMs);
        const reply = await fetch(`${node.url}/v1/keys`, { signal });
        const { keys } = (await reply.json()) as { keys: (JsonWebKey & { kid: string })[] };
        const imported = new Map<string, CryptoKey>();
        for (const { kid, crv, x = "" } of keys) {
          if (crv !== ed25519.name) continue;
          const point = fromBase64url(x);
          imported.set(kid, await subtle.importKey("raw", point, ed25519, false, ["verify"]));
        }
        this.#keys = imported;
        node.failures = 0;
        return true;
      } catch {
        this.#nodes.rest(node);
      }
    }
    return false;
  }
}
