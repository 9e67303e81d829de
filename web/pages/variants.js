// The variants, as the server lists them.

/** @typedef {{ title: string, side: number, first: "black" | "white", squares: { name: string, row: number, column: number }[], key: string, has_champion: boolean, training: string | null }} Variant
 * Equal rules have equal keys. A variant without built-in networks says how to train a player. */

/** The variants by name, or for those from files by their rules. `api.js` adds each that it meets. @type {Record<string, Variant>} */
export const VARIANTS = await (await fetch("variants.json")).json();

/** Each variant's name and title, for a menu. Later variants of one title get a number. */
export function titles() {
  const all = Object.entries(VARIANTS);
  return all.map(([name, { title }], place) => {
    const earlier = all.slice(0, place).filter(([, other]) => other.title === title).length;
    return [name, earlier > 0 ? `${title} (${earlier + 1})` : title];
  });
}

/** @param {string | undefined} variant */
export const blackOpens = (variant) => VARIANTS[variant ?? ""]?.first === "black";

/** The numbers of the squares of a move in a variant's notation. @param {string} move @param {string} variant */
export const pathOf = (move, variant) => move.split(/[-x:]/).map((part) => 1 + VARIANTS[variant].squares.findIndex(({ name }) => name === part));

/** Where a square is drawn, from 0. @param {number} square @param {Variant} variant @param {boolean} flipped */
export function place(square, { squares }, flipped) {
  const { row, column } = squares[flipped ? squares.length - square : square - 1];
  return { row, column };
}
