// The list of runs and studies, with the curves of those that are ticked.

import { get, keepDoing, link, whenChanged } from "./api.js";
import { CurveCharts } from "./curves.js";
import { aside, button, card, duration, fill, h, number, refill, styled, table } from "./dom.js";

/**
 * @typedef {object} Run
 * @property {string} run
 * @property {string} method
 * @property {string | null} variant
 * @property {string} state
 * @property {number[] | null} measured
 * @property {string | null} reason
 * @property {string | null} waiting
 * @property {number} generations
 * @property {number | null} limit
 * @property {number} games
 * @property {number} seconds
 * @property {number | null} share
 * @property {number | null} games_per_second
 * @property {number | null} seconds_left
 */
/** @typedef {{ runs: Run[], studies: { study: string, runs: number, done: number }[] }} Overview */

/** Whether a list costs the server much, and is not about to change. @param {Overview} overview */
export const isLongAndIdle = ({ runs }) => runs.length > 500 && runs.every(({ state, waiting }) => state !== "running" || waiting);

/** So many runs are listed at first, and so many more with each click. */
const FIRST_ROWS = 12;
const MORE_ROWS = 100;
const MOST_LINES = 7;
/** A limit on generations from here on stands for none. */
const ENDLESS = 1e8;

/** @param {Run} run */
export function badge(run) {
  const state = run.waiting ? "waiting" : run.state;
  return h("span", { class: `badge ${state}` }, state);
}

/** @param {Run} run */
export const generations = (run) => number(run.generations) + (run.state !== "done" && run.limit && run.limit < ENDLESS ? ` / ${number(run.limit)}` : "");

/** @param {number | null} share */
export const meter = (share) => share !== null && styled(h("span", { class: "meter" }), { share });

/** @type {import("./main.js").Page} */
export async function runs(view, query, left) {
  document.title = "Runs · Blondie";
  let listed = FIRST_ROWS;
  let ticked = query.getAll("run");
  /** @type {Overview} */
  let overview = { runs: [], studies: [] };
  const [list, studies, charts] = [h("div"), h("div"), new CurveCharts()];
  const search = h("input", { type: "search", placeholder: "Find a run", "aria-label": "Find a run", input: () => update() });
  fill(view, h("div", { class: "whole" }, card("Runs", [search], list)), charts.element, studies);

  /** Until the user ticks one, the chosen run is the newest that is running, or else the newest. */
  function chosen() {
    const named = ticked.flatMap((name) => overview.runs.find((run) => run.run === name) ?? []);
    const evolving = overview.runs.filter((run) => run.method !== "match");
    return named.length > 0 ? named : [...evolving.filter((run) => run.state === "running"), ...evolving].slice(0, 1);
  }

  /** @param {Run} run */
  function toggle(run) {
    const names = chosen().map((other) => other.run);
    ticked = names.includes(run.run) ? names.filter((name) => name !== run.run) : [...names, run.run].slice(-MOST_LINES);
    history.replaceState(null, "", `#runs?${new URLSearchParams(ticked.map((name) => ["run", name]))}`);
    return update();
  }

  /** @param {Run} run */
  function row(run) {
    const colour = chosen().indexOf(run);
    const tick = h("input", { type: "checkbox", checked: colour >= 0, "aria-label": `Chart ${run.run}`, "data-key": `tick ${run.run}`, change: () => toggle(run) });
    const name = h("a", { href: link("run", { name: run.run }), "data-key": `open ${run.run}` }, run.run);
    const note = run.waiting ?? (run.state === "failed" && run.reason);
    return [
      h("span", { class: "named" }, styled(tick, { tint: `var(--series-${Math.max(colour, 0)})` }), name),
      h("span", {}, badge(run), note && h("small", {}, note)),
      h("span", { class: "progress" }, generations(run), meter(run.share)),
      number(run.games_per_second),
      run.seconds_left !== null && duration(run.seconds_left),
      number(run.games),
      run.method,
    ];
  }

  const showStudies = whenChanged((/** @type {Overview["studies"]} */ all) => {
    const rows = all.map(({ study, runs, done }) => [
      h("a", { href: link("study", { name: study }) }, study),
      h("span", { class: "progress" }, `${done} / ${runs}`, meter(done / runs)),
    ]);
    fill(studies, all.length > 0 && card("Studies", [], table(["Study", "Runs done"], rows)));
  });
  const showRuns = whenChanged((/** @type {{ found: Run[], ticked: string[], listed: number }} */ { found }) => {
    const scrolled = [list.firstElementChild?.scrollLeft ?? 0, list.firstElementChild?.scrollTop ?? 0];
    const columns = ["Run", "State", "Generation", "#Games/s", "#Time left", "#Games", "Preset"];
    const empty = overview.runs.length > 0 ? "No run has that in its name." : "There are no runs yet. `blondie evolve` starts one, and you can play the built-in champion meanwhile.";
    const hidden = found.length - listed;
    const more = hidden > 0 && button(`Show ${hidden > MORE_ROWS ? `${MORE_ROWS} of ` : ""}the other ${number(hidden)}`, () => ((listed += MORE_ROWS), update()), { id: "more" });
    refill(list, found.length > 0 ? table(columns, found.slice(0, listed).map(row)) : aside(empty), more);
    list.firstElementChild?.scrollTo(scrolled[0], scrolled[1]);
  });

  async function update() {
    showRuns({ found: overview.runs.filter((run) => run.run.toLowerCase().includes(search.value.toLowerCase())), ticked, listed });
    showStudies(overview.studies);
    await charts.show(chosen());
  }

  await keepDoing(left, async () => {
    overview = await get("runs");
    await update();
    return isLongAndIdle(overview);
  });
}
