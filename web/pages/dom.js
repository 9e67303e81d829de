// Builds elements. Text only ever becomes text nodes, so no name can turn into markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * Replaces what an element holds.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const kept = children.flat().filter((child) => child !== false && child !== null && child !== undefined);
  element.replaceChildren(...kept.map((child) => (child instanceof Node ? child : String(child))));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function is a listener for the event of that name.
 * @param {(Child | Child[])[]} children
 */
function equip(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export const h = (tag, attributes = {}, ...children) => equip(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  equip(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Sets custom properties. The page's policy allows no `style` attribute.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Record<string, string | number>} properties
 */
export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(`--${name}`, String(value));
  return element;
}

/**
 * Like `fill`, but the control that had the focus gets it back, by its `data-key`.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) ? document.activeElement?.getAttribute("data-key") : null;
  fill(element, ...children);
  const again = key ? element.querySelector(`[data-key="${CSS.escape(key)}"]`) : null;
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

/**
 * @param {Child} title
 * @param {Child[]} tools
 * @param {(Child | Child[])[]} children
 */
export const card = (title, tools, ...children) =>
  h("section", { class: "card" }, h("header", {}, h("h2", {}, title), h("div", { class: "tools" }, tools)), ...children);

/**
 * @param {string[]} columns A name that starts with # is that of a column of numbers.
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  const kind = (/** @type {number} */ index) => ({ class: columns[index].startsWith("#") && "number" });
  const head = h("tr", {}, columns.map((name, index) => h("th", { ...kind(index), scope: "col" }, name.replace(/^#/, ""))));
  const body = rows.map((row) => h("tr", {}, row.map((cell, index) => h("td", { ...kind(index), "data-label": index > 0 && columns[index].replace(/^#/, "") }, cell))));
  return h("div", { class: "scroll" }, h("table", { class: "records" }, h("thead", {}, head), h("tbody", {}, body)));
}

/**
 * @param {string} label
 * @param {() => unknown} click
 * @param {Attributes} [attributes]
 */
export const button = (label, click, attributes = {}) => h("button", { type: "button", click, "data-key": label, ...attributes }, label);

/** @param {string} text */
export const aside = (text) => h("p", { class: "aside" }, text);

/** @param {number | null} value @param {number} [places] */
export const number = (value, places = 0) =>
  value === null ? "" : value.toLocaleString("en", { minimumFractionDigits: places, maximumFractionDigits: places });

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.round(seconds);
  const two = (/** @type {number} */ part) => String(Math.floor(part) % 60).padStart(2, "0");
  if (whole < 60) return `${whole} s`;
  return whole < 3600 ? `${Math.floor(whole / 60)} min ${two(whole)} s` : `${number(Math.floor(whole / 3600))} h ${two(whole / 60)} min`;
}
