// The ways back: links to the views that led here, and the reader's place in each.
//
// A view is {address, name, place}. The trail is the views that led to this page, earliest first.
// It is kept in the page's history entry, and handed to the next page, in any tab, by localStorage.

const HANDED = "wordtide-trail";
const LANDMARKS = "main, main :is(section, details)[id]";

const arrival = history.state?.trail ? history.state : arrive();
let hasMoved = false; // once the reader scrolls, nothing else may

// A trail holds one view of each kind of page, so going back to a kind cuts it there.
function arrive() {
  const isFromHere = document.referrer.startsWith(location.origin);
  const views = isFromHere ? JSON.parse(localStorage.getItem(HANDED) ?? "[]") : [];
  const own = views.findIndex((view) => new URL(view.address).pathname === location.pathname);
  if (own < 0) return { trail: views };
  const isReturn = views[own].isWanted && views[own].address === location.href;
  return { trail: views.slice(0, own), place: isReturn ? views[own].place : undefined };
}

// Measured from a section, since what lies above it may come late or have another height.
function place() {
  const landmarks = [...document.querySelectorAll(LANDMARKS)].filter((one) => one.getClientRects().length);
  const landmark = landmarks.findLast((one) => one.getBoundingClientRect().top < innerHeight / 2) ?? landmarks[0];
  const opened = [...document.querySelectorAll("main details")].map((details) => details.open);
  return { id: landmark.id, top: landmark.getBoundingClientRect().top, opened };
}

export function remember() {
  history.replaceState({ trail: arrival.trail, place: place() }, "");
}

function leave({ target }) {
  remember();
  const name = document.querySelector("main").dataset.wayBack;
  let views = name ? [...arrival.trail, { address: location.href, name, place: place() }] : arrival.trail;
  const wayBack = target.closest?.("#ways-back a");
  if (wayBack) views = views.map((view) => ({ ...view, isWanted: view.address === wayBack.href }));
  if (target.closest?.(".masthead a")) views = []; // a section is a new start
  localStorage.setItem(HANDED, JSON.stringify(views));
}

// To where the reader was, or else to the section that the address names. Figures and late answers
// push down what follows them, so this is done again once they are in.
export function goToPlace() {
  if (hasMoved) return;
  if (!arrival.place) return goToSection();
  const { id, top, opened } = arrival.place;
  const details = document.querySelectorAll("main details");
  if (details.length === opened.length) details.forEach((one, n) => (one.open = opened[n]));
  const landmark = document.getElementById(id);
  if (landmark) scrollBy(0, landmark.getBoundingClientRect().top - top);
}

// Tab goes on from there.
function goToSection() {
  const section = location.hash && document.getElementById(location.hash.slice(1));
  if (!section) return;
  section.scrollIntoView();
  if (document.activeElement === document.body) section.querySelector(":scope > summary")?.focus({ preventScroll: true });
}

const links = arrival.trail.map(({ address, name }) =>
  Object.assign(document.createElement("a"), { href: address, textContent: `Back to ${name}` }),
);
document.getElementById("ways-back").replaceChildren(...links.reverse());
history.replaceState(arrival, "");

for (const kind of ["click", "auxclick", "contextmenu", "submit"]) addEventListener(kind, leave, { capture: true });
for (const kind of ["wheel", "touchmove", "pointerdown", "keydown"]) addEventListener(kind, () => (hasMoved = true), { passive: true });
addEventListener("hashchange", remember);
addEventListener("scrollend", () => hasMoved && remember());
