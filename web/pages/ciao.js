// A run's champions against their ancestors, played when the user asks.

import { get } from "./api.js";
import { aside, button, card, fill, h, number, styled } from "./dom.js";

/** A run is sampled in at most so many steps. */
const STEPS = 10;

/** @param {import("./runs.js").Run} run @param {HTMLElement} holder @param {AbortSignal} left */
async function draw({ run, generations }, holder, left) {
  const every = Math.ceil(generations / STEPS);
  const multiples = Array.from({ length: Math.floor(generations / every) }, (_, index) => (index + 1) * every);
  const sampled = [...new Set([1, ...multiples, generations])];
  const cells = sampled.slice(1).map((generation, row) => sampled.slice(0, row + 1).map((ancestor) => ({ generation, ancestor, element: h("td") })));
  const rows = cells.map((row) => h("tr", {}, h("th", { scope: "row" }, number(row[0].generation)), row.map(({ element }) => element)));
  const foot = h("tr", {}, h("th"), sampled.slice(0, -1).map((generation) => h("th", { scope: "col" }, number(generation))));
  fill(holder, h("table", { class: "ciao" }, h("tbody", {}, rows, foot)));
  for (const { generation, ancestor, element } of cells.flat()) {
    const { score, games } = await get("duel", { run, generation, ancestor }, left);
    element.textContent = score.toFixed(2).replace(/^0/, "");
    element.title = `Generation ${generation} against ${ancestor}, in ${games} games`;
    styled(element, { tint: `var(--series-${score > 0.5 ? 1 : 4})`, heat: 2 * Math.abs(score - 0.5) });
  }
}

/** @param {() => import("./runs.js").Run | undefined} current @param {AbortSignal} left */
export function ciaoCard(current, left) {
  const holder = h("div");
  const begin = async () => {
    const run = current();
    start.disabled = true;
    if (run) await draw(run, holder, left).finally(() => (start.disabled = false));
  };
  const start = button("Play the matches", begin, { id: "ciao" });
  const legend = "Each row is a champion, with its score against the earlier ones. Blue is above a half, and red below. Steady progress is blue throughout.";
  return card("Each champion against its ancestors", [start], aside(legend), holder);
}
