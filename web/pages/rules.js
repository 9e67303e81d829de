// The menu of variants, and the button that adds one from a file of rules.

import { encoded, post, trouble } from "./api.js";
import { button, fill, h } from "./dom.js";
import { titles, VARIANTS } from "./variants.js";

const MOST_BYTES = 64 * 1024;

/** Lists the variants that are known by now. @param {HTMLSelectElement} menu @param {string} chosen */
export function offerVariants(menu, chosen) {
  fill(menu, titles().map(([value, title]) => h("option", { value }, title)));
  menu.value = chosen in VARIANTS ? chosen : "english";
}

/** A button that reads a file of rules, and chooses it in the menu. @param {HTMLSelectElement} menu */
export function rulesButton(menu) {
  async function choose() {
    const [chosen] = input.files ?? [];
    input.value = "";
    if (!chosen) return;
    if (chosen.size > MOST_BYTES) throw new Error(`a file of rules has at most ${MOST_BYTES} bytes`);
    const added = await post("variant", { name: chosen.name, file: await encoded(chosen) });
    Object.assign(VARIANTS, added);
    trouble();
    offerVariants(menu, Object.keys(added)[0]);
    menu.dispatchEvent(new Event("change"));
  }
  const input = h("input", { type: "file", id: "rules", accept: ".toml", hidden: true, change: () => choose().catch(trouble) });
  return h("span", {}, button("Rules from a file", () => input.click(), { type: "button" }), input);
}
