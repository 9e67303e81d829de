// Who is playing the games, who has, and who was shut out.

import { get, keepDoing, whenChanged } from "./api.js";
import { aside, card, fill, h, number, table } from "./dom.js";

/** @typedef {{ worker: string, kernel: string, threads: number, games: number, games_per_second: number | null, last_seen: string, shut_out: string | null, connected: number }} Worker */

/** @param {Worker} worker */
function row(worker) {
  const [kind, state] = worker.shut_out ? ["failed", "shut out"] : worker.connected ? ["running", "connected"] : ["paused", "gone"];
  return [
    worker.worker,
    h("span", {}, h("span", { class: `badge ${kind}` }, state), worker.shut_out && h("small", {}, worker.shut_out)),
    worker.kernel,
    worker.threads,
    number(worker.games_per_second),
    number(worker.games),
    worker.connected ? "now" : `${worker.last_seen} UTC`,
  ];
}

/** @type {import("./main.js").Page} */
export async function workers(view, _query, left) {
  document.title = "Workers · Blondie";
  const show = whenChanged((/** @type {Worker[]} */ all) => {
    const connected = all.filter((worker) => worker.connected).length;
    const columns = ["Worker", "State", "Kernel", "#Threads", "#Games/s", "#Games", "Last seen"];
    const list = all.length > 0 ? table(columns, all.map(row)) : aside("No worker has connected yet.");
    fill(view, h("div", { class: "whole" }, card(`Workers: ${connected} connected`, [], list)));
  });
  await keepDoing(left, async () => show((await get("workers")).workers));
}
