// Figures as people read them. One that is missing is a dash.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const fine = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const dash = "–";

/** @typedef {number | null | undefined} Figure */

/** @param {Figure} value */
export const count = (value) => (value == null ? dash : whole.format(value));

/** @param {Figure} value */
export const rating = (value) => (value == null ? dash : count(value).replaceAll(",", ""));

/** @param {Figure} value */
export const brief = (value) => (value == null ? dash : (value < 10 ? fine : whole).format(value));

/** @param {Figure} share */
export const percent = (share) => (share == null ? dash : `${brief(100 * share)}%`);

/** @param {Figure} seconds */
export function span(seconds) {
  if (seconds == null) return dash;
  if (seconds < 120) return `${brief(seconds)} s`;
  if (seconds < 7200) return `${brief(seconds / 60)} min`;
  return seconds < 172800 ? `${brief(seconds / 3600)} h` : `${brief(seconds / 86400)} days`;
}

/**
 * @param {number} value
 * @param {string} noun
 */
export const many = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {{ mode: string, region: string }} queue */
export const queueName = ({ mode, region }) =>
  region === "default" ? mode : `${mode} · ${region}`;
