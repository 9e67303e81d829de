// One run: how it stands, its curves, and one of its generations.

import { download, get, keepDoing, link, whenChanged } from "./api.js";
import { ciaoCard } from "./ciao.js";
import { CurveCharts } from "./curves.js";
import { aside, button, duration, fill, h, number } from "./dom.js";
import { generation } from "./generation.js";
import { badge, generations, isLongAndIdle, meter } from "./runs.js";

/** @typedef {import("./runs.js").Run} Run */

/** @param {string} label @param {import("./dom.js").Child[]} value */
const figure = (label, ...value) => h("div", {}, h("dt", {}, label), h("dd", {}, value));

/** Each key of some settings in full, with its value. @param {object} settings @param {string} [prefix] @returns {string[][]} */
function keys(settings, prefix = "") {
  const isTable = (/** @type {unknown} */ value) => typeof value === "object" && value !== null && !Array.isArray(value);
  return Object.entries(settings).flatMap(([key, value]) => (isTable(value) ? keys(value, `${prefix}${key}.`) : [[prefix + key, JSON.stringify(value)]]));
}

/** The settings are read whenever the user opens them, since a run's limits can change. @param {string} run */
function settingsCard(run) {
  const list = h("div", { class: "settings" });
  const entry = (/** @type {string[]} */ [key, value]) => h("div", {}, h("span", {}, key), h("b", {}, value));
  const toggle = async () => fill(list, keys(await get("settings", { run })).map(entry));
  return h("details", { class: "card", id: "settings", toggle }, h("summary", {}, "Settings"), list);
}

/** @type {import("./main.js").Page} */
export async function run(view, query, left) {
  const name = query.get("name") ?? "";
  document.title = `${name} · Blondie`;
  /** @type {Run | undefined} */
  let current;
  let picked = 0;
  const [figures, state, inside] = [h("dl", { class: "figures" }), h("span"), h("div", { class: "stack" })];
  const charts = new CurveCharts((wanted) => pick(wanted));
  /** @type {HTMLInputElement} */
  const field = h("input", { type: "number", min: 1, id: "generation", change: () => pick(Number(field.value)) });
  /** @type {HTMLInputElement} */
  const slider = h("input", { type: "range", min: 1, "aria-label": "Generation", input: () => (field.value = slider.value), change: () => pick(Number(slider.value)) });
  const picker = h("div", { class: "picker", hidden: true }, h("label", { for: "generation" }, "Generation"), field, slider, button("Latest", () => pick(Infinity)));
  const sheet = (/** @type {string} */ label, /** @type {string} */ table) => button(label, () => download(`${name}-${table}.csv`, "csv", { name, table }));
  const tools = h("div", { class: "tools" }, sheet("Generations CSV", "generations"), sheet("Curves CSV", "curves"));
  const ciao = ciaoCard(() => current, left);
  ciao.hidden = true;
  fill(view, h("header", { class: "title" }, h("h1", {}, name), state, tools), figures, settingsCard(name), charts.element, picker, inside, ciao);

  /** @param {number} wanted */
  async function pick(wanted) {
    if (!current) return;
    const chosen = (picked = Math.max(1, Math.min(Math.round(wanted) || 1, current.generations)));
    field.value = slider.value = String(chosen);
    history.replaceState(null, "", link("run", { name, generation: chosen }));
    const cards = await generation(current, chosen);
    if (chosen === picked && !left.aborted) fill(inside, cards);
  }

  const describe = whenChanged((/** @type {Run} */ facts) => {
    fill(state, badge(facts), (facts.waiting ?? facts.reason) && h("small", {}, facts.waiting ?? facts.reason));
    fill(
      figures,
      figure("Generation", generations(facts), facts.state !== "done" && meter(facts.share)),
      figure("Games", number(facts.games)),
      figure("Games a second", number(facts.games_per_second ?? (facts.seconds > 0 ? facts.games / facts.seconds : 0))),
      facts.seconds_left === null ? figure("Time", duration(facts.seconds)) : figure("Time left", duration(facts.seconds_left)),
      figure("Preset", facts.method),
    );
    field.max = slider.max = String(facts.generations);
    picker.hidden = facts.generations === 0;
    ciao.hidden = facts.generations < 2 || facts.method === "match";
  });

  await keepDoing(left, async () => {
    /** @type {import("./runs.js").Overview} */
    const overview = await get("runs");
    current = overview.runs.find((facts) => facts.run === name);
    if (left.aborted) return;
    if (!current) return fill(inside, aside("There is no such run."));
    describe(current);
    await Promise.all([charts.show([current]), picked === 0 && current.generations > 0 && pick(Number(query.get("generation") ?? Infinity))]);
    return isLongAndIdle(overview);
  });
}
