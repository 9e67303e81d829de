// The lines that the user has tried in a game. They stay in the browser's storage until the user deletes them.

import { stored } from "./kept.js";

const MOST_LINES = 200;

/** How many moves two lines share at their start. @param {string[]} line @param {string[]} other */
export function shared(line, other) {
  const parting = line.findIndex((move, index) => other[index] !== move);
  return parting < 0 ? line.length : parting;
}

/** @param {string[]} line @param {string[]} start */
export const startsWith = (line, start) => shared(start, line) === start.length;

/** A line's moves from a ply on, with their numbers. @param {string[]} line @param {number} ply @param {boolean} secondStarts */
export function numbered(line, ply, secondStarts) {
  const word = (/** @type {string} */ move, /** @type {number} */ index) => {
    const half = ply + index + Number(secondStarts);
    const number = Math.floor(half / 2) + 1;
    return half % 2 === 0 ? `${number}. ${move}` : index === 0 ? `${number}... ${move}` : move;
  };
  return line.slice(ply).map(word).join(" ");
}

/** Each line starts from the game's first position, and none is the start of another. */
export class TriedLines {
  /** @param {string} key The file's key. @param {number} game The game's place in the file. */
  constructor(key, game) {
    this.name = `blondie-tried-${key}`;
    this.game = game;
  }

  /** The lines of all the file's games, by game. @returns {Record<number, string[][]>} */
  ofFile() {
    return stored(this.name) ?? {};
  }

  all() {
    return this.ofFile()[this.game] ?? [];
  }

  /** @param {string[][]} lines */
  #keep(lines) {
    localStorage.setItem(this.name, JSON.stringify({ ...this.ofFile(), [this.game]: lines }));
  }

  /** @param {string[]} line */
  add(line) {
    const lines = this.all();
    if (lines.some((other) => startsWith(other, line))) return;
    const continued = lines.findIndex((other) => startsWith(line, other));
    if (continued < 0 && lines.length >= MOST_LINES) throw new Error(`a game keeps ${MOST_LINES} lines. Delete one to try another`);
    lines[continued < 0 ? lines.length : continued] = line;
    this.#keep(lines);
  }

  /** @param {string[]} line */
  delete(line) {
    this.#keep(this.all().filter((other) => !startsWith(line, other)));
  }
}
