// The ways to bring a game or a position to the analysis board: from another page, as text or a file, or piece by piece.

import { post, trouble } from "./api.js";
import { button, fill, h } from "./dom.js";
import { Finder } from "./finder.js";

/** @typedef {{ variant: string, fen: string, moves: string[] }} Line */
/** @typedef {{ text?: string, file?: string, game?: number, board?: string }} Upload What was pasted, or a file in base 64, and one of its games. */
/** @typedef {{ mark: string, comments: string[], variations: string[] }} Commentary */
/**
 * @typedef {object} Origin What a line is from.
 * @property {string | null} [black]
 * @property {string | null} [white]
 * @property {string[][]} [tags]
 * @property {string | null} [result]
 * @property {Commentary[]} [commentary] That before the first move, and then that after each.
 * @property {string} [error]
 * @property {Upload} [own] The game by itself.
 * @property {Upload} [whole] The file that has it.
 */
/** @typedef {Line & Origin} Source */

const MOST_MEGABYTES = 32;

const HANDED = "blondie-review";

/** A button that opens a game on the analysis board. @param {string} text Its PDN. @param {boolean} [white] Whether White is to be at the bottom. */
export function reviewLink(text, white) {
  const click = () => sessionStorage.setItem(HANDED, text);
  return h("a", { class: "button primary", id: "review", href: `#analysis?review${white === undefined ? "" : `&bottom=${white ? "white" : "black"}`}`, click }, "Review");
}

/**
 * The first game of an upload, and the list of all its games.
 * @param {Upload} upload @param {string} variant @returns {Promise<{ games: import("./finder.js").Entry[], game: Source }>}
 */
async function read(upload, variant) {
  const { games, game } = await post("read", { ...upload, variant });
  return { games, game: { ...game, own: games[0]?.text ? { text: games[0].text, board: game.variant } : undefined, whole: upload } };
}

/** A file's bytes in base 64, so that its code page survives. @param {File} file @returns {Promise<string>} */
function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** What an address asks for. @param {URLSearchParams} query @returns {Promise<Source>} */
export async function linked(query) {
  const handed = query.has("review") && sessionStorage.getItem(HANDED);
  if (handed) return (await read({ text: handed }, "")).game;
  return { variant: query.get("variant") ?? "english", fen: query.get("fen") ?? "", moves: query.get("moves")?.split(" ").filter(Boolean) ?? [] };
}

/** A form for PDN or FEN. @param {HTMLSelectElement} variant @param {(source: Source) => Promise<void>} open */
export function pasteForm(variant, open) {
  const area = h("textarea", { id: "pasted", rows: 3, placeholder: "Paste PDN or FEN", "aria-label": "PDN or FEN", spellcheck: "false" });
    const finder = new Finder();
  const busy = h("small", { role: "status" });
  /** Counts what the user has asked for, so that a slow answer does not replace a later one. */
  let wishes = 0;
  const show = async (/** @type {Source} */ source, /** @type {number} */ index) => {
    if (source.error) throw new Error(`game ${index + 1} cannot be replayed: ${source.error}`);
    await open(source);
  };
  const take = async (/** @type {Upload} */ upload) => {
    const wish = ++wishes;
    const { games, game } = await read(upload, variant.value);
    if (wish !== wishes) return;
    const choose = async (/** @type {number} */ index) => {
      const { text, variant: board, error } = games[index];
      const wish = ++wishes;
      const chosen = error ? { ...game, error } : (await read({ text, board }, "")).game;
      if (wish === wishes) await show({ ...chosen, whole: { ...upload, game: index } }, index);
    };
    finder.show(games, (index) => choose(index).catch(trouble));
    await show(game, 0);
  };
  const upload = async () => {
    const [chosen] = file.files ?? [];
    file.value = "";
    if (!chosen) return;
    if (chosen.size > MOST_MEGABYTES * 2 ** 20) return trouble(new Error(`the page takes files of up to ${MOST_MEGABYTES} MB. \`blondie annotate\` takes larger ones`));
    fill(busy, `Reading ${chosen.name}…`);
    await encoded(chosen).then((file) => take({ file })).catch(trouble);
    fill(busy);
  };
const file = h("input", { type: "file", id: "file", accept: ".pdn,.fen,.txt", hidden: true, change: upload });
  return [area, h("div", { class: "row" }, button("Open", () => take({ text: area.value }).catch(trouble), { id: "open", class: "primary" }), button("Upload a file", () => file.click()), file, busy), finder.element];
}

/**
 * Lets the user put pieces on a board. Picking a square that has the chosen piece empties it.
 * @param {import("./board.js").Board} board
 * @param {{ board: string, turn: string }} start
 * @param {boolean} flipped
 * @param {(fen: string | null) => unknown} done Gets null if the user gives up.
 */
export function editor(board, start, flipped, done) {
  const pieces = [...start.board];
  const select = (/** @type {string} */ id, /** @type {string} */ label, /** @type {string[][]} */ choices) =>
    h("select", { id, "aria-label": label }, choices.map(([value, name]) => h("option", { value, selected: name.toLowerCase().startsWith(`${start.turn} to`) }, name)));
  const piece = select("piece", "Piece", [["b", "Black man"], ["B", "Black king"], ["w", "White man"], ["W", "White king"], [".", "No piece"]]);
  const turn = select("turn", "Turn", [["B", "Black to move"], ["W", "White to move"]]);
  const draw = () => board.show(pieces.join(""), { flipped });
  board.edit = (square) => {
    pieces[square - 1] = pieces[square - 1] === piece.value ? "." : piece.value;
    draw();
  };
  const squares = (/** @type {string} */ side) => pieces.flatMap((letter, index) => (letter.toUpperCase() === side ? `${letter === side ? "K" : ""}${index + 1}` : []));
  draw();
  return [
    piece,
    turn,
    button("Clear", () => (pieces.fill("."), draw()), { id: "clear" }),
    button("Done", () => done(`${turn.value}:W${squares("W")}:B${squares("B")}`), { id: "done", class: "primary" }),
    button("Cancel", () => done(null)),
  ];
}
