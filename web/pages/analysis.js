// The analysis board: a game with its review, and the other lines that the user tries.

import { link, post, save, trouble } from "./api.js";
import { Board } from "./board.js";
import { Chart } from "./chart.js";
import { aside, button, card, fill, h, refill } from "./dom.js";
import { editor } from "./editor.js";
import { players } from "./finder.js";
import { keepLatestAnalysis, keepReviewed, reviewedGames } from "./kept.js";
import { BestLines } from "./lines.js";
import { moveList, reveal, stepper } from "./moves.js";
import { offerVariants, rulesButton } from "./rules.js";
import { Sources } from "./sources.js";
import { numbered, shared, startsWith, TriedLines } from "./tried.js";
import { blackOpens, pathOf } from "./variants.js";

/** @typedef {import("./board.js").Move} Move */
/** @typedef {{ move: Move | null, board: string, fen: string, turn: string, legal: Move[] }} Step */
/** @typedef {{ steps: Step[], second_starts: boolean, pdn: string }} Played */
/** @typedef {{ ply: number, mark: string, words: string, better: string[] }} Fault */
/** @typedef {{ scores: number[], faults: Fault[], summary: string[], file: string }} Review */

/** @param {Played} played */
const movesOf = (played) => played.steps.flatMap((step) => step.move ?? []);

/** @param {Played} played */
const written = (played) => movesOf(played).map((move) => move.written);

class Desk {
  /** @type {import("./sources.js").Source} */
  source = { variant: "english", fen: "", moves: [], key: "" };
  tried = new TriedLines("", 0);
  /** The game that was opened. @type {Played} */
  game = { steps: [], second_starts: false, pdn: "" };
  /** The game, or the line that is being tried. */
  shown = this.game;
  /** @type {Review | null} */
  review = null;
  reviewing = new AbortController();
  ply = 0;
  flipped = true;
  board = new Board((move) => this.play([move.written]), (moves) => fill(this.note, moves.map((move) => button(move.written, () => this.play([move.written])))));
  lines = new BestLines((moves) => this.play(moves), (move) => this.point(move));
  /** Counts the games that were asked for, so that a slow answer does not replace a later one. */
  opened = 0;
  chart = new Chart("White's expected score", { height: 100, range: [0, 1], axis: "ply", pick: (ply) => this.go(ply, this.game) });
  title = h("span");
  tags = h("div");
  note = h("div", { class: "row", id: "note" });
  record = h("div");
  fen = h("code", { class: "fen" });
  summary = h("div", { id: "summary", role: "status" });
  progress = h("small", { role: "status" });
  tools = h("div", { class: "row" });
  editing = h("div", { class: "row centred" });
  variant = h("select", { id: "variant", "aria-label": "Board" });
  sources = new Sources(this.variant, (source, view) => this.open(source, view));

  /** @param {AbortSignal} left */
  constructor(left) {
    this.left = left;
    this.chart.level = 0.5;
    this.chart.show([]);
    offerVariants(this.variant, "english");
    this.variant.onchange = () => this.sources.open({ variant: this.variant.value, fen: "", moves: [] });
    left.addEventListener("abort", () => (this.lines.stop(), this.reviewing.abort()));
  }

  /** @param {import("./sources.js").Source} source @param {import("./sources.js").View} [view] */
  async open(source, { moves: wanted = source.moves, ply = 0, bottom } = {}) {
    const { variant, fen, moves } = source;
    const turn = ++this.opened;
    const game = await post("line", { variant, fen, moves }, this.left);
    const shown = startsWith(written(game), wanted) || wanted === moves ? game : await post("line", { variant, fen, moves: wanted }, this.left);
    if (turn !== this.opened) return;
    // The browser's Back button leads to what was open before.
    if (this.source.key && this.source.key !== source.key) history.pushState(null, "");
    this.game = game;
    this.tried = new TriedLines(source.key, source.whole?.game ?? 0);
    [this.source, this.review] = [source, null];
    offerVariants(this.variant, variant);
    this.flipped = bottom ? bottom === "black" : blackOpens(variant);
    this.title.textContent = players(source) || "Analysis";
    this.showTags();
    this.reviewing.abort();
    this.chart.show([]);
    fill(this.summary);
    trouble();
    this.go(ply, shown);
    scrollTo(0, 0);
    if (moves.length > 0) this.judge().catch((error) => (error.name === "AbortError" || fill(this.summary), trouble(error)));
  }

  showTags() {
    const { tags = [], result } = this.source;
    const known = tags.filter(([, value]) => /[^?. ]/.test(value));
    const brief = [...known.filter(([name]) => /^(event|site|date)$/i.test(name)).map(([, value]) => value), result].filter(Boolean).join(" · ");
    const all = h("dl", { class: "listed" }, known.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
    fill(this.tags, known.length > 0 && h("details", { id: "tags" }, h("summary", {}, brief || "Tags"), all));
  }

  /** The file's own comments and variations after a ply of the game. @param {number} ply */
  remarks(ply) {
    const { comments = [], variations = [] } = this.source.commentary?.[ply] ?? {};
    const variation = (/** @type {{ text: string, moves: string[] }} */ { text, moves }) => {
      const start = written(this.game).slice(0, Math.max(0, ply - 1));
      return button(`(${text})`, () => this.show([...start, ...moves], start.length + 1).catch(trouble), { class: "link variation" });
    };
    return [...comments.map((text) => h("span", { class: "comment" }, text)), ...variations.map(variation)];
  }

  /** The tried lines that leave the shown one, each with the ply that it stands after. */
  branches() {
    const shown = written(this.shown);
    const others = this.tried.all().filter((line) => !startsWith(shown, line));
    return others.map((line) => {
      const parting = shared(line, shown);
      const label = `(${numbered(line, parting, this.game.second_starts)})`;
      const element = button(label, () => this.show(line, parting + 1).catch(trouble), { class: "link variation tried" });
      return { after: Math.min(parting + 1, shown.length), element };
    });
  }

  /** The mistake that has led to the position, if one has. */
  fault() {
    return this.shown === this.game ? this.review?.faults.find((fault) => fault.ply === this.ply) : undefined;
  }

  /** After a mistake the arrow shows what was better, and otherwise the best move. @param {string} [best] */
  point(best) {
    const better = this.fault()?.better[0];
    const move = better ?? best;
    if (move) this.board.point([{ path: pathOf(move, this.source.variant), kind: better ? "better" : "best" }]);
  }

  /** The whole file with the tried lines, and with the remarks on each game that has been reviewed. */
  async download() {
    const { key, whole = { text: this.game.pdn } } = this.source;
    const tried = this.tried.ofFile();
    const others = reviewedGames(key).filter((game) => game !== (whole.game ?? 0));
    let upload = whole;
    try {
      // A request annotates one game, so each gets the file that the one before has made.
      for (const [done, game] of others.entries()) {
        fill(this.progress, `Annotating game ${done + 1} of ${others.length + 1}…`);
        upload = { ...whole, text: "", file: (await post("review", { ...upload, game }, this.left)).file };
      }
    } finally {
      fill(this.progress);
    }
    const { file } = await post("review", { ...upload, tried }, this.left);
    const text = atob(file);
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    save("annotated.pdn", bytes);
  }

  async judge() {
    const { signal } = (this.reviewing = new AbortController());
    const { key, whole } = this.source;
    fill(this.summary, aside("Reviewing the game…"));
    /** @type {Review} */
    const review = (this.review = await post("review", this.source.own ?? { text: this.game.pdn }, signal));
    fill(this.summary, review.summary.map((sentence) => h("p", {}, sentence)));
    this.chart.dots = review.faults.map(({ ply, mark }) => ({ point: [ply, review.scores[ply]], mark }));
    this.chart.show([{ label: "for White", colour: 0, points: review.scores.map((score, ply) => [ply, score]) }]);
    this.describe();
    if (whole) keepReviewed(key, whole.game ?? 0);
  }

  /** Makes the first of some moves, and keeps the others to step through. @param {string[]} moves @param {number} [ply] */
  async play(moves, ply = this.ply) {
    const line = [...written(this.shown).slice(0, ply), ...moves];
    const known = [this.game, this.shown].find((played) => startsWith(written(played), line));
    if (known) return this.go(ply + 1, known);
    try {
      await this.show(this.tried.all().find((other) => startsWith(other, line)) ?? line, ply + 1, this.tried);
    } catch (error) {
      this.go(this.ply);
      trouble(error);
    }
  }

  /** Shows a line from the game's first position. @param {string[]} moves @param {number} ply @param {TriedLines} [kept] Gets the line. */
  async show(moves, ply, kept) {
    const { source } = this;
    const played = await post("line", { variant: source.variant, fen: source.fen, moves }, this.left);
    kept?.add(written(played));
    if (source === this.source) this.go(ply, played);
  }

  /** @param {number} wanted @param {Played} [played] */
  go(wanted, played = this.shown) {
    const [before, { variant, fen }] = [this.ply, this.source];
    [this.shown, this.ply, this.board.edit] = [played, Math.max(0, Math.min(wanted, played.steps.length - 1)), null];
    const step = played.steps[this.ply];
    if (!step) return;
    this.board.show(step.board, { variant, flipped: this.flipped, legal: step.legal, last: step.move });
    if (step.move && this.ply === before + 1) this.board.slide(step.move);
    this.lines.bar.classList.toggle("flipped", this.flipped);
    this.lines.show({ variant, fen, moves: written(played).slice(0, this.ply) }, step.turn).catch(trouble);
    this.keepAddress();
    fill(this.editing);
    this.describe();
  }

  /** The address has the whole line. In this browser it also leads to the game and its file. */
  keepAddress() {
    const { variant, fen, key, whole } = this.source;
    const bottom = this.flipped === blackOpens(variant) ? null : this.bottom();
    const line = { variant, fen: fen || null, moves: written(this.shown).join(" ") || null, ply: this.ply || null };
    const address = link("analysis", { ...line, bottom, kept: key, game: whole?.game || null });
    history.replaceState(null, "", address);
    keepLatestAnalysis(address);
  }

  bottom() {
    return this.flipped ? "black" : "white";
  }

  describe() {
    const { shown, ply, source } = this;
    const [step, isGame] = [shown.steps[ply], shown === this.game];
    const faults = (isGame && this.review?.faults) || [];
    const fault = this.fault();
    const own = isGame ? (source.commentary ?? []).flatMap(({ mark }, ply) => (mark ? { ply, mark } : [])) : [];
    const marks = new Map([...faults, ...own].map(({ ply, mark }) => [ply, mark]));
    const branches = this.branches();
    const remarks = (/** @type {number} */ ply) => [...(isGame ? this.remarks(ply) : []), ...branches.flatMap(({ after, element }) => (after === ply ? element : []))];
    this.point();
    refill(this.record, moveList(movesOf(shown), { secondStarts: shown.second_starts, current: ply, pick: (wanted) => this.go(wanted), marks, remarks }));
    this.fen.textContent = step.fen;
    reveal(this.record);
    const line = written(shown);
    const back = () => this.go(shared(line, written(this.game)), this.game);
    const isTried = !isGame && this.tried.all().some((other) => String(other) === String(line));
    fill(
      this.note,
      fault && [h("p", { class: "status", "data-mark": fault.mark }, fault.words), button("Show the better line", () => this.play(fault.better, ply - 1), { id: "better" })],
      !isGame && source.moves.length > 0 && [aside("You are trying another line."), button("Back to the game", back, { id: "return" })],
      isTried && button("Delete this line", () => (this.tried.delete(line), back()), { id: "delete" }),
    );
    if (isGame) this.chart.rest(ply);
    refill(
      this.tools,
      button("Flip", () => ((this.flipped = !this.flipped), this.go(ply))),
      h("a", { class: "button", id: "share", href: link("analysis", { variant: source.variant, fen: step.fen }), click: (event) => this.share(event) }, "Copy a link"),
      h("a", { class: "button", href: link("play", { variant: source.variant, fen: step.fen }) }, "Play from here"),
      button("Annotated PDN", () => this.download().catch(trouble), { id: "download", disabled: !this.review && this.tried.all().length === 0 }),
      this.progress,
      !isGame && button("Review this line", () => this.sources.open({ variant: source.variant, fen: source.fen, moves: line }, { ply, bottom: this.bottom() })),
    );
  }

  /** A page without TLS may have no clipboard, so the link is shown too. @param {MouseEvent} event */
  share(event) {
    event.preventDefault();
    const { href } = /** @type {HTMLAnchorElement} */ (event.currentTarget);
    const field = h("input", { id: "link", readonly: true, value: href, "aria-label": "The link to this position" });
    fill(this.note, field);
    field.select();
    navigator.clipboard?.writeText(href).catch(() => {});
  }

  setUp() {
    const bottom = this.bottom();
    const done = (/** @type {string | null} */ fen) => (fen === null ? this.go(this.ply) : this.sources.open({ variant: this.source.variant, fen, moves: [] }, { bottom }).catch(trouble));
    this.lines.stop();
    fill(this.editing, editor(this.board, this.shown.steps[this.ply], this.flipped, done));
    scrollTo(0, 0);
  }
}

/** @type {import("./main.js").Page} */
export async function analysis(view, query, left) {
  document.title = "Analysis · Blondie";
  const desk = new Desk(left);
  const { board, lines, chart, title, tags, note, record, fen, summary, tools, editing, variant } = desk;
  const steps = stepper((step) => board.edit || desk.go(desk.ply + step), left);
  const sources = card("Another game", [variant, rulesButton(variant), button("Set up pieces", () => desk.setUp(), { id: "set-up" })], desk.sources.form);
  const table = h("div", { class: "stack" }, h("div", { class: "barred" }, lines.bar, board.element), editing, steps);
  const side = h("div", { class: "stack" }, card(title, [], tags, record), chart.element, note, lines.element, h("div", { class: "card" }, summary, fen, tools), sources);
  fill(view, h("div", { class: "table-side" }, table, side));
  try {
    await desk.sources.follow(query);
  } catch (error) {
    if (!desk.source.key) await desk.sources.open({ variant: "english", fen: "", moves: [] });
    throw error;
  }
}
