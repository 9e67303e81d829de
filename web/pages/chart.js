// A line chart with bands, drawn at the size that it has on the screen.

import { fill, h, number, styled, svg } from "./dom.js";

/** @typedef {{ label: string, colour: number, points: number[][] }} Line A point is x, y and perhaps a band's two ends. */
/** @typedef {{ height?: number, range?: number[], percent?: boolean, axis?: string, pick?: (x: number) => void }} Options */

const COLOURS = 7;
/** Once the colours come round again, these tell the lines apart. */
const STROKES = [{ stroke: "solid", dashes: "none" }, { stroke: "dashed", dashes: "7 4" }, { stroke: "dotted", dashes: "2 4" }];
const MARGIN = { left: 46, right: 14, top: 10, bottom: 24 };

/** Round values within a range, about so many. @param {number} low @param {number} high @param {number} count */
function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  const values = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step + 0);
  return { values, places: Math.max(0, -Math.floor(Math.log10(step) + 1e-9)) };
}

/** @param {number[][]} points @param {number} x */
const nearest = (points, x) => points.reduce((best, point) => (Math.abs(point[0] - x) < Math.abs(best[0] - x) ? point : best));

export class Chart {
  /** @type {Line[]} */
  lines = [];
  /** A value to mark with a dashed line. @type {number | null} */
  level = null;
  /** Where the marker rests while the pointer is elsewhere. @type {number | null} */
  mark = null;
  /** Points that stand out, each with its mark, such as a game's mistakes. @type {{ point: number[], mark: string }[]} */
  dots = [];
  /** @type {(x: number | null) => void} */
  #point = () => {};

  /** @param {string} title @param {Options} [options] */
  constructor(title, options = {}) {
    this.options = options;
    this.title = h("h3", {}, title);
    this.place = h("span", { class: "place" });
    this.plot = svg("svg", { role: "img", "aria-label": title, height: options.height ?? 210 });
    this.legend = h("ul", { class: "legend" });
    this.element = h("figure", { class: "chart" }, h("figcaption", {}, this.title, this.place), this.plot, this.legend);
    this.plot.addEventListener("pointerleave", () => this.#point(this.mark));
    new ResizeObserver(() => this.draw()).observe(this.plot);
  }

  /** @param {Line[]} lines */
  show(lines) {
    this.lines = lines.filter((line) => line.points.length > 0);
    this.element.hidden = this.lines.length === 0;
    this.draw();
  }

  /** @param {number} x */
  rest(x) {
    this.mark = x;
    this.#point(x);
  }

  #range() {
    const values = this.lines.flatMap((line) => line.points.flatMap((point) => point.slice(1)));
    const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
    const pad = high - low > 1e-9 ? 0.06 * (high - low) : 0.1 * Math.abs(high) || 1;
    return this.options.range ?? [low - pad, high + pad];
  }

  draw() {
    const { width, height } = this.plot.getBoundingClientRect();
    this.#point = () => {};
    if (width === 0 || this.lines.length === 0) return;
    const [low, high] = this.#range();
    const last = Math.max(2, ...this.lines.map((line) => line.points[line.points.length - 1][0]));
    const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
    const x = (/** @type {number} */ value) => left + ((right - left) * value) / last;
    const y = (/** @type {number} */ value) => bottom - ((bottom - top) * (value - low)) / (high - low);
    const trace = (/** @type {number[][]} */ points, /** @type {number} */ part) =>
      points.map((point) => `${x(point[0]).toFixed(1)},${y(point[part]).toFixed(1)}`).join(" ");
    const rows = ticks(low, high, Math.max(3, height / 42));
    const written = (/** @type {number} */ value, /** @type {number} */ places) =>
      this.options.percent ? `${number(100 * value, Math.max(0, places - 2))}%` : number(value, places);
    const tint = (/** @type {Line} */ line) => ({ tint: `var(--series-${line.colour % COLOURS})`, ...STROKES[Math.floor(line.colour / COLOURS) % STROKES.length] });

    const marker = svg("line", { class: "marker", y1: top, y2: bottom, visibility: "hidden" });
    fill(
      this.plot,
      rows.values.flatMap((value) => [
        svg("line", { class: value === 0 ? "zero" : "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
        svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, written(value, rows.places)),
      ]),
      ticks(0, last, Math.max(2, width / 80)).values.filter(Number.isInteger)
        .map((value) => svg("text", { x: x(value), y: height - 5, "text-anchor": "middle" }, number(value))),
      this.level !== null && svg("line", { class: "level", x1: left, x2: right, y1: y(this.level), y2: y(this.level) }),
      this.lines.map((line) => {
        const { points } = line;
        const band = points[0].length > 2 && svg("polygon", { points: `${trace(points, 2)} ${trace([...points].reverse(), 3)}` });
        const [tipX, tipY] = points[points.length - 1];
        const tip = svg("circle", { cx: x(tipX), cy: y(tipY), r: 3 });
        return styled(svg("g", {}, band, svg("polyline", { points: trace(points, 1) }), tip), tint(line));
      }),
      marker,
      this.dots.map(({ point, mark }) => svg("circle", { class: "dot", "data-mark": mark, cx: x(point[0]), cy: y(point[1]), r: 5 })),
    );

    this.#point = (at) => {
      const points = this.lines.map((line) => (at === null ? line.points[line.points.length - 1] : nearest(line.points, at)));
      const shown = at === null ? null : nearest(points, at)[0];
      marker.setAttribute("visibility", shown === null ? "hidden" : "visible");
      for (const end of ["x1", "x2"]) marker.setAttribute(end, String(x(shown ?? 0)));
      fill(this.place, shown !== null && `${this.options.axis ?? "generation"} ${number(shown)}`);
      const entry = (/** @type {Line} */ line, /** @type {number} */ index) => {
        return styled(h("li", {}, h("span", {}, line.label), h("b", {}, written(points[index][1], rows.places + 1))), tint(line));
      };
      fill(this.legend, this.lines.map(entry));
    };
    const under = (/** @type {MouseEvent} */ event) => ((event.clientX - this.plot.getBoundingClientRect().left - left) * last) / (right - left);
    this.plot.onpointermove = (event) => this.#point(under(event));
    this.plot.onclick = (event) => this.options.pick?.(Math.max(0, Math.min(last, Math.round(under(event)))));
    this.#point(this.mark);
  }
}
