// The variants, as the server lists them.

/** @typedef {{ title: string, side: number, first: "black" | "white", squares: { name: string, row: number, column: number }[] }} Variant */

/** The variants by name. @type {Record<string, Variant>} */
export const VARIANTS = await (await fetch("variants.json")).json();

/** Each variant's name and title, for a menu. */
export const TITLES = Object.entries(VARIANTS).map(([name, { title }]) => [name, title]);

/** @param {string | undefined} variant */
export const blackOpens = (variant) => VARIANTS[variant ?? ""]?.first === "black";

/** The numbers of the squares of a move in a variant's notation. @param {string} move @param {string} variant */
export const pathOf = (move, variant) => move.split(/[-x:]/).map((part) => 1 + VARIANTS[variant].squares.findIndex(({ name }) => name === part));

/** Where a square is drawn, from 0. @param {number} square @param {Variant} variant @param {boolean} flipped */
export function place(square, { squares }, flipped) {
  const { row, column } = squares[flipped ? squares.length - square : square - 1];
  return { row, column };
}
