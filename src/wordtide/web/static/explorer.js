// Every view is an address that the server draws. This only saves reloading the whole page.

import { drawAll } from "./figures.js";
import { showTicks } from "./only_where.js";
import { goToPlace, remember } from "./ways_back.js";

const STOPPED = "The explorer has stopped. Start it again, and reload this page.";
const WITH_WORDS = ["word", "words", "toward", "against", "collocate", "concept", "was", "include", "exclude", "threshold", "own_size"];
const status = document.getElementById("status");
let wanted = null; // the latest address asked for, while one is on its way
let loading = false;
let shown = location.search;

// Replace the parts marked data-live. While one view loads, only the last one asked for waits.
async function show(address, message) {
  wanted = address;
  if (loading) return;
  loading = true;
  status.textContent = message || "Working…";
  try {
    for (let done; done !== wanted; ) {
      done = wanted;
      await swap(done);
    }
    history.pushState(null, "", wanted);
    remember();
    settle();
    shown = location.search;
    status.textContent = "";
  } catch (error) {
    status.textContent = error instanceof TypeError ? STOPPED : error.message;
  } finally {
    wanted = null;
    loading = false;
  }
}

async function fetched(address, headers) {
  const response = await fetch(address, { headers });
  return [response, new DOMParser().parseFromString(await response.text(), "text/html")];
}

// A slow answer leaves a part marked data-pending. The server answers again as soon as it has more.
async function complete() {
  while (document.querySelector("[data-pending]")) {
    const [response, page] = await fetched(location.href, { "Wordtide-Parts": "true" });
    if (response.redirected || (!response.ok && !document.querySelector("main[data-pending]"))) return location.replace(response.url);
    if (response.status === 202) continue;
    if (!page.getElementById("main")) return (status.textContent = "That did not work. The terminal says why.");
    const isFirst = document.querySelector("main[data-pending]");
    if (isFirst && page.querySelector("head [data-own]")) return location.reload(); // to load its own script and styles
    if (isFirst) {
      document.title = page.title;
      document.querySelector(".masthead").replaceWith(page.querySelector(".masthead"));
    }
    for (const old of document.querySelectorAll("[data-pending]")) {
      const part = page.getElementById(old.id);
      if (part?.hasAttribute("data-pending")) continue;
      if (part) await drawAll(document.adoptNode(part));
      old.replaceWith(part ?? "");
    }
    settle();
    if (isFirst) showTicks();
    goToPlace();
  }
}

// A control shows the view that the page holds, never a choice that the browser remembered.
function settle() {
  for (const control of document.querySelectorAll("form, input, select")) control.setAttribute("autocomplete", "off");
  correctSuggestions();
}

function reset() {
  for (const form of document.forms) form.reset();
}

async function swap(address) {
  const [response, page] = await fetched(address);
  if (!response.ok) throw new Error(page.querySelector(".missing")?.textContent ?? "That did not work.");
  const parts = [...page.querySelectorAll("[data-live]")].map((part) => document.adoptNode(part));
  for (const part of parts) await drawAll(part);
  for (const part of parts) {
    const old = document.getElementById(part.id);
    const place = [...old.querySelectorAll("a, button")].indexOf(document.activeElement);
    for (const { id } of old.querySelectorAll("details[id][open]")) {
      part.querySelector(`#${id}`)?.setAttribute("open", "");
    }
    old.replaceWith(part);
    part.querySelectorAll("a, button")[place]?.focus({ preventScroll: true });
  }
}

addEventListener("click", (event) => {
  const word = event.target.closest("[data-strike]");
  if (word) return strike(word);
  const link = event.target.closest("a[data-swap]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  show(link.href, link.dataset.swap);
});

// Changes one setting of a concept, in the view that is loading if there is one.
function change(setting, concept, changed) {
  const address = new URL(wanted ?? location.href);
  const own = address.searchParams.getAll(setting).filter((text) => text.startsWith(`${concept}=`));
  for (const text of own) address.searchParams.delete(setting, text);
  const value = changed(own.map((text) => text.slice(concept.length + 1)));
  if (value) address.searchParams.append(setting, `${concept}=${value}`);
  for (const name of ["page", "was"]) address.searchParams.delete(name);
  show(address.href);
}

function strike({ dataset, textContent: word }) {
  change("exclude", dataset.strike, (lists) => {
    const others = lists.flatMap((list) => list.split(",")).filter((other) => other !== word);
    return ("undo" in dataset ? others : [...others, word]).join(",");
  });
}

function moved({ dataset, value, nextElementSibling: shownValue }) {
  shownValue.textContent = dataset.setting === "threshold" ? Number(value).toFixed(3) : value;
  change(dataset.setting, dataset.concept, () => value);
}

// A suggested word asks the same question again, with itself in the place of what was typed.
function correctSuggestions() {
  for (const link of document.querySelectorAll("a[data-instead-of]")) {
    const address = new URL(location.href);
    const typed = link.dataset.insteadOf.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const wholeWord = new RegExp(`(?<![\\p{L}\\p{N}])${typed}(?![\\p{L}\\p{N}])`, "giu");
    const corrected = ([name, text]) => [name, WITH_WORDS.includes(name) ? text.replace(wholeWord, () => link.textContent) : text];
    const query = new URLSearchParams([...address.searchParams].map(corrected)).toString();
    if (query !== address.searchParams.toString()) link.href = `${address.pathname}?${query}${address.hash}`;
  }
}

async function suggest(search) {
  const word = search.value;
  const response = await fetch(new URL(`complete?${new URLSearchParams({ word })}`, search.form.action));
  const words = response.ok ? await response.json() : [];
  if (word === search.value) search.list.replaceChildren(...words.map((text) => new Option(text)));
}

addEventListener("input", ({ target }) => {
  if (target.matches("[data-concept]")) moved(target);
  else if (target.matches("[list=completions]")) suggest(target);
  else if (target.matches("main form:not([method], [data-download]) [name]")) {
    status.textContent = `Press “${target.form.querySelector("button:not([type=button])").textContent}” to apply the change.`;
  }
});

addEventListener("popstate", () => location.search === shown || location.reload());
addEventListener("submit", ({ target }) => {
  status.textContent = target.matches("[data-download]") ? "The download starts when it is ready." : "Working…";
});
addEventListener("pageshow", ({ persisted }) => {
  status.textContent = "";
  if (persisted) reset();
});

settle();
reset(); // Firefox restores a list's choice even so
showTicks();
await drawAll(document);
goToPlace();
await complete().catch(() => (status.textContent = STOPPED));
