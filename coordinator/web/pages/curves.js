// The charts of one run or several.

import { get } from "./api.js";
import { Chart } from "./chart.js";
import { h } from "./dom.js";

/** @typedef {import("./runs.js").Run} Run */
/** @typedef {Record<string, { points: number[][], opponent?: string | null }>} Curves */

const TITLES = {
  payoff: "The parents' mean payoff",
  rating: "The champion's Elo rating",
  draws: "Games drawn",
  king: "The champion's king value, K",
  step: "The champion's step size",
  loss: "The loss in training",
};

export class CurveCharts {
  /** By run, with how far it was when they were read. @type {Map<string, { stamp: string, curves: Curves }>} */
  #known = new Map();
  #shown = "";

  /** @param {(generation: number) => void} [pick] */
  constructor(pick) {
    this.charts = Object.entries(TITLES).map(([key, title]) => {
      const chart = new Chart(title, { percent: key === "draws", pick, height: key === "payoff" || key === "rating" ? 250 : 170 });
      chart.element.dataset.curve = key;
      chart.show([]);
      return { key, title, chart };
    });
    const [upper, lower] = [this.charts.slice(0, 2), this.charts.slice(2)].map((row) => h("div", { class: "charts" }, row.map(({ chart }) => chart.element)));
    this.element = h("div", { class: "stack" }, upper, lower);
  }

  /** Reads only the runs that have moved on. @param {Run[]} runs */
  async show(runs) {
    const stamp = (/** @type {Run} */ run) => `${run.generations} ${run.state}`;
    const wanted = JSON.stringify(runs.map((run) => [run.run, stamp(run)]));
    if (wanted === this.#shown) return;
    for (const run of runs.filter((run) => this.#known.get(run.run)?.stamp !== stamp(run))) {
      this.#known.set(run.run, { stamp: stamp(run), curves: await get("curves", { run: run.run }) });
    }
    for (const { key, title, chart } of this.charts) {
      const curves = runs.map((run) => this.#known.get(run.run)?.curves[key] ?? { points: [] });
      const opponents = [...new Set(curves.flatMap((curve) => curve.opponent ?? []))];
      chart.title.textContent = opponents.length === 1 ? `${title} against ${opponents[0]}` : title;
      const label = (/** @type {number} */ index) => runs[index].run + (opponents.length > 1 ? ` against ${curves[index].opponent}` : "");
      chart.show(curves.map(({ points }, index) => ({ label: label(index), colour: index, points })));
    }
    this.#shown = wanted;
  }
}
