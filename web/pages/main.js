// Shows the page that the address names, and asks for the token when the server does.

import { analysis } from "./analysis.js";
import { trouble } from "./api.js";
import { aside, card, fill, h } from "./dom.js";
import { latestAnalysis } from "./kept.js";
import { play } from "./play.js";
import { replay } from "./replay.js";
import { run } from "./run.js";
import { runs } from "./runs.js";
import { study } from "./study.js";
import { workers } from "./workers.js";

/** @typedef {(view: HTMLElement, query: URLSearchParams, left: AbortSignal) => Promise<void>} Page */

/** @type {Map<string, Page>} */
const pages = new Map(Object.entries({ runs, run, study, replay, workers, play, analysis }));
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let visit = new AbortController();

function show() {
  visit.abort();
  visit = new AbortController();
  const [name, query] = location.hash.slice(1).split("?");
  const section = ["workers", "play", "analysis"].includes(name) ? `#${name}` : "#runs";
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.getAttribute("href") === section ? "page" : null;
  const view = h("div", { class: "view" });
  fill(main, view);
  trouble();
  scrollTo(0, 0);
  (pages.get(name) ?? runs)(view, new URLSearchParams(query), visit.signal).catch(trouble);
}

function askForToken() {
  visit.abort();
  const wrong = sessionStorage.getItem("token") !== null;
  const field = h("input", { type: "password", id: "token", "aria-label": "Token", required: true, pattern: "[ -~]+" });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    sessionStorage.setItem("token", field.value.trim());
    show();
  };
  const form = h("form", { class: "row", submit }, field, h("button", { class: "primary" }, "Enter"));
  const text = wrong ? "That token is wrong. It is the one that the workers use." : "It is the one that the workers use.";
  fill(main, h("div", { class: "view narrow" }, card("This coordinator needs its token", [], aside(text), form)));
  field.focus();
}

/** The Analyse tab leads back to what was open there. @param {Event} event */
function resumeAnalysis(event) {
  const address = latestAnalysis();
  if (!address) return;
  event.preventDefault();
  location.hash = address;
}

document.querySelector('nav a[href="#analysis"]')?.addEventListener("click", resumeAnalysis);
addEventListener("hashchange", show);
addEventListener("unauthorised", askForToken);
addEventListener("unhandledrejection", (event) => (event.reason?.name === "AbortError" ? event.preventDefault() : trouble(event.reason)));
show();
