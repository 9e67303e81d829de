// Finds one game among the many of a file, by player, event or year.

import { fill, h, number } from "./dom.js";
import { blackOpens } from "./variants.js";

/** @typedef {{ black?: string | null, white?: string | null, event?: string | null, date?: string | null, variant?: string, text?: string, error?: string }} Entry */

/** A longer list would stall the tab, and nobody reads it. */
const MOST_SHOWN = 200;

/** Without case and accents. @param {string} text */
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** The side that opens comes first. @param {Pick<Entry, "variant" | "black" | "white">} game */
export const players = ({ variant, black, white }) => (black || white ? (blackOpens(variant) ? [black, white] : [white, black]).map((name) => name || "?").join(" v ") : "");

/** @param {Entry} entry */
function label(entry) {
  const known = [players(entry), entry.event, entry.date?.replace(/(\.\?\?)+$/, "")].filter((part) => part && /[^?. ]/.test(part));
  return entry.error ? "Cannot be replayed" : known.join(", ") || "A game";
}

export class Finder {
  /** @type {{ text: string, searched: string }[]} */
  #labels = [];
  #chosen = 0;
  #field = h("input", { type: "search", id: "find", placeholder: "Find a player, event or year", "aria-label": "Find a game", input: () => this.#list() });
  #count = h("small", { id: "found", role: "status" });
  #choice = h("select", { id: "game", "aria-label": "Game", size: 5 });
  element = h("div", { class: "finder", hidden: true }, this.#field, this.#choice, this.#count);

  /** @param {Entry[]} entries @param {number} chosen @param {(index: number) => unknown} open */
  show(entries, chosen, open) {
    this.#labels = entries.map(label).map((text) => ({ text, searched: plain(text) }));
    this.#chosen = chosen;
    this.#field.value = "";
    this.#choice.onchange = () => open((this.#chosen = Number(this.#choice.value)));
    this.element.hidden = entries.length < 2;
    this.#list();
  }

  #list() {
    const words = plain(this.#field.value).split(/[\s,]+/);
    const found = this.#labels.flatMap(({ searched }, index) => (words.every((word) => searched.includes(word)) ? index : []));
    const option = (/** @type {number} */ index) => h("option", { value: index, selected: index === this.#chosen }, `${index + 1}. ${this.#labels[index].text}`);
    fill(this.#choice, found.slice(0, MOST_SHOWN).map(option));
    fill(this.#count, `${number(found.length)} of ${number(this.#labels.length)} games`, found.length > MOST_SHOWN && `. The first ${MOST_SHOWN} are listed.`);
  }
}
