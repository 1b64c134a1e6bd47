// The address says what is shown: #project=…&session=…&checkpoint=…&message=…&q=…

/** @import { Original, Overview, Session, SessionPage } from "./api" */
/** @import { Attributes } from "./dom.js" */
import { byID, folder, query, quiet, show } from "./dom.js";
import { showOverview, showResults } from "./overview.js";
import { showCheckpoint, showContext } from "./session.js";

const pollMilliseconds = 2000;
const input = /** @type {HTMLInputElement} */ (byID("query"));

/** @type {() => Record<string, string | undefined>} */
const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @type {<T>(name: string, values: Attributes, signal: AbortSignal) => Promise<T>} */
async function get(name, values, signal) {
  const response = await fetch(`api/${name}?${query(values)}`, { signal });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @type {(open: Session, signal: AbortSignal) => Promise<void>} */
async function loadSession(open, signal) {
  const key = { project: open.project, session: open.id };
  /** @type {SessionPage} */
  const page = await get("session", { ...key, checkpoint: route().checkpoint }, signal);
  showContext(open, page);

  const shown = page.checkpoints?.find((c) => c.summary !== undefined);
  const chosen = Math.min(Number(route().message) || 0, open.messages);
  const range = chosen ? { through: chosen } : { after: shown?.after, through: shown?.through || open.messages };
  /** @type {Original[] | null} */
  const originals = range.through ? await get("originals", { ...key, ...range }, signal) : null;
  showCheckpoint(open, page.checkpoints ?? [], originals ?? [], chosen);
}

/** @type {(signal: AbortSignal) => Promise<void>} */
async function search(signal) {
  const { project, q } = route();
  input.value = q ?? "";
  try {
    if (q) showResults(await get("search", { project, q }, signal), q);
    else show("results");
  } catch (error) {
    if (!signal.aborted) show("results", quiet(String(error)));
  }
}

/**
 * Keeps the page in step with the store until the address changes.
 * @type {(signal: AbortSignal) => Promise<void>}
 */
async function follow(signal) {
  const { project, session } = route();
  byID("title").textContent = project === undefined ? "All projects" : folder(project);
  for (let loaded = ""; !signal.aborted; await new Promise((resolve) => setTimeout(resolve, pollMilliseconds))) {
    let trouble = "";
    try {
      /** @type {Overview} */
      const overview = await get("overview", { project, session }, signal);
      const open = overview.sessions?.find((s) => s.id === session || !session);
      showOverview(overview, project, open);
      const state = JSON.stringify([open, innerWidth]);
      if (!open) for (const id of ["gauge", "chart", "checkpoint"]) show(id);
      else if (state !== loaded) await loadSession(open, signal);
      loaded = state;
    } catch (error) {
      trouble = error instanceof TypeError ? "recap is not running" : String(error);
    }
    if (signal.aborted) return;
    byID("pulse").textContent = trouble || "Live";
    byID("pulse").className = trouble && "lost";
  }
}

let current = new AbortController();

/** @type {() => void} */
function navigate() {
  current.abort();
  current = new AbortController();
  void search(current.signal);
  void follow(current.signal);
}

input.addEventListener("search", submit);
input.addEventListener("change", submit);
addEventListener("hashchange", navigate);
navigate();

/** @type {() => void} */
function submit() {
  location.hash = query({ ...route(), q: input.value.trim() || undefined });
}
