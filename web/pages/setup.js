// The form that starts a game: the board, the opponent, its strength, the colour and the position.

import { fill, h } from "./dom.js";
import { offerVariants, rulesButton } from "./rules.js";
import { blackOpens, VARIANTS } from "./variants.js";

/**
 * @typedef {object} Setup
 * @property {string} variant
 * @property {string} player A built-in player's kind, which counts without a run.
 * @property {string | null} run
 * @property {number | null} generation
 * @property {string} options
 * @property {boolean} white Whether the person plays White.
 * @property {string} fen
 */

const LEVELS = ["beginner", "learner", "casual", "club", "strong", "expert", "master"];

/** @type {Record<string, string>} */
export const PLAYERS = {
  ...Object.fromEntries(LEVELS.map((name, index) => [`level:${name}`, `Level ${index + 1} of ${LEVELS.length}: ${name}`])),
  champion: "The built-in champion, from evolution",
  master: "The built-in master, from self-play",
  mcts: "Tree search (MCTS)",
  policy: "The policy network",
  material: "The piece counter",
  heuristic: "The one-move heuristic",
  random: "Random moves",
};

const WITHOUT_NETWORK = ["material", "heuristic", "random"];
const WITH_CHAMPION = ["champion", "level:casual", "level:club"];

const DEPTHS = [
  ...[1, 2, 4, 6, 10].map((depth) => [`depth=${depth}`, `Depth ${depth}`]),
  ["move-time=1", "Its best: a second a move"],
];

/** Each kind's options with their names. @type {Record<string, string[][]>} */
const STRENGTHS = {
  champion: DEPTHS,
  master: [["nodes=1000", "1,000 positions a move"], ["nodes=100000", "100,000 positions a move"], ["move-time=1", "Strongest: a second a move"]],
  material: DEPTHS,
  mcts: [25, 100, 400, 1600, 6400].map((count) => [`simulations=${count}`, `${count} simulations`]),
  policy: [["epsilon=0.2", "One move in five at random"], ["temperature=1", "Drawn by its chances"], ["greedy", "Its best guess"]],
};

/** @param {HTMLSelectElement} select @param {string[][]} choices @param {string} wanted @param {number} [otherwise] */
function offer(select, choices, wanted, otherwise = 0) {
  fill(select, choices.map(([value, name]) => h("option", { value }, name)));
  select.value = (choices.find(([value]) => value === wanted) ?? choices[otherwise] ?? [""])[0];
}

/** @param {import("./runs.js").Run[]} runs @param {Setup} setup @param {(setup: Setup) => unknown} begin */
export function setupForm(runs, setup, begin) {
  const [variant, opponent, strength, colour] = ["variant", "opponent", "strength", "colour"].map((id) => h("select", { id }));
  const generation = h("input", { id: "generation", type: "number", min: 1, placeholder: "Latest", value: setup.generation });
  const fen = h("input", { id: "fen", placeholder: "The start position", value: setup.fen, maxlength: 4096, spellcheck: "false" });
  const field = (/** @type {string} */ label, /** @type {HTMLElement} */ control) => h("label", {}, label, control);
  const [strengthField, generationField] = [field("Strength", strength), field("Generation", generation)];
  const advice = h("small", { id: "training" });
  const chosenRun = () => runs.find(({ run }) => `run:${run}` === opponent.value);

  /** @param {string} wanted */
  function offerStrengths(wanted) {
    const run = chosenRun();
    const isMaster = run?.method.startsWith("self-play") && VARIANTS[variant.value].training;
    const choices = run && !isMaster ? (run.method.startsWith("genetic") ? [] : DEPTHS) : (STRENGTHS[run ? "master" : opponent.value] ?? []);
    offer(strength, choices, wanted, isMaster ? 1 : 2);
    [strengthField.hidden, generationField.hidden] = [choices.length === 0, !run];
    generation.disabled = !run;
    generation.max = String(run?.generations ?? "");
  }

  /** @param {string} wanted @param {boolean} white */
  function offerOpponents(wanted, white) {
    const { key, training, has_champion } = VARIANTS[variant.value];
    const playsHere = (/** @type {string} */ kind) => (training ? WITHOUT_NETWORK.includes(kind) : key === "english" || (kind !== "policy" && kind !== "mcts"));
    const builtIn = Object.entries(PLAYERS).filter(([kind]) => playsHere(kind) && (has_champion || !WITH_CHAMPION.includes(kind)));
    const stored = runs.filter((run) => VARIANTS[run.variant ?? ""]?.key === key && run.method !== "match" && run.generations > 0);
    offer(opponent, [...builtIn, ...stored.map(({ run }) => [`run:${run}`, `The champion of the run ${run}`])], wanted);
    const [, command, result] = training?.split("`") ?? [];
    fill(advice, ...(training && stored.length === 0 ? ["This game has no built-in network. ", h("code", {}, command), `${result}.`] : []));
    const [first, second] = blackOpens(variant.value) ? ["Black", "White"] : ["White", "Black"];
    offer(colour, [[first, `${first}, who opens`], [second, second]], white ? "White" : "Black");
    offerStrengths(strength.value || setup.options);
  }

  offerVariants(variant, setup.variant);
  offerOpponents(setup.run === null ? setup.player : `run:${setup.run}`, setup.white);
  opponent.onchange = () => offerStrengths(strength.value);
  variant.onchange = () => {
    fen.value = "";
    offerOpponents(opponent.value, !blackOpens(variant.value));
  };
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const run = chosenRun()?.run ?? null;
    const [player, white] = [run === null ? opponent.value : "", colour.value === "White"];
    begin({ variant: variant.value, player, run, generation: (run && Number(generation.value)) || null, options: strength.value, white, fen: fen.value });
  };
  const position = h("label", { class: "span" }, "Position, as FEN", fen);
  const start = h("button", { class: "primary span", id: "begin" }, "Start a new game");
  return h("form", { class: "setup", submit }, field("Board", variant), field("You play", colour), field("Opponent", opponent), strengthField, generationField, position, h("div", { class: "span row" }, rulesButton(variant), advice), start);
}
