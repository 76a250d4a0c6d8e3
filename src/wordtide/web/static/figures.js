// Draws the Vega-Lite charts in a page as plain SVG, with real links and tooltips.

const SVG = "http://www.w3.org/2000/svg";
const ERRORS_ONLY = 1; // vega.Error, which the bundle does not export
const PHONE = matchMedia("(max-width: 44rem)");
const tooltip = document.getElementById("tooltip");

export async function drawAll(root) {
  for (const plate of root.querySelectorAll(".plate.undrawn")) {
    await import("./vega.js");
    await draw(plate);
  }
}

// On a phone the figure is laid out again, so that its text keeps its size and nothing scrolls.
async function narrowed(plate) {
  if (!PHONE.matches) return null;
  const address = new URL(plate.dataset.source, location.href);
  const { paddingLeft } = getComputedStyle(document.querySelector("main"));
  const room = document.documentElement.clientWidth - 2 * parseFloat(paddingLeft);
  address.searchParams.set("width", `${Math.floor(room)}px`);
  const response = await fetch(address);
  plate.classList.toggle("fitted", response.ok);
  return response.ok ? response.json() : null;
}

async function draw(plate) {
  const spec = (await narrowed(plate)) ?? JSON.parse(plate.querySelector("script").textContent);
  // `ast` has expressions interpreted, since the content security policy forbids eval.
  const bare = { actions: false, defaultStyle: false, tooltip: false, hover: false };
  const options = { ...bare, ast: true, renderer: "svg", logLevel: ERRORS_ONLY };
  const { view, finalize } = await window.vegaEmbed(document.createElement("div"), spec, options);
  const svg = view.container().querySelector("svg");
  finalize();
  svg.style.setProperty("--width", `${svg.getAttribute("width")}px`);
  if (plate.dataset.link) link(svg, plate.dataset);
  plate.replaceChildren(svg);
  plate.classList.remove("undrawn");
}

// A mark for a count of 0 has no passage, unless it stands for a run of slices.
function isUnused(datum) {
  return !datum.first_id && ["count", "uses", "hits", "cfidf"].some((field) => datum[field] === 0);
}

// Labels are stops for the keyboard. The points, which may be thousands, are all in a table too.
function link(svg, { link, fields }) {
  for (const mark of svg.querySelectorAll(".role-mark > *")) {
    const { datum, tooltip } = mark.__data__ ?? {};
    if (!tooltip || isUnused(datum)) continue;
    const parts = [...new URLSearchParams(fields)].filter(([field]) => datum[field] != null);
    if (!parts.length) continue;
    const address = new URL(link, location.href);
    for (const [field, parameter] of parts) address.searchParams.set(parameter, datum[field]);
    const anchor = document.createElementNS(SVG, "a");
    anchor.setAttribute("href", address.pathname + address.search);
    if (mark.tagName === "text") {
      anchor.setAttribute("aria-label", mark.textContent);
      mark.parentNode.removeAttribute("aria-hidden");
    } else {
      anchor.setAttribute("tabindex", "-1");
    }
    mark.replaceWith(anchor);
    anchor.append(mark);
  }
}

function explain({ target }) {
  const mark = target.tagName === "a" ? target.firstChild : target;
  const facts = mark.__data__?.tooltip;
  tooltip.hidden = !facts;
  if (!facts) return;
  const cells = Object.entries(facts).flat();
  tooltip.replaceChildren(...cells.map((text) => Object.assign(document.createElement("span"), { textContent: text })));
  const box = mark.getBoundingClientRect();
  const fits = box.bottom + tooltip.offsetHeight + 16 < innerHeight;
  tooltip.style.left = `${Math.max(8, Math.min(box.left, innerWidth - tooltip.offsetWidth - 24))}px`;
  tooltip.style.top = `${scrollY + (fits ? box.bottom + 8 : box.top - tooltip.offsetHeight - 8)}px`;
}

addEventListener("pointerover", explain);
addEventListener("focusin", explain);
addEventListener("keydown", ({ key }) => {
  if (key === "Escape") tooltip.hidden = true;
});
