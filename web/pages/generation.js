// The cards of one generation: what its champion values, its ranking, an ancestry, and its games.

import { download, get, link } from "./api.js";
import { aside, button, card, fill, h, number, styled, table } from "./dom.js";
import { spelt } from "./names.js";
import { place, VARIANTS } from "./variants.js";

/** @typedef {{ rank: number | null, individual: number, fitness: number | null, survived: number, born: number, parent: number | null, second_parent: number | null }} Standing */
/** @typedef {{ game: number, purpose: string, first_player: string, second_player: string, outcome: number | null, plies: number, ending: string }} Game */
/** @typedef {{ individual: number, parent: number | null, second_parent: number | null, born: number, lived: number }} Ancestor */
/** @typedef {{ run: string, generation: number }} Where */

/** @param {import("./variants.js").Variant} variant @param {{ name: string, values: (number | null)[] }} map */
function heatMap(variant, { name, values }) {
  const known = values.flatMap((value) => value ?? []);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const largest = Math.max(-low, high);
  const written = (/** @type {number} */ value) =>
    largest < 10 ? value.toFixed(largest < 0.1 ? 3 : 2).replace(/^(-?)0/, "$1") : value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 2 });
  const cell = (/** @type {number | null} */ value, /** @type {number} */ index) => {
    const heat = value === null ? 0 : (value - low) / (high - low || 1);
    const attributes = { class: value === null ? "none" : heat > 0.55 && "hot", title: `Square ${variant.squares[index].name}` };
    return styled(h("span", attributes, value !== null && written(value)), { ...place(index + 1, variant, false), heat });
  };
  return h("figure", {}, styled(h("div", { class: "heat" }, values.map(cell)), { side: variant.side }), h("figcaption", {}, name));
}

/** @param {Where} where @param {HTMLElement} list @param {number} individual */
async function showAncestors(where, list, individual) {
  /** @type {Ancestor[]} */
  const ancestors = (await get("ancestry", { ...where, individual })).ancestors;
  const entry = (/** @type {Ancestor} */ { individual, parent, second_parent, born, lived }) => {
    const origin = parent === null ? "a founder" : second_parent === null ? `born in ${number(born)}` : `born in ${number(born)}, crossed with #${second_parent}`;
    const href = link("run", { name: where.run, generation: born });
    return h("li", {}, h("a", { href }, `#${individual}`), h("span", {}, origin), h("small", {}, lived > 1 && `lived ${lived} generations`));
  };
  const earlier = ancestors[ancestors.length - 1]?.parent;
  list.append(...ancestors.map(entry));
  if (!earlier) return;
  /** @type {HTMLElement} */
  const more = h("li", {}, button("Earlier", () => showAncestors(where, list, earlier).then(() => more.remove())));
  list.append(more);
}

/** @param {Where} where @param {HTMLElement} holder @param {number | null} individual @param {number} [after] */
async function showGames(where, holder, individual, after = 0) {
  /** @type {{ games: Game[], more: boolean }} */
  const { games, more } = await get("games", { ...where, individual, game: after });
  const row = (/** @type {Game} */ game) => [
    h("a", { href: link("replay", { ...where, game: game.game }) }, `${spelt(game.first_player)} v ${spelt(game.second_player)}`),
    game.outcome === null ? "*" : ["0–1", "½–½", "1–0"][game.outcome + 1],
    game.plies,
    game.ending.replace("_", " "),
    game.purpose,
  ];
  const tools = [
    individual !== null && button("All games", () => showGames(where, holder, null)),
    more && button("Next page", () => showGames(where, holder, individual, games[games.length - 1].game)),
    button("PDN", () => download(`${where.run}-${where.generation}.pdn`, "pdn", { ...where, individual })),
  ];
  const list = games.length > 0 ? table(["Replay", "Result", "#Plies", "Ending", "Purpose"], games.map(row)) : aside("It played none in this generation.");
  fill(holder, card(individual === null ? "Games" : `Games of #${individual}`, tools, list));
}

/** @param {import("./runs.js").Run} run @param {number} chosen */
export async function generation(run, chosen) {
  const where = { run: run.run, generation: chosen };
  const [games, line] = [h("div", { class: "games" }), h("div")];
  /** @type {[{ summary: { champion: number | null } | null, ranking: Standing[], finalists: { rank: number, individual: number, score: number, survived: number }[] }, unknown]} */
  const [{ summary, ranking, finalists }] = await Promise.all([get("generation", where), showGames(where, games, null)]);
  if (!summary?.champion) return [games];

  // A learner has one network, and the candidates of a user's optimiser have no known parents.
  const isPopulation = ranking.length > 1;
  const hasParents = isPopulation && ranking.some((standing) => standing.parent !== null);
  const trace = (/** @type {number} */ individual) => {
    if (!hasParents) return;
    const list = h("ol", { class: "ancestry scroll" });
    fill(line, card(`Ancestry of #${individual}`, [], list));
    return showAncestors(where, list, individual);
  };
  const follow = (/** @type {number} */ individual) =>
    button(`#${individual}`, () => Promise.all([trace(individual), showGames(where, games, individual)]), { class: "link" });
  /** @type {[{ side: number, maps: { name: string, values: (number | null)[] }[] }, unknown]} */
  const [heat] = await Promise.all([get("heat", where), trace(summary.champion)]);

  /** @param {string} label @param {number | null} generation */
  const championTools = (label, generation) => [
    button("Weights", () => download(`${run.run}-${generation ?? "champion"}.safetensors`, "weights", { run: run.run, generation })),
    h("a", { class: "button primary", href: link("play", { run: run.run, generation, variant: run.variant }) }, label),
  ];
  const parents = (/** @type {Standing} */ { parent, second_parent }) => [parent, second_parent].flatMap((own) => (own ? `#${own}` : [])).join(" × ");
  const rows = ranking.map((standing) => [
    standing.rank ?? "–",
    follow(standing.individual),
    number(standing.fitness, 2),
    ...(hasParents ? [parents(standing), standing.born, standing.survived ? h("span", { class: "badge done" }, "survives") : ""] : []),
  ]);
  const columns = ["#Rank", "Individual", "#Fitness", ...(hasParents ? ["Parents", "#Born", ""] : [])];
  const sheet = button("CSV", () => download(`${run.run}-${chosen}-ranking.csv`, "csv", { name: run.run, table: "ranking", generation: chosen }));
  const values = heat.maps.length === 0 ? card(`Champion #${summary.champion}`, championTools("", chosen).slice(0, 1), aside("It is judged by a model of your own, which only your Python program has.")) : card(
    `What ${isPopulation ? `champion #${summary.champion}` : "the network"} thinks a square is worth`,
    championTools("Play it", chosen),
    h("div", { class: "heats" }, heat.maps.map((map) => heatMap(VARIANTS[run.variant ?? "english"], map))),
    aside("Its own side is at the bottom. Each value is a mean over 200 positions."),
  );
  const closing = finalists.map((finalist) => [finalist.rank, follow(finalist.individual), number(finalist.score), finalist.survived]);
  return [
    hasParents ? h("div", { class: "pair wide-left" }, values, line) : values,
    isPopulation ? h("div", { class: "pair" }, card("Ranking", [sheet], table(columns, rows)), games) : games,
    closing.length > 0 && card("The closing round", chosen === run.generations ? championTools("Play the winner", null) : [], table(["#Rank", "Individual", "#Score", "#Generations survived"], closing)),
  ];
}
