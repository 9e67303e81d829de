// A game's moves as a numbered list.

import { button, h } from "./dom.js";

/**
 * @param {import("./board.js").Move[]} moves
 * @param {{ secondStarts?: boolean, current: number, pick?: (ply: number) => void }} options Plies count from 1.
 */
export function moveList(moves, { secondStarts = false, current, pick }) {
  const cell = (/** @type {import("./board.js").Move} */ { written }, /** @type {number} */ index) => {
    const attributes = { class: pick ? "ply link" : "ply", "aria-current": index + 1 === current && "step" };
    return pick ? button(written, () => pick(index + 1), { ...attributes, "data-key": `ply ${index}` }) : h("span", attributes, written);
  };
  const cells = [...(secondStarts ? [h("span", {}, "…")] : []), ...moves.map(cell)];
  const rows = Array.from({ length: Math.ceil(cells.length / 2) }, (_, row) => h("li", {}, cells.slice(2 * row, 2 * row + 2)));
  return h("ol", { class: "moves" }, moves.length > 0 && rows);
}

/** Scrolls a list, and not the page, to its current move. @param {Element} holder */
export function reveal(holder) {
  const [list, current] = [holder.querySelector(".moves"), holder.querySelector("[aria-current]")];
  if (list && current instanceof HTMLElement) list.scrollTop = current.offsetTop - list.clientHeight / 2;
}
