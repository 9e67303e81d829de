// A game against the engine. It lives in the browser's storage, so a reload keeps it.

import { get, learn, post, save, trouble } from "./api.js";
import { Board } from "./board.js";
import { aside, button, card, fill, h, refill, styled } from "./dom.js";
import { keepPlayedGame, playedGame } from "./kept.js";
import { moveList, reveal } from "./moves.js";
import { PLAYERS, setupForm } from "./setup.js";
import { reviewLink } from "./sources.js";
import { blackOpens, VARIANTS } from "./variants.js";

/** @typedef {import("./board.js").Move} Move */
/** @typedef {{ written: string, chance: number }} Guess */
/** @typedef {import("./setup.js").Setup & { moves: string[], seed: number, agreed: string | null, guesses: Guess[] }} Game */
/**
 * @typedef {object} State
 * @property {string} board
 * @property {string} fen
 * @property {string} turn
 * @property {boolean} second_starts
 * @property {Move[]} legal
 * @property {Move[]} moves
 * @property {{ winner: string | null, reason: string } | null} result
 * @property {string} pdn
 * @property {{ guesses?: Guess[], hint?: Move, outlook?: string, judge?: string }} [extra]
 */

/** @param {Partial<import("./setup.js").Setup>} setup @returns {Game} */
function fresh(setup) {
  const usual = { variant: "english", player: "level:club", run: null, generation: null, options: "", white: false, fen: "" };
  return { ...usual, ...setup, moves: [], seed: Math.floor(Math.random() * 2 ** 32), agreed: null, guesses: [] };
}

/** The new game that a link asks for, if it asks for one. @param {URLSearchParams} query @returns {Promise<Game | null>} */
async function linked(query) {
  const [run, fen, variant] = [query.get("run"), query.get("fen") ?? "", query.get("variant") ?? "english"];
  if (run === null && !fen && !query.has("variant")) return null;
  await learn(variant);
  const opponent = VARIANTS[variant]?.has_champion === false && run === null && { player: "material", options: "depth=4" };
  const white = fen ? fen.startsWith("W") : !blackOpens(variant);
  return fresh({ ...opponent, variant, run, fen, white, generation: Number(query.get("generation")) || null });
}

class Sitting {
  /** @type {State | null} */
  state = null;
  /** Counts requests, so that the answer to one that was overtaken is dropped. */
  turn = 0;
  title = h("span");
  status = h("p", { class: "status", role: "status" });
  choices = h("div", { class: "row" });
  actions = h("div", { class: "row" });
  guesses = h("div");
  record = h("div");

  /** @param {Game} game @param {AbortSignal} left */
  constructor(game, left) {
    this.game = game;
    this.left = left;
    this.board = new Board((move) => this.make(move.written), (moves) => this.choose(moves));
    const field = h("input", { id: "typed", "aria-label": "Your move", autocomplete: "off" });
    const submit = (/** @type {Event} */ event) => {
      event.preventDefault();
      if (field.value.trim() && this.isMyTurn()) this.make(field.value);
      field.value = "";
    };
    this.field = field;
    this.typing = h("form", { submit }, field);
  }

  isMyTurn() {
    return this.state !== null && !this.state.result && (this.state.turn === "white") === this.game.white;
  }

  /**
   * Sends a game to the server, which checks it. Only then does it become the game, and the engine answers if it is to.
   * @param {string} wish
   * @param {Game} [game]
   * @returns {Promise<boolean>} Whether the server took it.
   */
  async ask(wish, game = this.game) {
    const turn = ++this.turn;
    const isStale = () => turn !== this.turn || this.left.aborted;
    try {
      /** @type {State} */
      const state = await post("play", { ...game, wish }, this.left);
      if (isStale()) return true;
      const agreed = wish === "draw" && state.result ? "drawn" : game.agreed;
      this.game = { ...game, moves: state.moves.map((move) => move.written), agreed, guesses: state.extra?.guesses ?? game.guesses };
      this.state = state;
      keepPlayedGame(this.game);
      trouble();
      this.show(wish === "draw" && !state.result ? "The offer is declined. Your move." : "");
      if (wish === "reply") this.board.slide(state.moves[state.moves.length - 1]);
      if (!state.result && !this.isMyTurn()) this.ask("reply");
      return true;
    } catch (error) {
      if (isStale()) return true;
      trouble(error);
      this.show("");
      if (this.state && !this.state.result && !this.isMyTurn()) fill(this.choices, button("Ask for its move again", () => this.ask("reply")));
      return false;
    }
  }

  /** @param {string} written */
  make(written) {
    this.ask("look", { ...this.game, moves: [...this.game.moves, written] });
  }

  /** @param {Move[]} moves */
  choose(moves) {
    this.status.textContent = "More than one jump ends there. Which is yours?";
    fill(this.choices, moves.map(({ written }) => button(written, () => this.make(written))));
  }

  /** How many plies an undo takes back: up to and with the person's latest move. */
  undoable() {
    const plies = (this.state?.turn === "white") === this.game.white ? 2 : 1;
    return plies <= this.game.moves.length ? plies : 0;
  }

  undo() {
    const { moves, agreed } = this.game;
    this.ask("look", { ...this.game, agreed: null, guesses: [], moves: agreed ? moves : moves.slice(0, moves.length - this.undoable()) });
  }

  /** @param {State} state */
  verdict({ result, legal, extra }) {
    if (result) {
      const head = result.winner === null ? "A draw" : (result.winner === "white") === this.game.white ? "You win" : "You lose";
      return `${head}: ${result.reason}.`;
    }
    if (!this.isMyTurn()) return "Thinking…";
    if (extra?.hint) return `${extra.judge?.replace(/^the/, "The")} would play ${extra.hint.written}. Your outlook: ${extra.outlook}.`;
    return legal.every(({ captured }) => captured.length > 0) ? "Your move. You must capture." : "Your move.";
  }

  /** @param {string} news */
  show(news) {
    const { state, game } = this;
    if (!state) return;
    const mine = this.isMyTurn();
    this.board.show(state.board, { variant: game.variant, flipped: !game.white, legal: mine ? state.legal : [], last: state.moves[state.moves.length - 1], hint: state.extra?.hint });
    const stored = `the champion of the run ${game.run}${game.generation ? `, generation ${game.generation}` : ""}`;
    this.title.textContent = `You v ${game.run === null ? PLAYERS[game.player].replace(/^The|^Level/, (word) => word.toLowerCase()) : stored}`;
    this.status.textContent = news || this.verdict(state);
    this.status.dataset.state = state.result ? "over" : mine ? "yours" : "thinking";
    this.field.placeholder = `Or type a move${mine ? `, such as ${state.legal[0].written}` : ""}`;
    fill(this.choices);
    refill(
      this.actions,
      button("Undo", () => this.undo(), { id: "undo", disabled: !game.agreed && this.undoable() === 0 }),
      button("Hint", () => this.ask("hint"), { id: "hint", disabled: !mine }),
      button("Offer a draw", () => this.ask("draw"), { id: "draw", disabled: !mine }),
      button("Resign", () => this.ask("look", { ...game, agreed: "resigned" }), { id: "resign", disabled: Boolean(state.result) }),
      button("Save PDN", () => save("game.pdn", state.pdn), { id: "save" }),
      state.result && reviewLink(state.pdn, game.white),
    );
    fill(this.record, moveList(state.moves, { secondStarts: state.second_starts, current: state.moves.length }), h("code", { class: "fen" }, state.fen));
    reveal(this.record);
    const guess = (/** @type {Guess} */ { written, chance }) =>
      h("li", {}, h("span", {}, written), styled(h("span", { class: "meter" }), { share: chance }), h("b", {}, `${Math.round(100 * chance)}%`));
    fill(this.guesses, game.guesses.length > 0 && [h("h3", {}, "The policy's best guesses for its last move"), h("ol", { class: "guesses" }, game.guesses.map(guess))]);
  }
}

/** @type {import("./main.js").Page} */
export async function play(view, query, left) {
  document.title = "Play · Blondie";
  history.replaceState(null, "", "#play");
  const [kept, wanted] = [{ ...fresh({}), ...playedGame() }, await linked(query)];
  const mustAsk = wanted !== null && kept.moves.length > 0;
  const sitting = new Sitting(mustAsk ? kept : (wanted ?? kept), left);
  const { board, title, status, choices, actions, record, guesses, typing } = sitting;
  const form = h("div");
  const side = h("div", { class: "stack" }, card(title, [], status, choices, actions, guesses, record, typing), card("New game", [], form));
  const question = h("div");
  const begin = async (/** @type {import("./setup.js").Setup} */ setup) => {
    if (!(await sitting.ask("look", fresh(setup)))) return;
    fill(question);
    scrollTo(0, 0);
  };
  if (mustAsk) {
    const answers = [button("Keep this game", () => fill(question), { id: "keep" }), button("Start the new game", () => begin(wanted), { id: "replace", class: "primary" })];
    const text = aside("The new game would take the place of the one below. Save PDN gives you that one as a file.");
    fill(question, card("Drop the game that you have played?", [], text, h("div", { class: "row" }, answers)));
  }
  fill(view, question, h("div", { class: "table-side" }, board.element, side));
  await sitting.ask("look");
  // The built-in players need no database.
  const { runs } = await get("runs").catch(() => ({ runs: [] }));
  fill(form, setupForm(runs, wanted ?? sitting.game, begin));
}
