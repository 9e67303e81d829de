// Setting up a position piece by piece.

import { button, h } from "./dom.js";

/**
 * Lets the user put pieces on a board. Picking a square that has the chosen piece empties it.
 * @param {import("./board.js").Board} board
 * @param {{ board: string, turn: string }} start
 * @param {boolean} flipped
 * @param {(fen: string | null) => unknown} done Gets null if the user gives up.
 */
export function editor(board, start, flipped, done) {
  const pieces = [...start.board];
  const select = (/** @type {string} */ id, /** @type {string} */ label, /** @type {string[][]} */ choices) =>
    h("select", { id, "aria-label": label }, choices.map(([value, name]) => h("option", { value, selected: name.toLowerCase().startsWith(`${start.turn} to`) }, name)));
  const piece = select("piece", "Piece", [["b", "Black man"], ["B", "Black king"], ["w", "White man"], ["W", "White king"], [".", "No piece"]]);
  const turn = select("turn", "Turn", [["B", "Black to move"], ["W", "White to move"]]);
  const draw = () => board.show(pieces.join(""), { flipped });
  board.edit = (square) => {
    pieces[square - 1] = pieces[square - 1] === piece.value ? "." : piece.value;
    draw();
  };
  const squares = (/** @type {string} */ side) => pieces.flatMap((letter, index) => (letter.toUpperCase() === side ? `${letter === side ? "K" : ""}${index + 1}` : []));
  draw();
  return [
    piece,
    turn,
    button("Clear", () => (pieces.fill("."), draw()), { id: "clear" }),
    button("Done", () => done(`${turn.value}:W${squares("W")}:B${squares("B")}`), { id: "done", class: "primary" }),
    button("Cancel", () => done(null)),
  ];
}
