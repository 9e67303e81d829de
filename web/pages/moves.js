// A game's moves as a numbered list.

import { button, h } from "./dom.js";

/**
 * @typedef {object} Options Plies count from 1.
 * @property {boolean} [secondStarts]
 * @property {number} current
 * @property {(ply: number) => void} [pick]
 * @property {Map<number, string>} [marks]
 * @property {(ply: number) => HTMLElement[]} [remarks] What stands after a ply, or with 0 before the first.
 */

/** @param {import("./board.js").Move[]} moves @param {Options} options */
export function moveList(moves, { secondStarts = false, current, pick, marks, remarks = () => [] }) {
  const cell = (/** @type {import("./board.js").Move} */ { written }, /** @type {number} */ index) => {
    const attributes = { class: pick ? "ply link" : "ply", "aria-current": index + 1 === current && "step", "data-mark": marks?.get(index + 1) };
    return pick ? button(written, () => pick(index + 1), { ...attributes, "data-key": `ply ${index}` }) : h("span", attributes, written);
  };
  const gap = () => h("span", {}, "…");
  const told = (/** @type {number} */ ply) => remarks(ply).map((remark) => h("li", { class: "remark" }, remark));
  const rows = told(0);
  /** The row that still has room for the second side's move. @type {HTMLLIElement | null} */
  let open = null;
  moves.forEach((move, index) => {
    const half = index + Number(secondStarts);
    const row = open ?? h("li", { "data-number": Math.floor(half / 2) + 1 }, half % 2 === 1 && gap());
    row.append(cell(move, index));
    const after = told(index + 1);
    rows.push(...(open ? [] : [row]), ...after);
    open = half % 2 === 0 && after.length === 0 ? row : null;
  });
  return h("ol", { class: "moves" }, rows);
}

/** Scrolls a list, and not the page, to its current move. @param {Element} holder */
export function reveal(holder) {
  const [list, current] = [holder.querySelector(".moves"), holder.querySelector("[aria-current]")];
  if (list && current instanceof HTMLElement) list.scrollTop = current.offsetTop - list.clientHeight / 2;
}

/**
 * The buttons and the keys that step through a game. The keys stay out of fields, and off a board that has the focus.
 * @param {(step: number) => void} go Takes how many plies to go on, or back below 0.
 * @param {AbortSignal} left
 * @param {HTMLElement} [middle]
 */
export function stepper(go, left, middle) {
  const press = (/** @type {KeyboardEvent} */ event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
    if (step === undefined || event.altKey || event.defaultPrevented || isTyping) return;
    event.preventDefault();
    go(step);
  };
  addEventListener("keydown", press, { signal: left });
  const key = (/** @type {string} */ sign, /** @type {string} */ name, /** @type {number} */ step) => button(sign, () => go(step), { "aria-label": name, id: name.toLowerCase() });
  return h("div", { class: "row centred" }, key("«", "Start", -Infinity), key("‹", "Back", -1), middle, key("›", "Forward", 1), key("»", "End", Infinity));
}
