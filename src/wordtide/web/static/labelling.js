// One passage at a time. The next is shown at once, and changes follow to the server in order.
// What the server has answered is `saved`. What it has yet to answer is `unsent`, and looks so.

const WIDER = [800, 2000]; // characters on each side, at each request for more context
const COLORS = 8;
const STOPPED = "wordtide is not answering. Leave this page open, and start it again.";
const CHOSEN = { doubtful: "Asked because the model is in doubt", earliest: "A candidate for the earliest use" };

const byId = (id) => document.getElementById(id);
const sample = JSON.parse(byId("sample").textContent);
const { passages } = sample;
const UNCLEAR = sample.state.unclear;

let saved = sample.state;
const unsent = []; // each has the fields to post, and the place of the passage that was in sight
const undoable = []; // the changes that were saved from this page, with the same
let sending = null; // a promise, while changes are on their way
let place = 0; // the passage in sight; one past the last when there is none left
let wider = null; // more of its text, and how many times that was asked for
let showsSource = false;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// What is known

function latestUnsent(kind, passage) {
  return unsent.findLast(({ fields }) => fields.do === kind && fields.use === passage.key)?.fields;
}

function senseOf(passage) {
  return latestUnsent("label", passage)?.sense ?? saved.labels[passage.key]?.sense ?? null;
}

function noteOf(passage) {
  return latestUnsent("note", passage)?.text ?? saved.labels[passage.key]?.note ?? "";
}

// A new sense has its key before it is saved.
function senses() {
  const all = [...saved.senses];
  for (const { fields } of unsent) {
    if (fields.new && !all.some(({ name }) => name === fields.sense)) all.push({ name: fields.sense, definition: "" });
  }
  return all;
}

function nextToLabel(after) {
  const later = passages.findIndex((passage, index) => index > after && !senseOf(passage));
  const first = passages.findIndex((passage) => !senseOf(passage));
  return [later, first, passages.length].find((index) => index >= 0);
}

// Drawing

function colorOf(sense, names) {
  if (!sense) return "";
  return names.includes(sense) ? `sense-${names.indexOf(sense) % COLORS}` : "sense-unclear";
}

function drawPassage() {
  const passage = passages[place];
  byId("reading").hidden = !passage;
  byId("finished").hidden = Boolean(passage);
  byId("place").textContent = passage ? `Use ${place + 1} of ${passages.length}` : `All ${passages.length} read`;
  byId("more").lastElementChild.textContent = wider?.steps === WIDER.length ? "Less context" : "More context";
  byId("date").ariaPressed = showsSource;
  if (!passage) return;

  const { left, match, right } = wider ?? passage;
  const paragraphs = (text) => text.replace(/\s*\n\s*\n\s*/g, "\0").replace(/\s+/g, " ").replaceAll("\0", "\n\n");
  const mark = element("mark", "", match);
  // The use's own sentence is darker than the rest, so that the eye finds it.
  const [, before, opening] = /^(.*(?:[.!?]["'”’]?\s|[。！？\n]))?(.*)$/s.exec(`…${paragraphs(left)}`);
  const [, closing, after] = /^(.*?(?:[.!?]["'”’]?\s|[。！？\n]|$))(.*)$/s.exec(`${paragraphs(right)}…`);
  byId("passage").replaceChildren(before ?? "", element("span", "sentence", opening, mark, closing), after);
  byId("passage").classList.toggle("wider", Boolean(wider));
  byId("passage").scrollTop = wider ? mark.offsetTop - byId("passage").clientHeight / 2 : 0;

  const why = passage.group ? `In the group of like uses “${passage.group}”` : CHOSEN[passage.chosen];
  const link = Object.assign(element("a", "", passage.source), { href: passage.link, target: "_blank" });
  byId("source").replaceChildren(...(showsSource ? [link] : []), ...(why ? [element("span", "why", why)] : []));
}

function drawLabels() {
  const passage = passages[place];
  const given = passages.map(senseOf);
  const all = senses();
  const names = all.map(({ name }) => name);

  const choices = [...all.map((sense, index) => ({ ...sense, key: index < 9 ? index + 1 : "" })), { name: UNCLEAR, key: 0 }];
  const focused = document.activeElement?.dataset.sense;
  byId("senses").replaceChildren(
    ...choices.map(({ name, definition, key }) => {
      const words = element("span", "words", element("span", "name", name), element("span", "definition", definition ?? ""));
      const count = element("span", "count", given.filter((sense) => sense === name).length || "");
      const button = element("button", colorOf(name, names), element("kbd", "", key), words, count);
      button.dataset.sense = name;
      button.ariaKeyShortcuts = key;
      button.ariaPressed = given[place] === name;
      button.disabled = !passage || sample.locked;
      return button;
    }),
  );
  [...byId("senses").children].find((button) => button.dataset.sense === focused)?.focus();

  passages.forEach((one, index) => {
    const state = latestUnsent("label", one) ? "unsent" : given[index] ? "saved" : "";
    byId("trail").children[index].className = `${colorOf(given[index], names)} ${state} ${index === place ? "here" : ""}`;
  });
  byId("tally").textContent = `${passages.filter(({ key }) => saved.labels[key]?.sense).length} saved`;
  byId("undo").disabled = !undoable.length && !unsent.length;
  byId("previous").disabled = place === 0;
  byId("next").disabled = !passage || (place === passages.length - 1 && !given.every(Boolean));
  for (const id of ["more", "date"]) byId(id).disabled = !passage;
  for (const control of document.querySelectorAll("#new-sense *, #note")) control.disabled = !passage || sample.locked;
  if (document.activeElement !== byId("note")) byId("note").value = passage ? noteOf(passage) : "";
  byId("sense-name")?.setAttribute("placeholder", all.length ? "A new sense…" : "Name its sense, in a word or two…");
}

// It is drawn again only when the senses change, so that no typing is lost.
function drawEditor() {
  const drawn = JSON.stringify(saved.senses);
  if (byId("editor").dataset.drawn === drawn) return;
  byId("editor").dataset.drawn = drawn;
  byId("earliest")?.replaceChildren(...saved.senses.map(({ name }) => new Option(name, name)));
  const forms = saved.senses.map(({ name, definition }, index) => {
    const old = byId("editor").children[index];
    const form = old?.dataset.sense === name ? old : byId("sense-form").content.firstElementChild.cloneNode(true);
    const { elements } = form;
    form.dataset.sense = name;
    form.ariaLabel = name;
    if (form !== old) elements.name.value = name;
    if (form !== old || elements.definition.defaultValue !== definition) elements.definition.value = elements.definition.defaultValue = definition;
    elements.name.readOnly = elements.into.parentElement.hidden = sample.fixed;
    elements.into.length = 1;
    elements.into.append(...saved.senses.filter((other) => other.name !== name).map((other) => new Option(other.name, other.name)));
    return form;
  });
  byId("editor").replaceChildren(...(forms.length ? forms : [element("p", "quiet", "There are no senses yet.")]));
}

function go(index) {
  byId("note").blur(); // which saves it, for the passage that it was written on
  place = index;
  wider = null;
  showsSource = false;
  drawPassage();
  drawLabels();
  if (!passages[place]) byId("onward").focus({ preventScroll: true });
}

// Saving

let refusedAt = null; // the place of the latest change that the server refused

function send(fields) {
  if (sample.locked) return;
  unsent.push({ fields, place });
  // A complaint stays in sight until the coder has come back to the passage that it is about.
  if (byId("retry").hidden && place === refusedAt) byId("trouble").hidden = true;
  byId("saved").textContent = "Saving…";
  flush();
}

function flush() {
  sending ??= sendAll().finally(() => (sending = null));
  return sending;
}

// A change stays in `unsent` until the server has it, so after a failure it can be sent again.
async function sendAll() {
  while (unsent.length) {
    const [change] = unsent;
    let response, answer;
    try {
      response = await fetch(sample.save, { method: "POST", body: new URLSearchParams(change.fields) });
      const isJson = response.headers.get("Content-Type").includes("json");
      answer = isJson ? await response.json() : { error: response.status === 403 ? await response.text() : STOPPED };
    } catch {
      answer = { error: STOPPED };
    }
    if (answer.error && response?.status !== 400) return stall(answer.error);
    unsent.shift();
    if (answer.error) {
      byId("saved").textContent = "";
      refusedAt = change.place;
      complain(`Not saved. ${answer.error}`, false);
    } else {
      saved = answer;
      if (answer.change && change.fields.do !== "undo") undoable.push({ ...change, name: answer.change });
      if (!byId("retry").hidden) byId("trouble").hidden = true;
      byId("saved").textContent = unsent.length && !answer.said ? "Saving…" : confirmation(change.fields, answer.said);
    }
    drawLabels();
    drawEditor();
  }
}

function confirmation(fields, said) {
  if (fields.do === "label") return `Saved as “${fields.sense}”. ${said}`;
  return said || (fields.do === "note" ? "Note saved." : "Definition saved.");
}

function stall(reason) {
  byId("saved").textContent = "";
  complain(`${unsent.length === 1 ? "1 change is" : `${unsent.length} changes are`} not saved yet. ${reason}`, true);
}

function complain(text, canRetry) {
  byId("trouble").firstElementChild.textContent = text;
  byId("retry").hidden = !canRetry;
  byId("trouble").hidden = false;
}

// What the coder does

function label(sense, isNew) {
  if (!passages[place] || sample.locked) return;
  const wasLabelled = senseOf(passages[place]);
  byId("note").blur();
  send({ do: "label", use: passages[place].key, sense, ...(isNew ? { new: "true" } : {}) });
  // Someone who is going over earlier labels wants the next in order.
  go(wasLabelled && place + 1 < passages.length ? place + 1 : nextToLabel(place));
}

async function undo() {
  await flush();
  const change = !unsent.length && undoable.pop();
  if (!change) return;
  send({ do: "undo", change: change.name });
  go(change.fields.use ? change.place : place);
}

async function widen() {
  const asked = place;
  const steps = (wider?.steps ?? 0) + 1;
  let text = null;
  if (steps <= WIDER.length) {
    const query = new URLSearchParams({ use: passages[place].key, width: WIDER[steps - 1] });
    const response = await fetch(`${sample.context}&${query}`).catch(() => null);
    if (!response?.ok) return complain(response ? "That text has changed. Reload the page." : STOPPED, unsent.length > 0);
    text = { ...(await response.json()), steps };
  }
  if (asked !== place) return;
  wider = text;
  drawPassage();
  byId("passage").focus({ preventScroll: true }); // so that the arrows scroll it
}

function onSubmit(id, act) {
  byId(id)?.addEventListener("submit", (event) => {
    event.preventDefault();
    event.stopPropagation();
    act(event.target);
  });
}

onSubmit("new-sense", ({ elements: { sense } }) => {
  const typed = sense.value.trim().replace(/\s+/g, " ");
  if (!typed) return sense.focus();
  const known = [...senses().map(({ name }) => name), UNCLEAR].find((name) => name.toLowerCase() === typed.toLowerCase());
  sense.value = "";
  sense.blur();
  label(known ?? typed, !known);
});

onSubmit("noting", () => byId("note").blur());
byId("note").addEventListener("blur", ({ target }) => {
  const text = target.value.trim();
  if (passages[place] && text !== noteOf(passages[place])) send({ do: "note", use: passages[place].key, text });
});

onSubmit("editor", ({ dataset: { sense }, elements: { name, definition, into } }) => {
  const wanted = into.value || name.value.trim();
  if (definition.value !== definition.defaultValue) send({ do: "define", sense, text: definition.value });
  if (wanted !== sense) send({ do: "rename", sense, text: wanted });
  document.activeElement.blur();
});

const CLICKS = {
  previous: () => go(place - 1),
  next: () => go(place + 1),
  more: widen,
  undo,
  retry: flush,
  date() {
    showsSource = !showsSource;
    drawPassage();
  },
};
for (const [id, act] of Object.entries(CLICKS)) byId(id).addEventListener("click", act);
byId("senses").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button) label(button.dataset.sense, false);
});
byId("trail").addEventListener("click", ({ target }) => {
  const index = [...byId("trail").children].indexOf(target);
  if (index >= 0) go(index);
});

const KEYS = {
  arrowleft: () => byId("previous").click(),
  arrowright: () => byId("next").click(),
  m: () => byId("more").click(),
  d: () => byId("date").click(),
  u: () => byId("undo").click(),
  f: () => byId("figure").click(),
  n: () => byId("sense-name")?.focus(),
  w: () => byId("note").focus(),
  e() {
    byId("editing").open = true;
    byId("editor").querySelector("[name=definition]")?.focus();
  },
};

addEventListener("keydown", (event) => {
  if (event.target.matches("input, select")) return event.key === "Escape" && event.target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // By the key's place, since some keyboards have digits only with Shift.
  const digit = /^\d$/.test(event.key) ? event.key : /^Digit(\d)$/.exec(event.code)?.[1];
  const act = digit ? () => byId("senses").querySelector(`[aria-keyshortcuts="${digit}"]`)?.click() : KEYS[event.key.toLowerCase()];
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) act(); // a key that is held labels only one use
});

// The page that a link leads to should know of every label.
addEventListener("click", async (event) => {
  const link = event.target.closest("a:not([target])");
  if (!link || !unsent.length || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  await flush();
  if (!unsent.length) link.click();
});
addEventListener("beforeunload", (event) => {
  byId("note").blur();
  if (unsent.length) event.preventDefault();
});
addEventListener("focus", flush);
addEventListener("pageshow", ({ persisted }) => persisted && !unsent.length && location.reload());

byId("trail").append(...passages.map(() => element("span", "")));
drawEditor();
go(nextToLabel(-1));
if (!saved.senses.length) byId("sense-name")?.focus();
