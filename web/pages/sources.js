// The ways to bring a game or a position to the analysis board: by an address, from another page, as text or as a file.

import { encoded, post, trouble } from "./api.js";
import { button, fill, h } from "./dom.js";
import { Finder } from "./finder.js";
import { keepOpened, keyOf, opened, playedGame } from "./kept.js";

/** @typedef {{ variant: string, fen: string, moves: string[] }} Line */
/** @typedef {{ text?: string, file?: string, game?: number, variant?: string, board?: string }} Upload What was pasted, or a file in base 64, and one of its games. */
/** @typedef {{ mark: string, comments: string[], variations: { text: string, moves: string[] }[] }} Commentary */
/**
 * @typedef {object} Origin What a line is from.
 * @property {string | null} [black]
 * @property {string | null} [white]
 * @property {string[][]} [tags]
 * @property {string | null} [result]
 * @property {Commentary[]} [commentary] The commentary before the first move, and then after each.
 * @property {string} [error]
 * @property {string} key What the browser keeps it under, with the lines that were tried.
 * @property {Upload} [own] The game by itself.
 * @property {Upload} [whole] The file that has it.
 */
/** @typedef {Line & Origin} Source */
/** @typedef {{ moves?: string[], ply?: number, bottom?: string | null }} View The line to show, if not the game, and how. */

const MOST_MEGABYTES = 32;

const HANDED = "blondie-review";

/** A button that opens a game on the analysis board. @param {string} text The game's PDN. @param {boolean} [white] Whether White is to be at the bottom. */
export function reviewLink(text, white) {
  const click = () => sessionStorage.setItem(HANDED, text);
  return h("a", { class: "button primary", id: "review", href: `#analysis?review${white === undefined ? "" : `&bottom=${white ? "white" : "black"}`}`, click }, "Review");
}

/**
 * The wanted game of an upload, and the list of all its games.
 * @param {Upload} upload @returns {Promise<{ games: import("./finder.js").Entry[], game: Omit<Source, "key"> }>}
 */
async function read(upload) {
  const { games, game } = await post("read", upload);
  const { text } = games[upload.game ?? 0] ?? {};
  return { games, game: text ? { ...game, own: { text, board: game.variant }, whole: upload } : game };
}

export class Sources {
  #finder = new Finder();
  /** Counts what the user has asked for, so that a slow answer does not replace a later one. */
  #wishes = 0;
  #area = h("textarea", { id: "pasted", rows: 3, placeholder: "Paste PDN or FEN", "aria-label": "PDN or FEN", spellcheck: "false" });
  #file = h("input", { type: "file", id: "file", accept: ".pdn,.fen,.txt", hidden: true, change: () => this.#upload() });
  #busy = h("small", { role: "status" });
  #paste = button("Open", () => this.#take({ text: this.#area.value, variant: this.variant.value }).catch(trouble), { id: "open", class: "primary" });
  form = [this.#area, h("div", { class: "row" }, this.#paste, button("Upload a file", () => this.#file.click()), this.#file, this.#busy), this.#finder.element];

  /** @param {HTMLSelectElement} variant @param {(source: Source, view?: View) => Promise<void>} show */
  constructor(variant, show) {
    this.variant = variant;
    this.show = show;
  }

  /** Opens what an address asks for. One that names no variant gets the variant being played. @param {URLSearchParams} query */
  async follow(query) {
    const view = { ply: Number(query.get("ply")) || 0, bottom: query.get("bottom") };
    const handed = query.has("review") && sessionStorage.getItem(HANDED);
    if (handed) return this.#take({ text: handed }, view);
    const moves = query.get("moves")?.split(" ").filter(Boolean) ?? [];
    const kept = await opened(query.get("kept") ?? "");
    if (kept && "upload" in kept) return this.#take({ ...kept.upload, game: Number(query.get("game")) || 0 }, { ...view, moves });
    if (kept) return this.open(kept.line, { ...view, moves });
    const variant = query.get("variant") ?? (query.size === 0 ? playedGame().variant : null) ?? "english";
    return this.open({ variant, fen: query.get("fen") ?? "", moves }, view);
  }

  /** @param {Line} line @param {View} [view] */
  async open(line, view) {
    const key = keyOf([line.variant, line.fen, ...line.moves]);
    await this.#keepAndShow(++this.#wishes, { line }, { ...line, key }, view);
  }

  /** @param {number} wish @param {import("./kept.js").Opened} opened @param {Source} source @param {View} [view] */
  async #keepAndShow(wish, opened, source, view) {
    const isKept = await keepOpened(source.key, opened);
    if (wish !== this.#wishes) return;
    await this.#showGame(source, "upload" in opened ? (opened.upload.game ?? 0) : 0, view);
    if (!isKept) throw new Error("the browser has no room to keep this game, so a reload would lose it");
  }

  /** @param {Source} source @param {number} index @param {View} [view] */
  async #showGame(source, index, view) {
    if (source.error) throw new Error(`game ${index + 1} cannot be replayed: ${source.error}`);
    await this.show(source, view);
  }

  /** @param {Upload} upload @param {View} [view] */
  async #take(upload, view) {
    const wish = ++this.#wishes;
    const { games, game } = await read(upload);
    if (wish !== this.#wishes) return;
    // The same text on another board is another game.
    const key = keyOf([upload.file ?? upload.text ?? "", ...(games.length > 0 ? games : [game]).map(({ variant }) => variant ?? "")]);
    const choose = async (/** @type {number} */ index) => {
      const { text, variant: board, error } = games[index];
      const wish = ++this.#wishes;
      const chosen = error ? { ...game, error } : (await read({ text, board })).game;
      if (wish === this.#wishes) await this.#showGame({ ...chosen, key, whole: { ...upload, game: index } }, index);
    };
    this.#finder.show(games, upload.game ?? 0, (index) => choose(index).catch(trouble));
    await this.#keepAndShow(wish, { upload }, { ...game, key }, view);
  }

  async #upload() {
    const [chosen] = this.#file.files ?? [];
    this.#file.value = "";
    if (!chosen) return;
    if (chosen.size > MOST_MEGABYTES * 2 ** 20) return trouble(new Error(`the page takes files of up to ${MOST_MEGABYTES} MB. \`blondie annotate\` takes larger ones`));
    fill(this.#busy, `Reading ${chosen.name}…`);
    await encoded(chosen).then((file) => this.#take({ file, variant: this.variant.value })).catch(trouble);
    fill(this.#busy);
  }
}
