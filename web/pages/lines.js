// The best lines of a position as they deepen, and the bar that shows who is ahead.

import { post } from "./api.js";
import { aside, button, card, fill, h, refill, styled } from "./dom.js";

/** @typedef {{ score: number, win_in: number | null, is_draw: boolean, depth: number, line: string[] }} Outlook For the side to move. */

/** Each request is one turn among those of the other browsers. */
const NODES = [16_000, 120_000, 800_000, 4_000_000];

export class BestLines {
  #search = new AbortController();
  #depth = h("small");
  #list = h("ol", { class: "lines" });
  #judge = aside("");
  element = card("The best lines", [this.#depth], this.#list, this.#judge);
  bar = h("div", { class: "bar", role: "meter", "aria-label": "White's expected score", "aria-valuemin": 0, "aria-valuemax": 1 });

  /**
   * @param {(moves: string[]) => unknown} follow Gets a line whose first move the user wants to try.
   * @param {(move: string) => unknown} found Gets the best move so far.
   */
  constructor(follow, found) {
    this.follow = follow;
    this.found = found;
  }

  stop() {
    this.#search.abort();
    fill(this.#list);
    fill(this.#depth);
  }

  /** @param {number} score */
  #lean(score) {
    styled(this.bar, { share: score }).ariaValueNow = score.toFixed(2);
  }

  /** @param {import("./sources.js").Line} line @param {string} turn */
  async show(line, turn) {
    this.stop();
    const { signal } = (this.#search = new AbortController());
    const [mover, other] = turn === "white" ? ["White", "Black"] : ["Black", "White"];
    const forWhite = (/** @type {number} */ score) => (turn === "white" ? score : 1 - score);
    const row = (/** @type {Outlook} */ { score, win_in, is_draw, line }) => {
      const verdict = is_draw ? "Draw" : win_in === null ? forWhite(score).toFixed(2) : `${win_in > 0 ? mover : other} wins in ${Math.abs(win_in)}`;
      return h("li", {}, h("b", {}, verdict), button(line.join(" "), () => this.follow(line), { class: "link", "data-key": line[0] }));
    };
    for (const nodes of NODES) {
      /** @type {{ lines: Outlook[], judge: string, winner: string | null }} */
      const { lines, judge, winner } = await post("best-lines", { ...line, nodes }, signal);
      fill(this.#judge, `By ${judge}. A score is White's: 1 is a sure win, and 0.5 is even.`);
      this.#lean(forWhite(lines[0]?.score ?? Number(winner === turn)));
      if (lines.length === 0) return fill(this.#list, h("li", {}, `${mover} has no move, so ${winner === turn ? mover : other} has won.`));
      refill(this.#list, lines.map(row));
      this.found(lines[0].line[0]);
      const isKnown = lines.every(({ win_in, is_draw }) => is_draw || win_in !== null);
      fill(this.#depth, isKnown ? "solved" : `depth ${lines[0].depth}`);
    }
  }
}
