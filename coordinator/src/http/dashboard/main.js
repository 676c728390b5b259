// Polls the coordinator, and says when it is gone.

/** @import { Status } from "./status.d.ts" */
import { showThroughput } from "./chart.js";
import { find, notify, write } from "./dom.js";
import { percent } from "./format.js";
import { showMap } from "./map.js";
import { showSummary } from "./summary.js";
import { showWorkers } from "./workers.js";

const PAUSE_MS = 1000;
/** For a status of megabytes. It is within the five seconds for which a finished coordinator still answers. */
const LONG_PAUSE_MS = 2500;
const MANY_WORKERS = 1000;
const ANSWER_TIMEOUT_MS = 8000;
const DOWNLOAD_TIMEOUT_MS = 60_000;

/** @type {{ status: Status, at: Date } | undefined} */
let latest;

/** @returns {Promise<Status>} */
async function fetchStatus() {
  // `fetch` refuses a URL with a password, which a relative one would inherit from the page's.
  const url = new URL(`status.json${location.search}`, location.origin + location.pathname);
  const request = new AbortController();
  let timer = setTimeout(() => request.abort(), ANSWER_TIMEOUT_MS);
  try {
    const response = await fetch(url, { signal: request.signal });
    if (!response.ok) throw response;
    clearTimeout(timer);
    timer = setTimeout(() => request.abort(), DOWNLOAD_TIMEOUT_MS);
    return await response.json();
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @param {string} state
 * @param {"good" | "bad"} tone
 */
function showLink(state, tone) {
  write("link", state);
  find("link", HTMLElement).className = `pill ${tone}`;
  find("run", HTMLElement).classList.toggle("stale", tone === "bad");
  const run = latest ? `N = ${latest.status.n}` : "nqueens";
  document.title = `${latest && state === "Live" ? percent(latest.status.progress) : state} · ${run}`;
}

/** @param {Status} status */
function showRun(status) {
  latest = { status, at: new Date() };
  find("run", HTMLElement).hidden = false;
  notify("gone", "");
  showLink(status.count === null ? "Live" : "Finished", "good");
  showSummary(status);
  showMap(status.map);
  const inHand = status.cpu_seconds_in_hand_by_worker;
  showWorkers(status.workers.map((it) => ({ ...it, cpu_seconds: it.cpu_seconds + (inHand[it.id] ?? 0) })));
  showThroughput(status.throughput);
}

/** @param {unknown} failure */
function showGone(failure) {
  if (latest?.status.count) {
    write("time-left-note", "the coordinator is gone; its count stands");
    return;
  }
  const refused = failure instanceof Response && failure.status === 401;
  const cause = refused ? "The coordinator has another key: open the link in its log." : "The coordinator is gone.";
  const age = latest ? ` These figures are from ${latest.at.toLocaleString()}.` : "";
  notify("gone", `${cause}${age} This page keeps trying.`);
  showLink("Disconnected", "bad");
}

async function poll() {
  try {
    await fetchStatus().then(showRun, showGone);
  } finally {
    setTimeout(poll, (latest?.status.workers.length ?? 0) > MANY_WORKERS ? LONG_PAUSE_MS : PAUSE_MS);
  }
}

poll();
