// The ways to bring a game or a position to the analysis board: from another page, as text or a file, or piece by piece.

import { post, trouble } from "./api.js";
import { button, fill, h } from "./dom.js";

/** @typedef {{ variant: string, fen: string, moves: string[] }} Line */
/** @typedef {Line & { black?: string | null, white?: string | null, error?: string, text?: string, game?: number }} Source A line, with the text that it is from. */

const HANDED = "blondie-review";

/** A button that opens a game on the analysis board. @param {string} text Its PDN. @param {boolean} [white] Whether White is to be at the bottom. */
export function reviewLink(text, white) {
  const click = () => sessionStorage.setItem(HANDED, text);
  return h("a", { class: "button primary", id: "review", href: `#analysis?review${white === undefined ? "" : `&bottom=${white ? "white" : "black"}`}`, click }, "Review");
}

/** The games of a text. @param {string} text @param {string} variant @returns {Promise<Source[]>} */
async function read(text, variant) {
  /** @type {{ games: Source[] }} */
  const { games } = await post("read", { text, variant });
  return games.map((source, game) => ({ ...source, text, game }));
}

/** What an address asks for. @param {URLSearchParams} query @returns {Promise<Source>} */
export async function linked(query) {
  const handed = query.has("review") && sessionStorage.getItem(HANDED);
  if (handed) return (await read(handed, ""))[0];
  return { variant: query.get("variant") ?? "english", fen: query.get("fen") ?? "", moves: query.get("moves")?.split(" ").filter(Boolean) ?? [] };
}

/** @param {Source} source */
export const players = ({ variant, black, white }) => (black || white ? (variant === "english" ? [black, white] : [white, black]).map((name) => name || "?").join(" v ") : "");

/** A form for PDN or FEN. @param {HTMLSelectElement} variant @param {(source: Source) => Promise<void>} open */
export function pasteForm(variant, open) {
  const area = h("textarea", { id: "pasted", rows: 3, placeholder: "Paste PDN or FEN", "aria-label": "PDN or FEN", spellcheck: "false" });
  const choice = h("select", { id: "game", "aria-label": "Game", hidden: true });
  const show = async (/** @type {Source} */ source) => {
    if (source.error) throw new Error(`game ${(source.game ?? 0) + 1} cannot be replayed: ${source.error}`);
    await open(source);
  };
  const take = async () => {
    const games = await read(area.value, variant.value);
    fill(choice, games.map((source, index) => h("option", {}, `${index + 1}. ${source.error ? "Cannot be replayed" : players(source) || "A game"}`)));
    choice.hidden = games.length < 2;
    choice.onchange = () => show(games[choice.selectedIndex]).catch(trouble);
    await show(games[0]);
  };
  const upload = async () => {
    area.value = (await file.files?.[0]?.text()) ?? area.value;
    file.value = "";
    await take().catch(trouble);
  };
  const file = h("input", { type: "file", id: "file", accept: ".pdn,.fen,.txt", hidden: true, change: upload });
  return [area, h("div", { class: "row" }, button("Open", () => take().catch(trouble), { id: "open", class: "primary" }), button("Upload a file", () => file.click()), file, choice)];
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
