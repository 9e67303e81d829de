// A board that shows positions, and on which a move is entered by clicks, by dragging or with the keyboard.

import { fill, h, styled, svg } from "./dom.js";
import { place, VARIANTS } from "./variants.js";

/** @typedef {{ path: number[], captured: number[], written: string }} Move One path of a move. */

/** @type {Record<string, string>} */
const NAMES = { b: "black man", B: "black king", w: "white man", W: "white king", ".": "empty" };

export class Board {
  /** A letter for each square. */
  #pieces = "";
  #variant = VARIANTS.english;
  #flipped = false;
  /** @type {Move[]} */
  #legal = [];
  /** The squares of the move so far. @type {number[]} */
  #entered = [];
  /** @type {{ last?: Move | null, hint?: Move | null }} */
  #marks = {};
  /** While this is set, it gets each square that is picked, and no move is entered. @type {((square: number) => void) | null} */
  edit = null;
  /** @type {HTMLButtonElement[]} */
  #squares = [];
  #arrows = svg("svg", { class: "arrows", "aria-hidden": "true" });

  /**
   * @param {(move: Move) => void} [played]
   * @param {(moves: Move[]) => void} [ambiguous] Gets the moves that all end on the square that was picked.
   */
  constructor(played, ambiguous) {
    this.played = played;
    this.ambiguous = ambiguous;
    this.element = h("div", { class: "board", role: "group", "aria-label": "Board", keydown: (event) => this.#press(event) });
  }

  /**
   * @param {string} pieces
   * @param {{ variant?: string, flipped: boolean, legal?: Move[], last?: Move | null, hint?: Move | null }} view
   */
  show(pieces, { variant, flipped, legal = [], ...marks }) {
    const wanted = VARIANTS[variant ?? ""] ?? this.#variant;
    if (this.#squares.length === 0 || wanted !== this.#variant || flipped !== this.#flipped) this.#lay(wanted, flipped);
    [this.#pieces, this.#legal, this.#marks, this.#entered] = [pieces, legal, marks, []];
    this.#draw();
    this.point(marks.hint ? [{ path: marks.hint.path, kind: "best" }] : []);
  }

  /** Draws an arrow along each path, in place of any others. @param {{ path: number[], kind: "best" | "better" }[]} arrows */
  point(arrows) {
    const HEAD = 0.42;
    const draw = (/** @type {{ path: number[], kind: string }} */ { path, kind }) => {
      const points = path.map((square) => this.#place(square)).map(({ row, column }) => [column + 0.5, row + 0.5]);
      const [[fromX, fromY], [x, y]] = points.slice(-2);
      const angle = Math.atan2(y - fromY, x - fromX);
      const shaft = [...points.slice(0, -1), [x - HEAD * Math.cos(angle), y - HEAD * Math.sin(angle)]];
      const head = svg("polygon", { points: `0,0 ${-HEAD},0.26 ${-HEAD},-0.26`, transform: `translate(${x} ${y}) rotate(${(180 * angle) / Math.PI})` });
      return svg("g", { class: kind, "data-path": path.join(" ") }, svg("polyline", { points: shaft.join(" ") }), head);
    };
    this.#arrows.setAttribute("viewBox", `0 0 ${this.#side} ${this.#side}`);
    fill(this.#arrows, arrows.map(draw));
  }

  /** Slides the piece that stands at the end of a move along it. @param {Move} move */
  async slide({ path }) {
    const piece = this.#squares[path[path.length - 1] - 1].firstElementChild;
    if (!piece || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const [end, size] = [this.#place(path[path.length - 1]), this.element.clientWidth / this.#side];
    const frames = path.map((square) => this.#place(square)).map(({ row, column }) => ({
      translate: `${(column - end.column) * size}px ${(row - end.row) * size}px`,
      zIndex: 3,
      easing: "ease-in-out",
    }));
    await piece.animate(frames, Math.min(900, 200 * (path.length - 1))).finished.catch(() => {});
  }

  /** @param {number} square */
  #place(square) {
    return place(square, this.#variant, this.#flipped);
  }

  get #side() {
    return this.#variant.side;
  }

  /** @param {import("./variants.js").Variant} variant @param {boolean} flipped */
  #lay(variant, flipped) {
    this.#variant = variant;
    this.#flipped = flipped;
    this.#squares = variant.squares.map(({ name }, index) => {
      const square = h("button", {
        type: "button",
        class: "square",
        "data-square": index + 1,
        "data-name": name,
        tabindex: -1,
        disabled: !this.played,
        pointerdown: (event) => this.#grab(event, index + 1),
        // A pointer's click has been dealt with when it went down.
        click: (event) => event.detail === 0 && this.#pick(index + 1),
      });
      return styled(square, this.#place(index + 1));
    });
    fill(styled(this.element, { side: this.#side }), this.#squares, this.#arrows);
  }

  #open() {
    return this.#legal.filter(({ path }) => this.#entered.every((square, hop) => path[hop] === square));
  }

  /** The victims of the hops so far. */
  #jumped() {
    const passes = (/** @type {number} */ victim, /** @type {number} */ hop) => {
      const [from, over, to] = [this.#entered[hop], victim, this.#entered[hop + 1]].map((square) => this.#place(square));
      const distance = (/** @type {typeof from} */ a, /** @type {typeof from} */ b) => Math.hypot(a.row - b.row, a.column - b.column);
      return distance(from, over) + distance(over, to) - distance(from, to) < 1e-6;
    };
    return (this.#open()[0]?.captured ?? []).filter((victim) => this.#entered.slice(1).some((_, hop) => passes(victim, hop)));
  }

  #draw() {
    const [entered, open, jumped] = [this.#entered, this.#open(), this.#jumped()];
    const held = entered[entered.length - 1];
    const first = held ?? open[0]?.path[0] ?? 1;
    this.#squares.forEach((element, index) => {
      const square = index + 1;
      const letter = square === held ? this.#pieces[entered[0] - 1] : square === entered[0] ? "." : this.#pieces[index];
      const states = {
        movable: entered.length < 2 && this.#legal.some(({ path }) => path[0] === square),
        held: square === held,
        target: entered.length > 0 && open.some(({ path }) => path[entered.length] === square),
        jumped: jumped.includes(square),
        last: Boolean(this.#marks.last?.path.includes(square)),
        hint: Boolean(this.#marks.hint?.path.includes(square)),
      };
      for (const [state, holds] of Object.entries(states)) element.classList.toggle(state, holds);
      element.ariaLabel = `${element.dataset.name}, ${NAMES[letter]}${states.target ? ", a legal step" : states.movable ? ", can move" : ""}`;
      element.tabIndex = square === first ? 0 : -1;
      if (element.dataset.piece !== letter) fill(element, letter !== "." && h("span", { class: `piece ${NAMES[letter]}` }));
      element.dataset.piece = letter;
    });
  }

  /** Takes a square as the next of the move, as its end, or as a new start. @param {number} square */
  #pick(square) {
    if (this.edit) return this.edit(square);
    const [open, hops] = [this.#open(), this.#entered.length];
    const ending = hops > 0 ? open.filter(({ path }) => path[path.length - 1] === square && square !== this.#entered[hops - 1]) : [];
    const distinct = ending.filter((move, index) => ending.findIndex((other) => String(other.captured) === String(move.captured)) === index);
    if (hops > 0 && open.some(({ path }) => path[hops] === square)) {
      this.#entered.push(square);
      const whole = this.#open().find(({ path }) => path.length === hops + 1);
      if (whole) return this.#finish(whole);
    } else if (distinct.length === 1) {
      return this.#finish(distinct[0]);
    } else if (distinct.length > 1) {
      this.ambiguous?.(distinct);
    } else if (square !== this.#entered[hops - 1]) {
      this.#entered = this.#legal.some(({ path }) => path[0] === square) ? [square] : [];
    }
    this.#draw();
  }

  /** @param {Move} move */
  #finish(move) {
    this.#entered = move.path;
    this.#draw();
    this.#legal = [];
    this.played?.(move);
  }

  /** @param {PointerEvent} down @param {number} square */
  #grab(down, square) {
    if (down.button !== 0 || (this.#legal.length === 0 && !this.edit)) return;
    this.#pick(square);
    const piece = this.#squares[square - 1].firstElementChild;
    if (!(piece instanceof HTMLElement) || this.#entered[this.#entered.length - 1] !== square) return;
    const drag = new AbortController();
    const { signal } = drag;
    const release = () => {
      drag.abort();
      piece.style.translate = piece.style.zIndex = "";
    };
    const follow = (/** @type {PointerEvent} */ event) => {
      piece.style.translate = `${event.clientX - down.clientX}px ${event.clientY - down.clientY}px`;
      piece.style.zIndex = "3";
    };
    const drop = (/** @type {PointerEvent} */ event) => {
      release();
      const target = this.#squares.findIndex((element) => element === document.elementFromPoint(event.clientX, event.clientY)) + 1;
      if (target > 0 && target !== square && this.#legal.length > 0) this.#pick(target);
    };
    addEventListener("pointermove", follow, { signal });
    addEventListener("pointerup", drop, { signal });
    addEventListener("pointercancel", release, { signal });
  }

  /** Arrows move the focus, Enter and Space pick, and Escape starts the move again. @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "Escape" && this.#legal.length > 0) {
      this.#entered = [];
      return this.#draw();
    }
    const half = this.#side / 2;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -half, ArrowDown: half }[event.key];
    const from = this.#squares.findIndex((element) => element === event.target);
    if (step === undefined || from < 0) return;
    event.preventDefault();
    this.#squares[from + (this.#flipped ? -step : step)]?.focus();
  }
}
