// Offers to set aside the words that the reader has selected in a document.

const LONGEST_ADDRESS = 30000;
// A letter that the next one joins. In scripts without spaces, a word may end anywhere.
const JOINING = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])[\p{L}\p{M}\p{N}]/u;

// How many characters of the page's text come before a point. One outside it is at the nearer end.
function placeOf(text, node, offset) {
  const before = new Range();
  before.selectNodeContents(text);
  const side = before.comparePoint(node, offset);
  if (side < 0) return 0;
  if (side === 0) before.setEnd(node, offset);
  return before.toString().length;
}

// The page's text with spaces for what is set aside already, which is what a new rule will meet.
function counted(text) {
  const copy = text.cloneNode(true);
  for (const aside of copy.querySelectorAll("s")) aside.replaceWith(" ".repeat(aside.textContent.length));
  return copy.textContent;
}

// The selection, widened to whole words.
function selectedWords(text) {
  const selection = getSelection();
  if (selection.isCollapsed) return "";
  const range = selection.getRangeAt(0);
  const whole = counted(text);
  const isWithinWord = (place) => JOINING.test(whole.charAt(place - 1)) && JOINING.test(whole.charAt(place));
  let start = placeOf(text, range.startContainer, range.startOffset);
  let end = placeOf(text, range.endContainer, range.endOffset);
  while (isWithinWord(start)) start--;
  while (isWithinWord(end)) end++;
  return whole.slice(start, end).replace(/[ \t\n]+/g, " ").trim();
}

document.addEventListener("selectionchange", () => {
  const offer = document.getElementById("selected");
  if (!offer) return;
  const passage = selectedWords(document.querySelector(".text"));
  const link = offer.querySelector("a");
  offer.hidden = !passage;
  link.search = new URLSearchParams({ passage });
  link.hidden = link.href.length > LONGEST_ADDRESS;
  offer.querySelector("span").hidden = !link.hidden;
});

// A press on the link must not end the selection before the click.
addEventListener("mousedown", (event) => event.target.closest?.("#selected") && event.preventDefault());
