// The table of workers. It holds one page of them, so ten thousand cost the browser little more than ten.

/** @import { Worker } from "./status.d.ts" */
import { find, make, write } from "./dom.js";
import { ABSENT, cpuTime, duration, rough, whole } from "./format.js";

const PAGE_ROWS = 25;
/** Those in trouble come first, so that no crowd hides them. */
const STATES = ["faulty", "silent", "working", "idle", "left"];
const byText = new Intl.Collator("en", { numeric: true }).compare;

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(worker: Worker) => Node | string} cell
 * @property {(a: Worker, b: Worker) => number} compare
 */

/** @type {Column} */
const STATE = {
  title: "State",
  cell: ({ state }) => Object.assign(make("span", state), { className: `pill ${state}` }),
  compare: (a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state),
};

/** @type {Column[]} */
const COLUMNS = [
  {
    title: "Name",
    cell: ({ name }) => Object.assign(make("bdi", name), { title: name }),
    compare: (a, b) => byText(a.name, b.name),
  },
  STATE,
  { title: "Kernel", cell: ({ kernel }) => kernel, compare: (a, b) => byText(a.kernel, b.kernel) },
  figures("Threads", "threads", whole),
  figures("Units/s", "units_per_second", rough),
  figures("Units", "units", whole),
  figures("CPU time", "cpu_seconds", cpuTime),
  figures("Last heard", "seconds_since_heard", (seconds) => `${duration(seconds)} ago`),
  {
    title: "Build",
    cell: ({ build }) => Object.assign(make("bdi", build), { title: build }),
    compare: (a, b) => byText(a.build, b.build),
  },
];

/**
 * @param {string} title
 * @param {"threads" | "units_per_second" | "units" | "cpu_seconds" | "seconds_since_heard"} key
 * @param {(figure: number) => string} format
 * @returns {Column}
 */
function figures(title, key, format) {
  return {
    title,
    cell: (worker) => worker[key] === null ? ABSENT : format(worker[key]),
    compare: (a, b) => (a[key] ?? 0) - (b[key] ?? 0),
  };
}

const filter = find("filter", HTMLInputElement);
const previous = find("previous", HTMLButtonElement);
const next = find("next", HTMLButtonElement);
const headings = find("columns", HTMLElement);

/** @type {Worker[]} */
let all = [];
let order = { column: STATE, sign: 1 };
let page = 0;

/** @param {Worker[]} workers */
export function showWorkers(workers) {
  all = workers;
  const tallies = STATES.map((state) => ({ state, number: all.filter((worker) => worker.state === state).length }));
  const seen = tallies.filter(({ number }) => number > 0);
  write("states", seen.map(({ state, number }) => `${whole(number)} ${state}`).join(" · "));
  turnTo(page);
}

/** @param {Worker} worker */
function row(worker) {
  const cells = COLUMNS.map(({ title, cell }) => {
    const element = make("td", cell(worker));
    // On a phone, each cell has its own label.
    element.dataset.title = title;
    return element;
  });
  return make("tr", ...cells);
}

/** @param {number} wanted */
function turnTo(wanted) {
  const sought = filter.value.trim().toLowerCase();
  const found = all.filter((it) => `${it.name} ${it.kernel} ${it.state} ${it.build}`.toLowerCase().includes(sought));
  found.sort((a, b) => order.sign * order.column.compare(a, b));
  const pages = Math.ceil(found.length / PAGE_ROWS);
  page = Math.max(Math.min(wanted, pages - 1), 0);
  const first = page * PAGE_ROWS;
  const shown = found.slice(first, first + PAGE_ROWS);
  find("workers", HTMLElement).replaceChildren(...shown.map(row));

  const none = all.length > 0 ? "No worker matches." : "None yet: start one with “nqueens worker”.";
  const range = `${whole(first + 1)} to ${whole(first + shown.length)} of ${whole(found.length)}`;
  write("page", pages === 0 ? none : pages > 1 ? range : "");
  previous.hidden = next.hidden = pages < 2;
  previous.disabled = page === 0;
  next.disabled = page === pages - 1;
  COLUMNS.forEach((column, index) => {
    headings.children[index].ariaSort = column !== order.column ? null : order.sign > 0 ? "ascending" : "descending";
  });
}

for (const column of COLUMNS) {
  const button = make("button", column.title);
  button.addEventListener("click", () => {
    order = { column, sign: column === order.column ? -order.sign : 1 };
    turnTo(0);
  });
  headings.append(make("th", button));
}
filter.addEventListener("input", () => turnTo(0));
previous.addEventListener("click", () => turnTo(page - 1));
next.addEventListener("click", () => turnTo(page + 1));
