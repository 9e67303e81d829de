// A study: the mean curve of each arm, and what it has found.

import { download, get, keepDoing, whenChanged } from "./api.js";
import { Chart } from "./chart.js";
import { aside, button, card, fill, h, number, table } from "./dom.js";

/** @typedef {{ baseline: string, equal: string, difference: number, high: number | null, verdict: string }} Difference */
/** @typedef {{ group_name: string, arm: string, runs: number, points: number[][], finding: Record<string, number> | null, differences: Difference[] }} Arm */

/** @param {Arm} arm */
function row({ group_name, arm, finding }) {
  if (!finding) return [];
  const margin = (/** @type {string} */ key, /** @type {number} */ places) => (finding[key] === null ? "" : ` ± ${number(finding[key], places)}`);
  return [[
    group_name ? `${group_name}: ${arm}` : arm,
    number(finding.final_score, 3) + margin("final_margin", 3),
    `${finding.reached} / ${finding.runs}`,
    number(finding.generations, 1) + margin("generations_margin", 1),
    number(finding.games),
    number(finding.cpu_seconds, 2),
    number(finding.generations_ratio, 2),
  ]];
}

/** @param {Arm} arm */
function comparison({ group_name, arm, differences }) {
  const cell = (/** @type {string} */ budget) => {
    const found = differences.find(({ equal }) => equal === budget);
    if (!found) return h("small", {}, "not measured");
    const { difference, high, verdict } = found;
    const margin = high === null ? "" : ` ± ${number(high - difference, 3)}`;
    return h("span", {}, `${difference < 0 ? "" : "+"}${number(difference, 3)}${margin}`, h("br"), h("small", {}, verdict));
  };
  const name = group_name ? `${group_name}: ${arm}` : arm;
  return differences.length === 0 ? [] : [[name, differences[0].baseline, ...["generations", "games", "cpu_seconds"].map(cell)]];
}

/** @type {import("./main.js").Page} */
export async function study(view, query, left) {
  const name = query.get("name") ?? "";
  document.title = `${name} · Blondie`;
  const [plots, findings] = [h("div", { class: "charts wrapping" }), h("div", { class: "stack" })];
  fill(view, h("header", { class: "title" }, h("h1", {}, name)), plots, findings);
  /** @type {Map<string, Chart>} */
  const charts = new Map();
  const show = whenChanged((/** @type {Arm[]} */ arms) => {
    for (const group of new Set(arms.map((arm) => arm.group_name))) {
      const chart = charts.get(group) ?? new Chart(`${group && `${group}: `}mean score, with its 95% band`.replace(/^m/, "M"), { height: 260 });
      const own = arms.filter((arm) => arm.group_name === group);
      charts.set(group, chart);
      plots.append(chart.element);
      chart.level = own[0].finding?.level ?? null;
      chart.show(own.map(({ arm, points }, colour) => ({ label: arm, colour, points })));
    }
    const columns = ["Arm", "#Final score", "#Reached the level", "#Generations", "#Games", "#CPU seconds", "#Ratio"];
    const sheet = button("CSV", () => download(`${name}-study.csv`, "csv", { name, table: "study" }));
    const rows = arms.flatMap(row);
    const waiting = aside(arms.length > 0 ? "The table comes when all the runs are done." : "There is no such study.");
    const compared = arms.flatMap(comparison);
    fill(
      findings,
      rows.length > 0 ? card("What it took to reach the dashed level", [sheet], table(columns, rows)) : waiting,
      compared.length > 0 && card("Differences in score, with their 95% intervals", [], table(["Arm", "Less", "At equal generations", "At equal games", "At equal CPU"], compared)),
    );
  });
  let isDone = false;
  await keepDoing(left, async () => {
    if (isDone) return;
    /** @type {Arm[]} */
    const arms = (await get("study", { study: name })).arms;
    show(arms);
    isDone = Boolean(arms[0]?.finding);
  });
}
