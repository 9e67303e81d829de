// What the browser keeps for the user: the game being played, and what has been opened on the analysis board.

/** @typedef {{ upload: import("./sources.js").Upload } | { line: import("./sources.js").Line }} Opened */

const GAME = "blondie-game";
const OPENED = "blondie-opened";
const LATEST = "blondie-analysis";
const REVIEWED = "blondie-reviewed";

/** So many of the latest files, games and positions can be opened again by their address. */
const MOST_OPENED = 20;

/** @param {string} name @returns {any} Null if nothing readable is stored. */
export function stored(name) {
  try {
    return JSON.parse(localStorage.getItem(name) ?? "null");
  } catch {
    return null;
  }
}

/** @returns {Partial<import("./play.js").Game>} */
export const playedGame = () => stored(GAME) ?? {};

/** @param {import("./play.js").Game} game */
export function keepPlayedGame(game) {
  localStorage.setItem(GAME, JSON.stringify(game));
  if (new URLSearchParams(latestAnalysis()?.split("?")[1]).get("variant") !== game.variant) sessionStorage.removeItem(LATEST);
}

/** The address that the analysis board had last, unless the user has played another variant since. */
export const latestAnalysis = () => sessionStorage.getItem(LATEST);

/** @param {string} address */
export const keepLatestAnalysis = (address) => sessionStorage.setItem(LATEST, address);

/** The places of a file's games that have been reviewed. @param {string} key The file's key. @returns {number[]} */
export const reviewedGames = (key) => stored(`${REVIEWED}-${key}`) ?? [];

/** @param {string} key The file's key. @param {number} game */
export const keepReviewed = (key, game) => localStorage.setItem(`${REVIEWED}-${key}`, JSON.stringify([...new Set([...reviewedGames(key), game])]));

/** A short name for some texts, by FNV-1a with two primes. A page without TLS has no `crypto.subtle`. @param {string[]} texts */
export function keyOf(texts) {
  const text = texts.join("\n");
  const hash = (/** @type {number} */ prime) => {
    let sum = 0x811c9dc5;
    for (let index = 0; index < text.length; index++) sum = Math.imul(sum ^ text.charCodeAt(index), prime);
    return (sum >>> 0).toString(36);
  };
  return hash(0x01000193) + hash(0x5bd1e995);
}

/**
 * Does one transaction in IndexedDB, since a file of games does not fit in `localStorage`.
 * @param {IDBTransactionMode} mode @param {(store: IDBObjectStore) => IDBRequest} work @returns {Promise<any>}
 */
function transact(mode, work) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("blondie");
    opening.onupgradeneeded = () => opening.result.createObjectStore(OPENED);
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(OPENED, mode);
      const request = work(transaction.objectStore(OPENED));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/** Says whether the browser had room. @param {string} key @param {Opened} opened */
export function keepOpened(key, opened) {
  const keep = (/** @type {IDBObjectStore} */ store) => {
    /** @type {string[]} */
    const keys = [...new Set([key, ...(stored(OPENED) ?? [])])];
    for (const old of keys.splice(MOST_OPENED)) {
      store.delete(old);
      localStorage.removeItem(`${REVIEWED}-${old}`);
    }
    localStorage.setItem(OPENED, JSON.stringify(keys));
    return store.put(opened, key);
  };
  return transact("readwrite", keep).then(() => true, () => false);
}

/** @param {string} key @returns {Promise<Opened | undefined>} */
export const opened = (key) => transact("readonly", (store) => store.get(key)).catch(() => undefined);
