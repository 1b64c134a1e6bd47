// Everything on the page is built here, from elements and text nodes. No text is ever parsed as markup.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | number | false | undefined>} Attributes */

/** @type {(element: Element, attributes: Attributes, children: Child[]) => Element} */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => Element} */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => Element} */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(id: string) => HTMLElement} */
export const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Replaces a section's content unless it is the same, which spares scrolling and selections.
 * @type {(id: string, ...children: Child[]) => boolean}
 */
export function show(id, ...children) {
  const [old, next] = [byID(id), build(/** @type {Element} */ (byID(id).cloneNode()), {}, children)];
  if (old.isEqualNode(next)) return false;
  old.replaceChildren(...next.childNodes);
  return true;
}

/** @type {(values: Attributes) => string} */
export const query = (values) =>
  String(new URLSearchParams(Object.entries(values).flatMap(([k, v]) => (v === undefined ? [] : [[k, String(v)]]))));

/** @type {(route: Attributes, attributes: Attributes, ...children: Child[]) => Element} */
export const link = (route, attributes, ...children) =>
  h("a", { href: `#${query(route)}`, ...attributes }, ...children);

/** @type {(kind: string) => Element} */
export const badge = (kind) => h("span", { class: "badge", "data-kind": kind }, kind);

/** @type {(text: string) => Element} */
export const quiet = (text) => h("p", { class: "quiet" }, text);

/** @type {(n: number) => string} */
export const count = (n) =>
  n.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }).replace("K", "k");

/** @type {(n: number) => string} */
export const bytes = (n) => (n < 1e6 ? `${Math.ceil(n / 1e3)} kB` : `${(n / 1e6).toFixed(1)} MB`);

/** @type {(time: string | number | undefined) => string} */
export function when(time) {
  const date = new Date(time ?? 0);
  if (date.getTime() <= 0) return "";
  return date.toLocaleString(undefined, {
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
}

/**
 * Names a project by its folder, with the one above where that would say too little.
 * @type {(project: string, all?: { project: string }[]) => string}
 */
export function folder(project, all = []) {
  const parts = project.split(/[\\/]/).filter(Boolean);
  const name = parts.at(-1) ?? "(no project)";
  const unclear = !/\p{L}/u.test(name) || all.some((p) => p.project !== project && folder(p.project) === name);
  return unclear ? parts.slice(-2).join("/") : name;
}
