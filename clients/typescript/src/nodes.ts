import { now } from "./waiting.js";

const firstPause = 0.1;
const longestPause = 2;

export interface ClusterNode {
  /** An `http:` or `https:` URL, with no slash at its end. */
  readonly url: string;
  failures: number;
  notBefore: number;
}

function baseUrl(given: string): string {
  const text = given.includes("://") ? given.replace(/^ws/i, "http") : `http://${given}`;
  try {
    const url = new URL(text);
    if (/^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/\/+$/, "");
  } catch {
    // The error below says more than the parser's.
  }
  throw new TypeError(
    `${JSON.stringify(given)} is not a node's URL, such as http://127.0.0.1:7400`,
  );
}

/** Which node to try next, and when. */
export class Nodes {
  readonly all: readonly ClusterNode[];

  constructor(urls: string | readonly string[]) {
    const nodes = [urls].flat().map((url) => ({ url: baseUrl(url), failures: 0, notBefore: 0 }));
    if (nodes.length === 0) throw new TypeError("nodes needs at least one URL");
    // Every player has the same list, and should not come to the same node.
    this.all = [...nodes.splice(Math.floor(Math.random() * nodes.length)), ...nodes];
  }

  /** The one that has rested longest. */
  next(): ClusterNode {
    return this.all.reduce((best, node) => (node.notBefore < best.notBefore ? node : best));
  }

  /** Leaves a node alone for as long as it asked, or else for longer after each failure. */
  rest(node: ClusterNode, asked = 0): void {
    const pause = Math.min(firstPause * 2 ** node.failures++, longestPause);
    node.notBefore = now() + Math.max(asked, pause * (0.5 + Math.random() / 2));
  }
}
