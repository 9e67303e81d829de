// The ways to bring a game or a position to the analysis board: from another page, as text or a file, or piece by piece.

import { post, trouble } from "./api.js";
import { button, fill, h } from "./dom.js";

/** @typedef {{ variant: string, fen: string, moves: string[] }} Line */
/** @typedef {{ text?: string, file?: string, game?: number }} Upload What was pasted, or a file in base 64, and one of its games. */
/** @typedef {Line & { black?: string | null, white?: string | null, error?: string, upload?: Upload }} Source A line, with what it is from. */

const HANDED = "blondie-review";

/** A button that opens a game on the analysis board. @param {string} text Its PDN. @param {boolean} [white] Whether White is to be at the bottom. */
export function reviewLink(text, white) {
  const click = () => sessionStorage.setItem(HANDED, text);
  return h("a", { class: "button primary", id: "review", href: `#analysis?review${white === undefined ? "" : `&bottom=${white ? "white" : "black"}`}`, click }, "Review");
}

/**
 * One game of an upload, and the players of all its games. One that cannot be replayed has none.
 * @param {Upload} upload @param {string} variant @returns {Promise<{ games: ((string | null)[] | null)[], game: Source }>}
 */
async function read(upload, variant) {
  const { games, game } = await post("read", { ...upload, variant });
  return { games, game: { ...game, upload } };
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

/** @param {Pick<Source, "variant" | "black" | "white">} source */
export const players = ({ variant, black, white }) => (black || white ? (variant === "english" ? [black, white] : [white, black]).map((name) => name || "?").join(" v ") : "");

/** A form for PDN or FEN. @param {HTMLSelectElement} variant @param {(source: Source) => Promise<void>} open */
export function pasteForm(variant, open) {
  const area = h("textarea", { id: "pasted", rows: 3, placeholder: "Paste PDN or FEN", "aria-label": "PDN or FEN", spellcheck: "false" });
  const choice = h("select", { id: "game", "aria-label": "Game", hidden: true });
  const show = async (/** @type {Source} */ source) => {
    if (source.error) throw new Error(`game ${(source.upload?.game ?? 0) + 1} cannot be replayed: ${source.error}`);
    await open(source);
  };
  const take = async (/** @type {Upload} */ upload) => {
    const { games, game } = await read(upload, variant.value);
    const label = (/** @type {(string | null)[] | null} */ names) =>
      names ? players({ variant: game.variant ?? "english", black: names[0], white: names[1] }) || "A game" : "Cannot be replayed";
    choice.replaceChildren();
    games.forEach((names, index) => choice.add(new Option(`${index + 1}. ${label(names)}`)));
    choice.hidden = games.length < 2;
    choice.onchange = () => read({ ...upload, game: choice.selectedIndex }, variant.value).then(({ game }) => show(game)).catch(trouble);
    await show(game);
  };
  const upload = async () => {
    const [chosen] = file.files ?? [];
    if (chosen) await encoded(chosen).then((file) => take({ file })).catch(trouble);
    file.value = "";
  };
  const file = h("input", { type: "file", id: "file", accept: ".pdn,.fen,.txt", hidden: true, change: upload });
  return [area, h("div", { class: "row" }, button("Open", () => take({ text: area.value }).catch(trouble), { id: "open", class: "primary" }), button("Upload a file", () => file.click()), file, choice)];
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
