// A stored game on a board, with White's expected score along it.

import { get, link, save } from "./api.js";
import { Board } from "./board.js";
import { Chart } from "./chart.js";
import { aside, button, card, fill, h, refill } from "./dom.js";
import { moveList, reveal, stepper } from "./moves.js";
import { spelt } from "./names.js";
import { reviewLink } from "./sources.js";

/** @typedef {{ move: import("./board.js").Move | null, board: string, fen: string, value: number | null }} Step */
/** @typedef {{ variant: string, first: string, tags: Record<string, string>, outcome: number | null, steps: Step[], pdn: string, judge: string }} Game */

/** @type {import("./main.js").Page} */
export async function replay(view, query, left) {
  const [run, generation, number] = ["run", "generation", "game"].map((key) => query.get(key));
  /** @type {Game} */
  const game = await get("replay", { run, generation, game: number });
  document.title = `Game ${number} of ${run} · Blondie`;
  const { steps, tags } = game;
  const moves = steps.flatMap((step) => step.move ?? []);
  const [board, list, fen] = [new Board(), h("div"), h("code", { class: "fen" })];
  const chart = new Chart(`White's expected score, by ${game.judge}`, { height: 130, range: [0, 1], axis: "ply", pick: (wanted) => go(wanted) });
  const onward = h("a", { class: "button" }, "Play from here");
  const toggle = button("Play", () => (timer ? pause() : start()), { class: "primary", id: "autoplay" });
  let [ply, timer] = [0, 0];

  /** @param {number} wanted */
  function show(wanted) {
    const before = ply;
    ply = Math.max(0, Math.min(wanted, moves.length));
    const step = steps[ply];
    board.show(step.board, { variant: game.variant, flipped: game.first === "black", last: step.move });
    if (step.move && ply === before + 1) board.slide(step.move);
    refill(list, moveList(moves, { current: ply, pick: go }));
    reveal(list);
    chart.rest(ply);
    fen.textContent = step.fen;
    onward.href = link("play", { variant: game.variant, fen: step.fen });
    if (ply === moves.length) pause();
  }

  function pause() {
    clearInterval(timer);
    timer = 0;
    toggle.textContent = "Play";
  }

  function start() {
    timer = setInterval(() => show(ply + 1), 600);
    toggle.textContent = "Pause";
    show(ply === moves.length ? 0 : ply + 1);
  }

  /** @param {number} wanted */
  function go(wanted) {
    pause();
    show(wanted);
  }

  const named = (/** @type {string} */ colour) => spelt(tags[colour]);
  const [first, second] = game.first === "black" ? ["Black", "White"] : ["White", "Black"];
  const verdict = game.outcome === null ? "Unfinished" : game.outcome === 0 ? "Drawn" : `${game.outcome > 0 ? first : second} won`;
  const controls = stepper((step) => go(ply + step), left, toggle);
  const origin = h("p", { class: "aside" }, h("a", { href: link("run", { name: run, generation }) }, `${run}, generation ${generation}`), `, game ${number}`);
  const facts = aside(`${verdict} after ${moves.length} plies: ${tags.Termination.replace("_", " ")}. ${first} is at the bottom.`);
  const tools = h("div", { class: "row" }, button("PDN", () => save(`${run}-${generation}-${number}.pdn`, game.pdn)), onward, reviewLink(game.pdn));
  const side = h("div", { class: "stack" }, card(`${named(first)} v ${named(second)}`, [], origin, facts, list, fen, tools), chart.element);
  fill(view, h("div", { class: "table-side" }, h("div", { class: "stack" }, board.element, controls), side));

  const point = (/** @type {Step} */ { value }, /** @type {number} */ index) => (value === null ? [] : [[index, value]]);
  chart.level = 0.5;
  chart.show([{ label: "for White", colour: 0, points: steps.flatMap(point) }]);
  show(0);
  left.addEventListener("abort", pause);
}
