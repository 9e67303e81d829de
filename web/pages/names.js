// A run has champions too, and may be called `master` or `strong`. So the pages spell out who is meant.

/** A player, as a curve or a game has stored its name. @param {string} name */
export function spelt(name) {
  if (/^\d+$/.test(name)) return `#${name}`;
  const brief = name.replace(/,captures=\w+/, "");
  return /^(champion|master)(,|$)/.test(brief) ? `the built-in ${brief}` : brief;
}
