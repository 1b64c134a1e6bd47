/** @import { Checkpoint, Key, Original, Session, SessionPage } from "./api" */
/** @import { Attributes } from "./dom.js" */
import { chart, gauge, legend } from "./charts.js";
import { byID, h, link, quiet, show, when } from "./dom.js";

/** @type {(session: Session, page: SessionPage) => void} */
export function showContext(session, { readings, events }) {
  show("gauge", h("h2", {}, "Context", h("small", {}, session.model)), ...gauge(readings ?? []));
  const title = h("h2", {}, "Tokens over time", h("small", {}, session.id), legend());
  if (!byID("chart").hasChildNodes()) show("chart", title); // an empty card has no width
  show("chart", title, chart(readings ?? [], events ?? [], byID("chart").clientWidth - 32));
}

/**
 * Shows a summary beside the originals that it replaced. Its ids lead to them.
 * @type {(key: Key, checkpoints: Checkpoint[], originals: Original[], chosen: number) => void}
 */
export function showCheckpoint({ project, id: session }, checkpoints, originals, chosen) {
  const shown = checkpoints.find((c) => c.summary !== undefined);
  const route = { project, session, checkpoint: shown?.number };
  const tabs = checkpoints.map((c) =>
    link({ project, session, checkpoint: c.number }, { "aria-current": c === shown && "true" }, String(c.number)),
  );
  const earlier = originals[0]?.parent;
  const about = shown ? `#1–#${shown.through} · ${shown.reason} · ${shown.path} · ${when(shown.time)}` : "";
  const scrolled = document.querySelector("#summary")?.scrollTop ?? 0;
  const changed = show(
    "checkpoint",
    h("h2", {}, "Summary and originals", h("small", {}, about), h("span", { class: "tabs" }, ...tabs)),
    h(
      "div",
      { class: "pair" },
      h(
        "div",
        { id: "summary", class: "pane text" },
        ...(shown?.summary ? summary(shown.summary, route) : [quiet("Not compacted yet.")]),
      ),
      h(
        "div",
        { id: "originals", class: "pane" },
        !!earlier && link({ ...route, message: earlier }, { class: "ref quiet" }, "Earlier messages"),
        ...originals.map((m) => message(m, chosen)),
      ),
    ),
  );
  if (!changed) return;
  const target = document.querySelector(".message.chosen");
  byID("summary").scrollTop = target ? scrolled : 0;
  byID("originals").scrollTop = target instanceof HTMLElement ? target.offsetTop - 60 : byID("originals").scrollHeight;
  document.querySelector(".tabs [aria-current]")?.parentElement?.scrollTo({ left: 30 * ((shown?.number ?? 0) - 5) });
}

/** @type {(text: string, route: Attributes) => (Element | string)[]} */
const summary = (text, route) =>
  text.split(/(^## .*|#\d+)/m).map((piece, i) => {
    if (i % 2 === 0) return piece;
    if (piece.startsWith("## ")) return h("b", {}, piece.slice(3));
    return link({ ...route, message: piece.slice(1) }, { class: "ref" }, piece);
  });

/** @type {(m: Original, chosen: number) => Element} */
const message = (m, chosen) =>
  h(
    "div",
    { class: `message ${m.origin ? "tool" : m.role}${m.id === chosen ? " chosen" : ""}` },
    quiet([`#${m.id}`, m.role, m.origin, when(m.time)].filter(Boolean).join(" · ")),
    h("div", { class: "text" }, m.text),
  );
