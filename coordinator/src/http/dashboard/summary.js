// The headline, the four figures below it, and the notices above it.

/** @import { Status } from "./status.d.ts" */
import { find, make, notify, write } from "./dom.js";
import { ABSENT, duration, percent, plural, rough, scientific, whole } from "./format.js";

const MOST_TROUBLED = 8;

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
function showHeadline({ n, part, count, progress, units }) {
  const solutions = part ? `Solutions in this part, not the total for N = ${n}` : "Solutions";
  find("run", HTMLElement).classList.toggle("finished", count !== null);
  write("headline-title", count === null ? "Progress" : solutions);
  write("headline", count ?? percent(progress));
  find("progress", HTMLProgressElement).value = progress;
  const parts = [`${whole(units.done)} of ${plural(units.total, "unit")} done`];
  if (units.leased > 0) parts.push(`${whole(units.leased)} leased`);
  if (units.unverified > 0) parts.push(`${whole(units.unverified)} to verify`);
  parts.push(units.disputed > 0 ? `${whole(units.disputed)} disputed` : "no disputes");
  write("units", parts.join(" · "));
}

/** @param {Status} status */
function showNotices({ waiting_for: cause, troubled_units: troubled, disputes, units }) {
  notify("waiting", cause === null ? "" : `Waiting for ${cause}.`);
  const listed = troubled.slice(0, MOST_TROUBLED).join(", ") + (troubled.length > MOST_TROUBLED ? " and others" : "");
  notify("troubled", listed && `Units that workers keep losing: ${listed}.`);
  find("disputes", HTMLElement).hidden = disputes.length === 0;
  write("disputes-title", `Results disagree in ${plural(units.disputed, "unit")}`);
  const items = disputes.map(({ unit, claims }) =>
    make("li", `Unit ${unit}: ${claims.map(({ worker, count }) => `${worker} says ${count}`).join(", ")}`)
  );
  find("disputes-list", HTMLElement).replaceChildren(...items);
}

/** @typedef {(status: Status) => [figure: string, note: string]} Figure */

/** @type {Figure} */
function timeLeft({ count, seconds_left: seconds }) {
  if (count !== null) return ["None", "the count has ended"];
  if (seconds === null) return [ABSENT, "unknown until results come in"];
  const end = new Date(Date.now() + seconds * 1000);
  const when = seconds < 20 * 3600
    ? end.toLocaleTimeString([], { timeStyle: "short" })
    : end.toLocaleDateString([], { dateStyle: "medium" });
  return [duration(Math.ceil(seconds)), Number.isNaN(end.getTime()) ? "at the present speed" : `ends around ${when}`];
}

/** @type {Figure} */
function cpu({ cpu_seconds: spent, cpu_seconds_left: left }) {
  return [duration(spent), left ? `about ${duration(left)} to go` : ""];
}

/** @type {Figure} */
function projection({ count, part, projection }) {
  if (projection === null) return [ABSENT, count === null ? "needs more results" : "the count is exact"];
  const { total, error } = projection;
  const range = total > 0 ? `± ${rough(100 * error / total)}%` : "";
  return [`≈ ${scientific(total)}`, `solutions${part ? " in this part" : ""} ${range}`];
}

/** @type {Figure} */
function workforce({ workers }) {
  const present = workers.filter(({ state }) => state === "working" || state === "idle");
  const threads = present.reduce((sum, worker) => sum + (worker.threads ?? 0), 0);
  return [whole(present.length), `with ${plural(threads, "thread")}`];
}
