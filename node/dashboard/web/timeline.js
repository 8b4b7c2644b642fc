// The cluster's recent past: the moments that the node has noted, and the present.

const keptSeconds = 15 * 60;
const shortestSpan = 30;

/** @typedef {{ waiting: number, median: number, longest: number, ratings: number[] }} Pulse */
/** @typedef {{ time: number, tickets: number, matches: number, queues: Map<number, Pulse> }} Moment */
/** @typedef {[time: number, value: number | undefined]} Point */

/**
 * @param {PackedMoment} packed
 * @returns {Moment}
 */
function unpack(packed) {
  const queues = new Map();
  for (const [id, waiting, median, longest, ...ratings] of packed.queues) {
    queues.set(id, { waiting, median, longest, ratings });
  }
  return { ...packed, queues };
}

export class Timeline {
  /** @type {Moment[]} */
  #noted = [];
  /** @type {Moment} */
  present = { time: 0, tickets: 0, matches: 0, queues: new Map() };

  /** The time of the last moment that the node has sent. */
  get cursor() {
    return this.#noted.at(-1)?.time ?? 0;
  }

  /** Where the plots begin. */
  get start() {
    return Math.min(this.#noted[0]?.time ?? Infinity, this.present.time - shortestSpan);
  }

  /** @param {Overview} overview */
  take({ present, history }) {
    // A clock that has gone back belongs to another journal.
    if (present.time < this.cursor) this.#noted = [];
    const fresh = history.filter(({ time }) => time > this.cursor).map(unpack);
    this.#noted = [...this.#noted, ...fresh].filter(
      ({ time }) => time > present.time - keptSeconds,
    );
    this.present = unpack(present);
  }

  /**
   * @param {(moment: Moment) => number | undefined} read
   * @returns {Point[]}
   */
  series(read) {
    return [...this.#noted, this.present].map((moment) => [moment.time, read(moment)]);
  }

  /**
   * How fast a total rose, each point over the three intervals before it.
   * @param {(moment: Moment) => number} read
   * @returns {Point[]}
   */
  rate(read) {
    return [...this.#noted, this.present].map((moment, index) => {
      const before = this.#noted[Math.max(0, index - 3)];
      if (!before || before.time >= moment.time) return [moment.time, undefined];
      return [moment.time, (read(moment) - read(before)) / (moment.time - before.time)];
    });
  }
}
