/** @import { Event, Reading } from "./api" */
import { count, h, quiet, svg, when } from "./dom.js";

/** @type {(pressure: number) => string} */
const band = (pressure) =>
  ["low", "medium", "high", "ultra", "mega"][[0.5, 0.75, 0.9, 1].filter((from) => pressure >= from).length] ?? "";

/** @type {(readings: Reading[]) => Element[]} */
export function gauge(readings) {
  const last = readings.at(-1);
  if (!last) return [quiet("No request has been measured.")];
  const full = last.window ?? readings.reduce((most, r) => Math.max(most, r.tokens), 1);
  const pressure = last.threshold ? last.tokens / last.threshold : 0;

  /** @type {(share: number, radius: number) => string} */
  const at = (share, radius) => {
    const angle = ((150 + 240 * Math.min(1, share)) * Math.PI) / 180;
    return `${(110 + radius * Math.cos(angle)).toFixed(1)} ${(92 + radius * Math.sin(angle)).toFixed(1)}`;
  };
  /** @type {(share: number) => string} */
  const arc = (share) => `M${at(0, 76)}A76 76 0 ${share > 0.75 ? 1 : 0} 1 ${at(share, 76)}`;
  const notch = (last.threshold ?? 0) / full;
  return [
    svg(
      "svg",
      { viewBox: "0 0 220 146", role: "img", "aria-label": `${last.tokens} of ${full} tokens` },
      svg("path", { class: "dial", d: arc(1) }),
      svg("path", { class: `dial value ${band(pressure)}`, d: arc(last.tokens / full) }),
      notch > 0 && svg("path", { class: "notch", d: `M${at(notch, 65)}L${at(notch, 87)}` }),
      svg("text", { class: "figure", x: 110, y: 98, "text-anchor": "middle" }, count(last.tokens)),
      svg(
        "text",
        { x: 110, y: 117, "text-anchor": "middle" },
        `of ${count(full)} ${last.window ? "tokens" : "at most"}`,
      ),
    ),
    quiet(
      last.threshold ? `Pressure ${band(pressure)} · compacts at ${count(last.threshold)}` : "As the file reports it",
    ),
  ];
}

/**
 * Places readings along an axis from 0 to 1. Long pauses are shortened, or one night would flatten a day's work.
 * @type {(times: number[]) => number[]}
 */
function positions(times) {
  const gaps = times.map((time, i) => Math.max(0, time - (times[i - 1] ?? time)));
  const usual = gaps.toSorted((a, b) => a - b)[gaps.length >> 1] || 1;
  let sum = 0;
  const sums = gaps.map((gap, i) => (sum += i && Math.min(Math.max(gap, usual / 4), usual * 3)));
  return sums.map((s) => s / (sum || 1));
}

/** @type {(readings: Reading[], events: Event[], width: number) => Element} */
export function chart(readings, events, width) {
  if (readings.length < 2) return quiet("The chart begins with the second reading.");
  const [left, right, top, bottom] = [42, width - 8, 8, 146];
  const threshold = readings.at(-1)?.threshold ?? 0;
  const most = readings.reduce((n, r) => Math.max(n, r.tokens), threshold);
  const unit = 10 ** Math.floor(Math.log10(most / 3));
  const step = Math.ceil(most / 3 / unit) * unit;
  const ceiling = Math.ceil((most * 1.02) / step) * step;
  /** @type {(tokens: number) => number} */
  const y = (tokens) => Math.round(10 * (bottom - ((bottom - top) * tokens) / ceiling)) / 10;

  const places = positions(readings.map((r) => Date.parse(r.time)));
  const points = readings.map((r, i) => ({
    ...r,
    x: Math.round(left + (right - left) * (places[i] ?? 0)),
    y: y(r.tokens),
  }));
  const curve = `M${points.map((p) => `${p.x} ${p.y}`).join("L")}`;
  const picture = svg("svg", { viewBox: `0 0 ${width} 168`, role: "img", "aria-label": "Tokens over time" });

  for (let tokens = 0; tokens <= ceiling; tokens += step) {
    picture.append(
      svg("path", { class: "grid", d: `M${left} ${y(tokens)}H${right}` }),
      svg("text", { x: left - 8, y: y(tokens) + 4, "text-anchor": "end" }, count(tokens)),
    );
  }
  for (const share of width > 600 ? [0, 0.25, 0.5, 0.75, 1] : [0, 1]) {
    const point = points[places.findIndex((place) => place >= share)];
    const anchor = share === 0 ? "start" : share === 1 ? "end" : "middle";
    picture.append(svg("text", { x: left + (right - left) * share, y: 164, "text-anchor": anchor }, when(point?.time)));
  }
  picture.append(
    svg("path", { class: "area", d: `${curve}V${bottom}H${left}Z` }),
    svg("path", { class: "curve", d: curve }),
  );
  if (threshold) picture.append(svg("path", { class: "threshold", d: `M${left} ${y(threshold)}H${right}` }));

  for (const event of events.filter((e) => e.kind === "compacted" || e.kind === "pruned")) {
    const before = points.findLast((p) => Date.parse(p.time) < Date.parse(event.time));
    if (!before) continue;
    const mark = { class: event.kind, cx: before.x, cy: before.y, r: event.kind === "compacted" ? 5.5 : 2.5 };
    picture.append(svg("circle", mark, svg("title", {}, `${when(event.time)}: ${event.kind} ${event.detail ?? ""}`)));
  }
  return picture;
}

/** @type {() => Element} */
export const legend = () => h("small", { class: "legend" }, h("b", {}, "●"), "compaction", h("b", {}, "○"), "pruning");
