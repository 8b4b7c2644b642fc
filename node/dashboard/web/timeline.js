// The cluster's recent past, by the calendar: the moments that the node has noted, and the present.

const keptSeconds = 15 * 60;
const shortestSpan = 30;
/** Moments are 3 s apart, and a takeover adds up to 2 s. */
const longestStep = 5;
/** Less than this is a takeover, through which requests are held. */
const shortestOutage = 3;

/** @typedef {{ waiting: number, median: number, longest: number, ratings: number[] }} Pulse */
/** @typedef {Omit<PackedMoment, "queues"> & { queues: Map<number, Pulse> }} Moment */
/** @typedef {{ time: number, date: number, moment?: Moment }} Place Without a moment, it is a gap. */
/** @typedef {[date: number, value: number | undefined]} Point */
/** @typedef {{ from: number, to: number, stoodStill: number }} Gap */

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

/**
 * A new sequencer's calendar may be behind the last one's. What came before is then moved back.
 * @param {Moment[]} moments
 * @returns {Place[]}
 */
function placesOf(moments) {
  /** @type {Place[]} */
  const places = [];
  let shift = 0;
  for (const moment of [...moments].reverse()) {
    const later = places.at(-1);
    if (later) {
      const latest = later.date - (later.time - moment.time);
      shift = Math.min(shift, latest - moment.date);
    }
    places.push({ time: moment.time, date: moment.date + shift, moment });
  }
  return places.reverse();
}

export class Timeline {
  /** @type {Moment[]} */
  #noted = [];
  /** @type {Place[]} */
  #places = [];
  /**
   * On the cluster's clock, so that it stays with its moment as others come and go.
   * @type {number | undefined}
   */
  #pointedTime;
  /** @type {Moment} */
  present = { time: 0, date: 0, waiting: 0, tickets: 0, matches: 0, queues: new Map() };
  /** Where the plots begin. */
  start = 0;
  /**
   * The stretches of which the node has no figures, oldest first.
   * @type {Gap[]}
   */
  gaps = [];

  /** The time of the last moment that the node has sent. */
  get cursor() {
    return this.#noted.at(-1)?.time ?? 0;
  }

  /** Of every series. */
  get length() {
    return this.#places.length;
  }

  /** Those gaps in which no node was at work. */
  get outages() {
    return this.gaps.filter(({ stoodStill }) => stoodStill >= shortestOutage);
  }

  /** The index of the point that is being read, unless that is the present. */
  get pointed() {
    const time = this.#pointedTime;
    return time === undefined ? undefined : this.#places.findIndex((place) => place.time >= time);
  }

  /** @param {number | undefined} index */
  pointAt(index) {
    const isPast = index !== undefined && index < this.length - 1;
    this.#pointedTime = isPast ? this.#places[index]?.time : undefined;
  }

  /**
   * The index of the point that is nearest to a share of the plots' width, or of the gap it is in.
   * @param {number} share
   */
  indexAcross(share) {
    const date = this.start + share * (this.present.date - this.start);
    const gap = this.gaps.find(({ from, to }) => from < date && date < to);
    const wanted = gap ? (Math.max(gap.from, this.start) + gap.to) / 2 : date;
    const distances = this.#places.map((place) => Math.abs(place.date - wanted));
    return distances.indexOf(Math.min(...distances));
  }

  /** @param {Overview} overview */
  take({ present, history }) {
    // A clock that has gone back belongs to another journal.
    if (present.time < this.cursor) [this.#noted, this.#pointedTime] = [[], undefined];
    const fresh = history.filter(({ time }) => time > this.cursor).map(unpack);
    this.present = unpack(present);

    // One moment from before the plots begin is kept, for a gap that began before they do.
    const oldest = present.date - keptSeconds;
    const all = placesOf([...this.#noted, ...fresh, this.present]);
    const kept = all.slice(Math.max(0, all.findIndex(({ date }) => date >= oldest) - 1));
    this.#noted = kept.slice(0, -1).flatMap(({ moment }) => moment ?? []);
    this.start = Math.max(oldest, Math.min(kept[0]?.date ?? oldest, present.date - shortestSpan));

    this.gaps = [];
    this.#places = [];
    kept.forEach((place, index) => {
      const before = kept[index - 1];
      if (before && place.date - before.date > longestStep) {
        const stoodStill = place.date - before.date - (place.time - before.time);
        this.gaps.push({ from: before.date, to: place.date, stoodStill });
        const date = (Math.max(before.date, this.start) + place.date) / 2;
        this.#places.push({ time: (before.time + place.time) / 2, date });
      }
      const isThePresentAgain = place.moment !== this.present && place.time === present.time;
      if (place.date >= this.start && !isThePresentAgain) this.#places.push(place);
    });
  }

  /**
   * @param {(moment: Moment) => number | undefined} read
   * @returns {Point[]}
   */
  series(read) {
    return this.#places.map(({ date, moment }) => [date, moment && read(moment)]);
  }

  /**
   * How fast a total rose, each point over the three intervals before it, or since a gap.
   * @param {(moment: Moment) => number} read
   * @returns {Point[]}
   */
  rate(read) {
    let runStart = 0;
    return this.#places.map(({ date, moment }, index) => {
      if (!moment) runStart = index + 1;
      const before = this.#places[Math.max(runStart, index - 3)];
      if (!moment || !before?.moment || before.date >= date) return [date, undefined];
      return [date, (read(moment) - read(before.moment)) / (date - before.date)];
    });
  }
}
