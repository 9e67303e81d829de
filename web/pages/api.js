// Talks to the server, and says so when that fails.

import { VARIANTS } from "./variants.js";

/** @typedef {Record<string, string | number | null | undefined>} Query */

/** The server wants a token that the page does not have. */
class Unauthorised extends Error {}

/** @param {Query} query */
function encode(query) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  return new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
}

/** The address of one of the pages. @param {string} page @param {Query} query */
export const link = (page, query) => `#${page}?${encode(query)}`;

/** How many requests are waiting for a busy server. */
let waiting = 0;

/** Waits for a second or so. Browsers that were refused together come back one by one. */
async function rest() {
  const notice = /** @type {HTMLElement} */ (document.getElementById("waiting"));
  notice.hidden = ++waiting === 0;
  await new Promise((resolve) => setTimeout(resolve, 500 + 1000 * Math.random()));
  notice.hidden = --waiting === 0;
}

/** @param {string} path @param {RequestInit} [options] @returns {Promise<Response>} */
async function ask(path, options = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    options.signal?.throwIfAborted();
    throw new Error("the server does not answer. If its run is done, `blondie ui` shows the same pages");
  });
  if (response.status === 429) return rest().then(() => ask(path, options));
  if (response.status === 413) throw new Error("that is too large for the pages. `blondie annotate` takes larger files");
  if (response.status === 401) throw new Unauthorised();
  if (response.ok) return response;
  throw new Error(await response.json().then((body) => body.error, () => `the server answers ${response.status}`));
}

/** Makes sure that a variant is in `VARIANTS`. @param {unknown} variant */
export async function learn(variant) {
  if (typeof variant !== "string" || !variant.startsWith("{") || variant in VARIANTS) return;
  const [facts] = Object.values(await (await ask("variant", { method: "POST", body: JSON.stringify({ variant }) })).json());
  VARIANTS[variant] = facts;
}

/** An answer's JSON, once each variant in it is known. @param {Response} response @param {unknown} [asked] The request's variant. */
async function read(response, asked) {
  const variants = new Set([asked]);
  const facts = JSON.parse(await response.text(), (key, value) => (key === "variant" && variants.add(value), value));
  for (const variant of variants) await learn(variant);
  return facts;
}

/** @param {string} path @param {Query} [query] @param {AbortSignal} [signal] @returns {Promise<any>} */
export const get = async (path, query = {}, signal) => read(await ask(`${path}?${encode(query)}`, { signal }));

/** @param {string} path @param {Record<string, unknown>} body @param {AbortSignal} [signal] @returns {Promise<any>} */
export const post = async (path, body, signal) => read(await ask(path, { method: "POST", body: JSON.stringify(body), signal }), body.variant);

/** A file's bytes in base 64, so that its code page survives. @param {File} file @returns {Promise<string>} */
export function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Hands the user a file. @param {string} name @param {BlobPart} content */
export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name.replace(/[^\p{L}\p{N}.-]+/gu, "_") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} name @param {string} path @param {Query} query */
export const download = async (name, path, query) => save(name, await (await ask(`${path}?${encode(query)}`)).blob());

/** Shows a failure at the top of the page, or with nothing takes it away. @param {unknown} [error] */
export function trouble(error) {
  if (error instanceof Unauthorised) return void dispatchEvent(new Event("unauthorised"));
  if (error instanceof DOMException && error.name === "AbortError") return;
  const banner = /** @type {HTMLElement} */ (document.getElementById("trouble"));
  const text = error instanceof Error ? error.message : "";
  banner.hidden = !text;
  // A text that begins with a file's name keeps its letters.
  const sentence = /^\S+\.\w+:/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
  banner.textContent = text && !text.endsWith("?") ? `${sentence}.` : sentence;
}

/**
 * Does some work now, and again a second after each time, until the user leaves the page. A hidden tab rests.
 * Work that gives true has found nothing going on, and then waits three seconds.
 * @param {AbortSignal} left
 * @param {() => Promise<boolean | void>} work
 */
export async function keepDoing(left, work) {
  for (let first = true, failed = false; !left.aborted; first = false) {
    let isIdle = false;
    try {
      if (first || !document.hidden) isIdle = (await work()) === true;
      if (failed && !left.aborted) trouble();
      failed = false;
    } catch (error) {
      failed = true;
      if (!left.aborted) trouble(error);
    }
    await new Promise((resolve) => setTimeout(resolve, isIdle ? 3000 : 1000));
  }
}

/**
 * Calls `show` only when the facts differ from those of the time before.
 * @template T
 * @param {(facts: T) => unknown} show
 */
export function whenChanged(show) {
  let shown = "";
  return (/** @type {T} */ facts) => {
    const text = JSON.stringify(facts);
    if (text !== shown) show(facts);
    shown = text;
  };
}
