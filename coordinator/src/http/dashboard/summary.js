// The headline, the four figures below it, and the notices above it.

/** @import { Interval, Status } from "./status.d.ts" */
import { find, make, notify, write } from "./dom.js";
import {
  ABSENT,
  cpuTime,
  DAY,
  forecastDuration,
  HOUR,
  percent,
  plural,
  scientific,
  twoDigits,
  whole,
} from "./format.js";

const MOST_LISTED = 8;
/** A smaller error of the projection does not show in its three digits. */
const LEAST_ERROR = 0.001;

/** @param {Status} status */
export function showSummary(status) {
  write("board", status.part ? `A part of N = ${status.n}` : `N = ${status.n}`);
  write("plan", `plan: ${status.plan}`);
  showHeadline(status);
  showNotices(status);
  const figures = { "time-left": timeLeft, cpu, projection, workforce };
  for (const [id, describe] of Object.entries(figures)) {
    const [figure, note] = describe(status);
    write(id, figure);
    write(`${id}-note`, note);
  }
}

/** @param {Status} status */
function showHeadline({ n, part, count, progress, units, verified_units: verified }) {
  const solutions = part ? `Solutions in this part, not the total for N = ${n}` : "Solutions";
  find("run", HTMLElement).classList.toggle("finished", count !== null);
  write("headline-title", count === null ? "Progress" : solutions);
  write("headline", count ?? percent(progress));
  find("progress", HTMLProgressElement).value = progress;
  const parts = [`${whole(units.done)} of ${plural(units.total, "unit")} done`];
  if (units.leased > 0) parts.push(`${whole(units.leased)} leased`);
  const share = verified / units.done;
  if (verified > 0) parts.push(`${share < 0.001 ? "under 0.1%" : percent(share)} verified (${whole(verified)})`);
  if (units.unverified > 0) parts.push(`${whole(units.unverified)} to verify`);
  parts.push(units.disputed > 0 ? `${whole(units.disputed)} disputed` : "no disputes");
  write("units", parts.join(" · "));
}

/** @param {Status} status */
function showNotices({ waiting_for: cause, troubled_units: troubled, disputes, units, convictions }) {
  notify("waiting", cause === null ? "" : `Waiting for ${cause}.`);
  notify("troubled", troubled.length === 0 ? "" : `Units that workers keep losing: ${firstFew(troubled)}.`);
  const faulty = convictions.map(({ name, cause }) => `${name} (${cause})`);
  notify("faulty", faulty.length === 0 ? "" : `Found faulty: ${firstFew(faulty)}.`);
  find("disputes", HTMLElement).hidden = disputes.length === 0;
  write("disputes-title", `Results disagree in ${plural(units.disputed, "unit")}`);
  const items = disputes.map(({ unit, claims }) =>
    make("li", `Unit ${unit}: ${claims.map(({ worker, count }) => `${worker} says ${count}`).join(", ")}`)
  );
  find("disputes-list", HTMLElement).replaceChildren(...items);
}

/** @param {(string | number)[]} items */
function firstFew(items) {
  return items.slice(0, MOST_LISTED).join(", ") + (items.length > MOST_LISTED ? " and others" : "");
}

/** @typedef {(status: Status) => [figure: string, note: string]} Figure */

/**
 * Nothing where both ends read the same.
 * @param {Interval} range
 * @param {(end: number) => string} format
 */
function likely({ low, high }, format) {
  return format(low) === format(high) ? [] : [`likely ${format(low)} to ${format(high)}`];
}

/** @type {Figure} */
function timeLeft({ count, seconds_left: seconds, seconds_left_range: range, cpu_seconds_left: cpuLeft }) {
  if (count !== null) return ["None", "the count has ended"];
  if (seconds === null || range === null) {
    return [ABSENT, cpuLeft === null ? "unknown until more results are in" : "unknown while nothing is counted"];
  }
  const notes = likely(range, forecastDuration);
  // A time of day, or a date, is named only once the range is about as narrow.
  const [end, width] = [new Date(Date.now() + seconds * 1000), range.high - range.low];
  if (width < 2 * HOUR) notes.push(`ends around ${end.toLocaleTimeString([], { timeStyle: "short" })}`);
  else if (width < 2 * DAY) notes.push(`ends around ${end.toLocaleDateString([], { dateStyle: "medium" })}`);
  return [forecastDuration(seconds), notes.join("\n")];
}

/** @type {Figure} */
function cpu(
  { cpu_seconds: stored, cpu_seconds_in_hand: inHand, cpu_seconds_left: left, cpu_seconds_left_range: range },
) {
  const spent = cpuTime(stored + inHand);
  if (!left || range === null) return [spent, inHand >= 1 ? `${cpuTime(inHand)} of it on units in hand` : ""];
  /** @type {[(seconds: number) => string, string]} */
  const [format, unit] = left < HOUR ? [forecastDuration, ""] : [(seconds) => twoDigits(seconds / HOUR), " core-hours"];
  return [spent, [`about ${format(left)}${unit} to go`, ...likely(range, format)].join("\n")];
}

/** @type {Figure} */
function projection({ count, part, projection }) {
  if (projection === null) return [ABSENT, count === null ? "needs more results" : "the count is exact"];
  const { total, error } = projection;
  const range = error > LEAST_ERROR * total ? ` ± ${twoDigits(100 * error / total)}%` : "";
  return [`≈ ${scientific(total)}`, `solutions${part ? " in this part" : ""}${range}`];
}

/** @type {Figure} */
function workforce({ workers }) {
  const present = workers.filter(({ state }) => state === "working" || state === "idle");
  const threads = present.reduce((sum, worker) => sum + (worker.threads ?? 0), 0);
  return [whole(present.length), `with ${plural(threads, "thread")}`];
}
