/** @import { Event, Memory, Overview, Project, Results, Session } from "./api" */
/** @import { Child } from "./dom.js" */
import { badge, bytes, count, folder, h, link, quiet, show, when } from "./dom.js";

/** @type {(title: string, items: Child[][], none: string) => Element[]} */
const list = (title, items, none) => [
  h("h2", {}, title),
  items.length ? h("ul", { class: "list" }, ...items.map((item) => h("li", {}, ...item))) : quiet(none),
];

/** @type {(...children: Child[]) => Element} */
const line = (...children) => h("div", { class: "line" }, ...children);

/** @type {(overview: Overview, project: string | undefined, open: Session | undefined) => void} */
export function showOverview({ stats, sessions, events, memories }, project, open) {
  const totals = stats.projects.find((p) => p.project === project) ?? stats;
  const repeats = totals.compared
    ? { label: "Repeats folded", share: totals.folded / totals.compared }
    : { label: "Text stored once", share: totals.shared_bytes / (totals.bytes || 1) };
  const tiles = [
    ["Sessions", count(totals.sessions)],
    ["Messages", count(totals.messages)],
    ["Checkpoints", count(totals.checkpoints)],
    ["Tokens saved", count(totals.tokens_saved)],
    [repeats.label, `${(100 * repeats.share).toFixed(1)}%`],
    totals === stats ? ["Store on disk", bytes(stats.store_bytes)] : ["Archived text", bytes(totals.bytes)],
  ];
  show("tiles", ...tiles.map(([label, value]) => h("div", {}, h("small", {}, label), h("b", {}, value))));
  show(
    "nav",
    link({}, { class: "project", "aria-current": project === undefined && "page" }, "All projects"),
    ...stats.projects.flatMap((p) =>
      navigation(p.project, folder(p.project, stats.projects), sessions ?? [], p.project === project, open),
    ),
  );
  show("events", ...list("Events", (events ?? []).map(event), "Nothing has happened yet."));
  show("memories", ...list("Memories", (memories ?? []).map(memory), "Nothing is remembered yet."));
  show("projects", ...list("Projects and drift", stats.projects.map(drift), "Import a session, or run an agent."));
}

/** @type {(project: string, name: string, sessions: Session[], current: boolean, open: Session | undefined) => Element[]} */
const navigation = (project, name, sessions, current, open) => [
  link({ project }, { class: "project", title: project }, h("span", {}, name)),
  ...sessions
    .filter((s) => s.project === project)
    .slice(0, current ? undefined : 5)
    .map((s) =>
      link(
        { project, session: s.id },
        { class: "session", title: s.id, "aria-current": current && s === open && "page" },
        h("span", {}, s.id),
        h("small", {}, count(s.messages)),
      ),
    ),
];

/** @type {(e: Event) => Child[]} */
function event(e) {
  const detail = e.tokens_before ? `${count(e.tokens_before)} → ${count(e.tokens_after ?? 0)}` : e.detail;
  const session = link({ project: e.session.project, session: e.session.id }, { class: "clip" }, e.session.id);
  return [line(badge(e.kind), session, detail && h("small", { class: "clip" }, detail), h("small", {}, when(e.time)))];
}

/** @type {(m: Memory) => Child[]} */
function memory({ project, session, message, kind, text }) {
  const source = session
    ? link({ project, session, message }, { class: "ref quiet" }, `#${message}`)
    : h("small", {}, "saved");
  return [line(badge(kind), h("span", {}, text), source)];
}

/** @type {(p: Project, index: number, all: Project[]) => Child[]} */
const drift = (p, _, all) => [
  line(
    link({ project: p.project }, { class: "clip" }, folder(p.project, all)),
    ...(p.drift ?? []).map(badge),
    h("small", {}, when(p.updated)),
  ),
  quiet(`${count(p.messages)} messages · ${count(p.checkpoints)} checkpoints · ${count(p.tokens_saved)} tokens saved`),
];

/** @type {(results: Results, q: string) => void} */
export function showResults({ hits, notes }, q) {
  const items = (hits ?? []).map(({ project, session, id, role, time, snippet }) => [
    line(
      badge(role),
      link({ project, session, message: id }, { class: "ref clip" }, `${folder(project)} / ${session} #${id}`),
      h("small", {}, when(time)),
    ),
    h("div", { class: "text" }, snippet),
  ]);
  show("results", ...list(`Results for “${q}”`, items, "No message matches."), ...(notes ?? []).map(quiet));
}
