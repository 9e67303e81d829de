// The charts of one run or several.

import { get } from "./api.js";
import { Chart } from "./chart.js";
import { fill, h } from "./dom.js";
import { spelt } from "./names.js";

/** @typedef {import("./runs.js").Run} Run */
/** @typedef {{ points: number[][], opponent?: string | null }} Curve */
/** @typedef {Record<string, Curve | Curve[]>} Curves */

const TITLES = {
  payoff: "The parents' mean payoff",
  rating: "The champion's Elo rating",
  measured: "The champion's score",
  measured_parents: "The parents' mean payoff",
  loss: "The loss in training",
  positions: "New positions to learn from",
  draws: "Games drawn",
  adjourned: "Games adjourned",
  king: "The champion's king value, K",
  step: "The champion's step size",
  diversity: "The population's diversity",
};

/** So many charts have the upper row. */
const LARGE = 6;

export class CurveCharts {
  /** By run, with how far it was when they were read. @type {Map<string, { stamp: string, curves: Curves, metrics: Record<string, Curve> }>} */
  #known = new Map();
  #shown = "";
  #metric = h("select", { id: "metric", "aria-label": "Metric", change: () => this.#drawMetric() });
  /** @type {Run[]} */
  #runs = [];

  /** @param {(generation: number) => void} [pick] */
  constructor(pick) {
    this.charts = Object.entries(TITLES).map(([key, title], place) => {
      const chart = new Chart(title, { percent: key === "draws" || key === "adjourned", pick, height: place < LARGE ? 250 : 170 });
      chart.element.dataset.curve = key;
      chart.level = key === "measured" ? 0.5 : null;
      chart.show([]);
      return { key, title, chart };
    });
    const [upper, lower] = [this.charts.slice(0, LARGE), this.charts.slice(LARGE)].map((row) => h("div", { class: "charts" }, row.map(({ chart }) => chart.element)));
    this.other = new Chart("Any other metric", { pick, height: 170 });
    this.other.element.dataset.curve = "metric";
    this.other.title.append(this.#metric);
    this.other.show([]);
    this.element = h("div", { class: "stack" }, upper, lower, this.other.element);
  }

  #drawMetric() {
    const points = (/** @type {string} */ run) => this.#known.get(run)?.metrics[this.#metric.value]?.points ?? [];
    this.other.show(this.#runs.map(({ run }, colour) => ({ label: run, colour, points: points(run) })));
  }

  /** Offers the metrics that any of the runs has. @param {Run[]} runs */
  #offerMetrics(runs) {
    const names = [...new Set(runs.flatMap(({ run }) => Object.keys(this.#known.get(run)?.metrics ?? {})))];
    const chosen = this.#metric.value;
    if (String(names) !== String([...this.#metric.options].map((option) => option.value))) {
      fill(this.#metric, names.map((name) => h("option", { value: name, selected: name === chosen }, name)));
    }
    this.#runs = runs;
    this.#drawMetric();
  }

  /** Reads only the runs that have moved on. @param {Run[]} runs */
  async show(runs) {
    const stamp = (/** @type {Run} */ run) => `${run.generations} ${run.state} ${run.measured}`;
    const wanted = JSON.stringify(runs.map((run) => [run.run, stamp(run)]));
    if (wanted === this.#shown) return;
    for (const run of runs.filter((run) => this.#known.get(run.run)?.stamp !== stamp(run))) {
      const { metrics, ...curves } = await get("curves", { run: run.run });
      this.#known.set(run.run, { stamp: stamp(run), curves, metrics });
    }
    for (const { key, title, chart } of this.charts) {
      // A run's first line has the run's colour, and any others take those after all the runs'.
      let spare = runs.length;
      const curves = runs.flatMap(({ run }, index) => {
        return [this.#known.get(run)?.curves[key] ?? []].flat().map((curve, place) => ({ ...curve, run, colour: place === 0 ? index : spare++ }));
      });
      // A method that does not evolve K or the step size leaves it as it began, which is not worth a chart.
      const isIdle = ["king", "step"].includes(key) && curves.every(({ points }) => points.every((point) => Math.abs(point[1] - points[0][1]) < 1e-9));
      if (isIdle) curves.length = 0;
      const opponents = [...new Set(curves.flatMap((curve) => curve.opponent ?? []))];
      chart.title.textContent = opponents.length === 1 ? `${title} against ${spelt(opponents[0])}` : title;
      chart.show(curves.map(({ run, opponent, colour, points }) => ({ label: run + (opponents.length > 1 ? ` against ${spelt(opponent ?? "")}` : ""), colour, points })));
    }
    this.#offerMetrics(runs);
    this.#shown = wanted;
  }
}
